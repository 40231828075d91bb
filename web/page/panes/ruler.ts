// The strip beside the scroll bar that shows where the marks are, while any of them is off screen.

import type { Extension } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { fill, html } from "../dom.ts";
import { type Mark, marginMarks, topMarks } from "./marks.ts";
import { lineOf } from "./positions.ts";
import { isInView, revealLine } from "./scrolling.ts";
import { changed, watch } from "./watch.ts";

/** Marks that fall in the same part of the strip share a tick. */
const PARTS = 80;

export function ruler(pane: Pane): Extension {
  return rulerOf(computed(() => marginMarks(pane)));
}

export function rulerOf(marked: ReadonlySignal<Mark[]>): Extension {
  const marks = watch(marked);

  class Ruler {
    private readonly strip = html("div", { class: "ruler idle", "aria-hidden": "true" });
    private frame = 0;
    private readonly rest = (): void => void this.strip.classList.toggle("idle", this.showsAll());

    constructor(private readonly view: EditorView) {
      view.dom.append(this.strip);
      this.strip.addEventListener("click", ({ target }) =>
        revealLine(view, Number((target as HTMLElement).dataset.line)),
      );
      view.scrollDOM.addEventListener("scroll", this.rest);
    }

    destroy(): void {
      cancelAnimationFrame(this.frame);
      this.view.scrollDOM.removeEventListener("scroll", this.rest);
      this.strip.remove();
    }

    update(update: ViewUpdate): void {
      if (!changed(update, marks) && (!update.geometryChanged || update.docChanged)) return;
      cancelAnimationFrame(this.frame);
      this.frame = requestAnimationFrame(() => {
        this.rest();
        fill(this.strip, ...ticks(this.view, this.view.state.field(marks)));
      });
    }

    private showsAll(): boolean {
      const { state } = this.view;
      return state.field(marks).every(({ range }) => isInView(this.view, lineOf(state.doc, range.line).from));
    }
  }

  return [marks, ViewPlugin.fromClass(Ruler)];
}

function ticks(view: EditorView, marks: Mark[]): HTMLElement[] {
  const { doc } = view.state;
  // A use's tick is narrow and lies over the others, so that a crowd of exits cannot hide it.
  const layerOf = ({ glyph }: Mark): number => (glyph === "use" || glyph === "load" ? 1 : 0);
  const parts = topMarks(marks, (mark) => 2 * Math.floor((mark.range.line / doc.lines) * PARTS) + layerOf(mark));
  return [...parts.values()].map(({ glyph, range: { line } }) => {
    const tick = html("div", { "data-role": glyph, "data-line": line, title: `${glyph}, line ${line}` });
    const { top, bottom } = view.lineBlockAt(lineOf(doc, line).from);
    tick.style.top = `${(((top + bottom) / 2 + view.documentPadding.top) / view.contentHeight) * 100}%`;
    return tick;
  });
}
