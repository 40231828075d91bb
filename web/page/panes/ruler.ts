// The strip beside the scroll bar that shows where the marks are in a text too long for its pane.

import type { Extension } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { fill, html } from "../dom.ts";
import { type Mark, marginMarks, topMarks } from "./marks.ts";
import { lineOf } from "./positions.ts";
import { revealLine } from "./scrolling.ts";
import { changed, watch } from "./watch.ts";

/** Marks that fall in the same part of the strip share a tick. */
const PARTS = 120;

export function ruler(pane: Pane): Extension {
  const marks = watch(computed(() => marginMarks(pane)));
  const strip = ViewPlugin.define((view) => {
    const element = view.dom.appendChild(html("div", { class: "ruler", "aria-hidden": "true" }));
    element.addEventListener("click", ({ target }) => revealLine(view, Number((target as HTMLElement).dataset.line)));
    const redraw = {
      key: element,
      read: () => view.scrollDOM.scrollHeight > view.scrollDOM.clientHeight,
      write: (scrolls: boolean) => fill(element, ...(scrolls ? ticks(view, view.state.field(marks)) : [])),
    };
    return {
      update(update: ViewUpdate) {
        if (changed(update, marks) || (update.geometryChanged && !update.docChanged)) view.requestMeasure(redraw);
      },
    };
  });
  return [marks, strip];
}

function ticks(view: EditorView, marks: Mark[]): HTMLElement[] {
  const { doc } = view.state;
  const parts = topMarks(marks, ({ range }) => Math.floor((range.line / doc.lines) * PARTS));
  return [...parts.values()].map(({ glyph, range: { line } }) => {
    const tick = html("div", { "data-role": glyph, "data-line": line, title: `${glyph}, line ${line}` });
    const { top, bottom } = view.lineBlockAt(lineOf(doc, line).from);
    tick.style.top = `${(((top + bottom) / 2 + view.documentPadding.top) / view.contentHeight) * 100}%`;
    return tick;
  });
}
