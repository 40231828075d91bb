// Folds functions and constructs in the assembly, and anything between braces in the IR.

import { codeFolding, foldGutter, foldKeymap, foldService } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import { html } from "../dom.ts";
import { overview } from "../state.ts";
import { lineOf } from "./positions.ts";
import { changed, watch } from "./watch.ts";

export function assemblyFolding(): Extension {
  return folding(false, () => {
    if (!overview.value) return [];
    const { functions, constructs, twins } = overview.value.outline;
    const lastLines = new Uint32Array(twins.length);
    for (const { assembly } of functions) lastLines[assembly.line - 1] = assembly.endLine;
    for (let at = 0; at < constructs.length; at += 2) lastLines[constructs[at] - 1] ||= constructs[at + 1];
    return lastLines;
  });
}

export function irFolding(): Extension {
  return folding(true, () => overview.value?.closingLines ?? []);
}

/** @param lastLines For each line that starts a fold, the line that ends it. */
function folding(keepsLastLine: boolean, lastLines: () => ArrayLike<number>): Extension {
  const table = watch(computed(lastLines));
  return [
    table,
    codeFolding({ placeholderText: "⋯" }),
    foldService.of((state, start, from) => {
      const last = state.field(table)[state.doc.lineAt(start).number - 1];
      if (!last) return null;
      const end = lineOf(state.doc, last);
      const to = keepsLastLine ? end.from + end.text.search(/\S|$/) : end.to;
      return from < to ? { from, to } : null;
    }),
    foldGutter({
      markerDOM: (open) => html("span", { class: open ? "fold" : "fold folded", title: open ? "Fold" : "Unfold" }),
      foldingChanged: (update) => changed(update, table),
    }),
    keymap.of(foldKeymap),
  ];
}
