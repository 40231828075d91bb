// Brings a place into view. A pane that already shows the place stays as it is.

import { foldedRanges, unfoldEffect } from "@codemirror/language";
import { EditorSelection, type StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { lineOf } from "./positions.ts";

/** How far below the pane's top edge the line at an offset is. */
export function heightInPane(view: EditorView, offset: number): number {
  return view.lineBlockAt(offset).top + view.documentPadding.top - view.scrollDOM.scrollTop;
}

export function isInView(view: EditorView, offset: number): boolean {
  const height = heightInPane(view, offset);
  return height >= 0 && height + view.defaultLineHeight <= view.scrollDOM.clientHeight;
}

/** Opens any fold around the offset. */
export function revealOffset(view: EditorView, offset: number): void {
  const effects: StateEffect<unknown>[] = [];
  foldedRanges(view.state).between(offset, offset, (from, to) => {
    if (from < offset && offset < to) effects.push(unfoldEffect.of({ from, to }));
  });
  const y = effects.length === 0 && isInView(view, offset) ? "nearest" : "center";
  view.dispatch({ effects: [...effects, EditorView.scrollIntoView(offset, { y, yMargin: 0, xMargin: 80 })] });
}

/** Puts a line at a height in the pane, or else in its middle. 0 stands for no line. */
export function revealLine(view: EditorView, line: number, height = view.scrollDOM.clientHeight / 2): void {
  if (!line) return;
  const { from } = lineOf(view.state.doc, line);
  if (isInView(view, from)) return;
  const lowest = view.scrollDOM.clientHeight - 2 * view.defaultLineHeight;
  scrollToTop(view, from, Math.max(0, Math.min(height, lowest)));
}

/** Shows all the lines if they fit, and else the main one. */
export function revealLines(view: EditorView, lines: number[], main: number): void {
  const first = lineOf(
    view.state.doc,
    lines.reduce((a, b) => Math.min(a, b)),
  );
  const last = lineOf(
    view.state.doc,
    lines.reduce((a, b) => Math.max(a, b)),
  );
  const spare = view.scrollDOM.clientHeight - (last.number - first.number + 1) * view.defaultLineHeight;
  if (spare < 0) return revealLine(view, main, view.scrollDOM.clientHeight / 5);
  if (isInView(view, first.from) && isInView(view, last.from)) return;
  const whole = EditorSelection.range(last.from, first.from);
  view.dispatch({ effects: EditorView.scrollIntoView(whole, { y: "center" }) });
}

export function scrollToTop(view: EditorView, offset: number, yMargin = view.defaultLineHeight): void {
  view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.lineAt(offset).from, { y: "start", yMargin }) });
}
