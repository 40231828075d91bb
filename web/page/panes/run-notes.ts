// What a run shows in a pane: each line's value, how often each exit was taken, what did not run, and the step.

import { countColumn, type Extension, type Range as Ranged, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, WidgetType } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import type { Note, Pane } from "../../package/engine.ts";
import { html } from "../dom.ts";
import { run } from "../run/shown.ts";
import { lineDecoration, rangeDecoration } from "./marks.ts";
import { drawnLines } from "./positions.ts";
import { decorate, watch } from "./watch.ts";

/** Its words are attributes, so that they are neither selected nor copied with the text. */
class Notes extends WidgetType {
  constructor(
    private readonly notes: [kind: string, Note][],
    private readonly columns: number,
  ) {
    super();
  }

  override eq(other: Notes): boolean {
    return this.columns === other.columns && JSON.stringify(this.notes) === JSON.stringify(other.notes);
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    const notes = this.notes.map(([kind, { text, title }]) =>
      html("span", { [`data-${kind}`]: text, title: title ?? text }),
    );
    const element = html("span", { class: "notes" }, ...notes);
    element.style.setProperty("--columns", String(this.columns));
    return element;
  }
}

/** Tells the style sheet where in the text the pane's right edge is. */
const rightEdge = ViewPlugin.define(
  (view) => {
    const { scrollDOM, contentDOM } = view;
    const request = {
      read: () => [scrollDOM.scrollLeft + scrollDOM.clientWidth - contentDOM.offsetLeft, view.defaultCharacterWidth],
      write([edge, column]: number[]) {
        scrollDOM.style.setProperty("--edge", `${edge}px`);
        scrollDOM.style.setProperty("--column", `${column}px`);
      },
    };
    const measure = (): void => view.requestMeasure(request);
    measure();
    return { measure, update: ({ geometryChanged }) => void (geometryChanged && measure()) };
  },
  {
    eventObservers: {
      scroll() {
        this.measure();
      },
    },
  },
);

/** Whether keys put the cursor where it is, and not the pointer or a step. */
const isTypedIn = StateField.define<boolean>({
  create: () => false,
  update: (was, change) =>
    change.selection
      ? ["input", "delete", "select"].some((kind) => change.isUserEvent(kind)) && !change.isUserEvent("select.pointer")
      : was,
  provide: (field) =>
    EditorView.contentAttributes.from(field, (is): Record<string, string> => (is ? { class: "is-typed-in" } : {})),
});

export function runNotes(pane: Pane): Extension {
  // The counts change together with the values, which come a moment after them.
  const shown = computed(() => {
    const [standing, counts] = [run.standing.value, run.summary.peek()?.counts[pane]];
    const place = run.document.step.peek() === undefined ? undefined : standing?.place?.[pane];
    return standing && counts && { ...counts, values: standing[pane], place };
  });
  const decorated = decorate(watch(shown), (shown, view) => {
    if (!shown) return [];
    const { idle, exits, values, place } = shown;
    const [first, last] = drawnLines(view);
    const decorations = notes({ value: values, taken: exits }, view);
    for (const [from, to] of idle) {
      for (let line = Math.max(from, first); line <= Math.min(to, last); line++) {
        decorations.push(lineDecoration(view, line, { class: "line-idle" }));
      }
    }
    if (place)
      decorations.push(
        lineDecoration(view, place.line, { class: "line-step" }),
        ...rangeDecoration(view, place, "step"),
      );
    return decorations;
  });
  return [decorated, rightEdge, isTypedIn];
}

function notes(kinds: Record<string, Note[]>, view: EditorView): Ranged<Decoration>[] {
  const [first, last] = drawnLines(view);
  const lines = new Map<number, [string, Note][]>();
  for (const [kind, all] of Object.entries(kinds)) {
    for (const note of all.filter(({ line }) => first <= line && line <= last)) {
      lines.set(note.line, [...(lines.get(note.line) ?? []), [kind, note]]);
    }
  }
  return [...lines].map(([line, notes]) => {
    const { text, to } = view.state.doc.line(line);
    return Decoration.widget({ widget: new Notes(notes, countColumn(text, view.state.tabSize)), side: 1 }).range(to);
  });
}
