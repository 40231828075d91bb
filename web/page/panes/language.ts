// Hover in both panes, and diagnostics in the assembly. Every fact comes from the analysis.

import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import type { Diagnostic, Pane } from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import { html } from "../dom.ts";
import { clip, prose } from "../wording.ts";
import { positionOf, spanOf } from "./positions.ts";

export function hovering(pane: Pane): Extension {
  return hoverTooltip((view, offset) => describe(pane, view, offset), { hideOnChange: true, hoverTime: 500 });
}

async function describe(pane: Pane, { state }: EditorView, offset: number): Promise<Tooltip | null> {
  const { line, column } = positionOf(state.doc, offset);
  const hover = await ask((engine) => (pane === "ir" ? engine.irHover(line, column) : engine.hover(line, column)));
  if (!hover) return null;
  const { from, to } = spanOf(state.doc, hover.range);
  const facts = hover.facts.map((fact) => html("p", {}, ...prose(fact)));
  const dom = html("div", { class: "hover" }, html("pre", {}, clip(hover.code, 600)), ...facts);
  return { pos: from, end: to, above: true, create: () => ({ dom }) };
}

export function showDiagnostics(view: EditorView, diagnostics: Diagnostic[]): void {
  const { doc } = view.state;
  const placed = diagnostics.map((diagnostic) => ({
    ...spanOf(doc, diagnostic),
    severity: diagnostic.severity === "note" ? ("info" as const) : diagnostic.severity,
    message: diagnostic.message,
    source: diagnostic.code,
  }));
  view.dispatch(setDiagnostics(view.state, placed));
}
