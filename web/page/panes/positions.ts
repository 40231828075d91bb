// Between the analysis's lines and columns and an editor's offsets. A place that the text lacks is the nearest one.

import type { Line, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { Range } from "../../package/engine.ts";

export function lineOf(doc: Text, line: number): Line {
  return doc.line(Math.min(Math.max(line, 1), doc.lines));
}

export function offsetOf(doc: Text, line: number, column: number): number {
  const { from, to } = lineOf(doc, line);
  return Math.min(from + column - 1, to);
}

export function spanOf(doc: Text, range: Range): { from: number; to: number } {
  const from = offsetOf(doc, range.line, range.column);
  return { from, to: Math.max(from, offsetOf(doc, range.endLine, range.endColumn)) };
}

export function positionOf(doc: Text, offset: number): { line: number; column: number } {
  const line = doc.lineAt(offset);
  return { line: line.number, column: offset - line.from + 1 };
}

/** The first and the last line that the editor has drawn. */
export function drawnLines({ state, viewport }: EditorView): [number, number] {
  return [state.doc.lineAt(viewport.from).number, state.doc.lineAt(viewport.to).number];
}
