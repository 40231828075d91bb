// Completion, hover and diagnostics in the assembly. Every fact comes from the analysis.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import type { Diagnostic } from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import { html } from "../dom.ts";
import { clip, prose } from "../wording.ts";
import { offsetOf, positionOf, spanOf } from "./positions.ts";

export function language(): Extension {
  return [
    autocompletion({ override: [complete], icons: false, maxRenderedOptions: 50 }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    hoverTooltip(describe, { hideOnChange: true, hoverTime: 500 }),
  ];
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[%\w]/)) return null;
  const { line, column } = positionOf(context.state.doc, context.pos);
  const found = await ask((engine) => engine.completions(line, column));
  if (!found) return null;
  const options = found.items.map(({ label, kind, detail }) => ({ label, type: kind, detail }));
  const from = offsetOf(context.state.doc, line, found.column);
  // Once a word is whole, Enter should end the line.
  const typed = context.state.sliceDoc(from, context.pos);
  const labels = new Set(options.map(({ label }) => label));
  if (!context.explicit && labels.has(typed)) return null;
  return { from, options, validFor: (text) => /^%?\w*$/.test(text) && text.startsWith(typed) && !labels.has(text) };
}

async function describe({ state }: EditorView, offset: number): Promise<Tooltip | null> {
  const { line, column } = positionOf(state.doc, offset);
  const hover = await ask((engine) => engine.hover(line, column));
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
