// Parts that the inspector's lists have in common.

import { html } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { lineOf } from "../panes/positions.ts";
import { clip } from "../wording.ts";

/** A line of the assembly and its number. */
export function assemblyCells(line: number): HTMLElement[] {
  const text = clip(lineOf(panes.assembly.state.doc, line).text.trim(), 200);
  return [html("code", { class: "quote" }, text), lineCell(line)];
}

export function lineCell(line: number): HTMLElement {
  return html("span", { class: "line" }, `line ${line}`);
}
