// Parts that the inspector's lists have in common.

import type { Pane } from "../../package/engine.ts";
import { html } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { lineOf } from "../panes/positions.ts";
import { clip } from "../wording.ts";

/** A line of the assembly and its number. */
export function assemblyCells(line: number): HTMLElement[] {
  return [quote("assembly", line), lineCell(line)];
}

export function irCells(line: number): HTMLElement[] {
  return [quote("ir", line), html("span", { class: "line" }, `IR ${line}`)];
}

function quote(pane: Pane, line: number): HTMLElement {
  return html("code", { class: "quote" }, clip(lineOf(panes[pane].state.doc, line).text.trim(), 200));
}

export function lineCell(line: number): HTMLElement {
  return html("span", { class: "line" }, `line ${line}`);
}
