// Brings a place into view. A pane that already shows the place stays as it is.

import { foldedRanges, unfoldEffect } from "@codemirror/language";
import type { StateEffect } from "@codemirror/state";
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
  view.dispatch({ effects: [...effects, EditorView.scrollIntoView(offset, { y, yMargin: 0, xMargin: 40 })] });
}

/** Puts a line at a height in the pane, or else in its middle. 0 stands for no line. */
export function revealLine(view: EditorView, line: number, height = view.scrollDOM.clientHeight / 2): void {
  if (!line) return;
  const { from } = lineOf(view.state.doc, line);
  if (isInView(view, from)) return;
  const lowest = view.scrollDOM.clientHeight - 2 * view.defaultLineHeight;
  scrollToTop(view, from, Math.max(0, Math.min(height, lowest)));
}

/** Shows the main line, with as many of the others as fit. */
export function revealLines(view: EditorView, lines: number[], main: number): void {
  const rows = Math.max(Math.floor(view.scrollDOM.clientHeight / view.defaultLineHeight) - 1, 1);
  const near = [...new Set([main, ...lines])].filter((line) => Math.abs(line - main) < rows).sort((a, b) => a - b);
  const windows = near
    .filter((first) => first <= main)
    .map((first) => near.filter((line) => first <= line && line < first + rows));
  const best = windows.reduce((a, b) => (b.length >= a.length ? b : a));
  const [first, last] = [best[0], best[best.length - 1]].map((line) => lineOf(view.state.doc, line));
  if (isInView(view, first.from) && isInView(view, last.from)) return;
  const height = (last.number - first.number + 1) * view.defaultLineHeight;
  scrollToTop(view, first.from, (view.scrollDOM.clientHeight - height) / 2);
}

/** Also scrolls sideways if the line's indentation would hide its text. */
export function scrollToTop(view: EditorView, offset: number, yMargin = view.defaultLineHeight): void {
  const { from, text } = view.state.doc.lineAt(offset);
  const xMargin = view.scrollDOM.clientWidth / 2;
  view.dispatch({ effects: EditorView.scrollIntoView(from + text.search(/\S|$/), { y: "start", yMargin, xMargin }) });
}
