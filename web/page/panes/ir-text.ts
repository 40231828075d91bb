// Keeps the IR pane's text, and what is written beside it, up to date.

import type { Extension, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import { irText, overview } from "../state.ts";
import { clip } from "../wording.ts";
import { lineDecoration, rangeDecoration } from "./marks.ts";
import { drawnLines, lineOf } from "./positions.ts";
import { heightInPane, scrollToTop } from "./scrolling.ts";
import { decorate, watch } from "./watch.ts";

/** Texts are compared this many characters at a time, which the browser does much faster than one by one. */
const STRIDES = [4096, 64, 1];

export function followIr(view: EditorView): void {
  let shown = "";
  irText.subscribe((text) => {
    const changes = difference(shown, text);
    shown = text;
    // An editor holds its place by an offset, which means nothing inside a replaced stretch. A line number does.
    const top = view.state.doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop).from);
    const height = heightInPane(view, top.from);
    view.dispatch({ changes });
    if (changes.from < top.from && top.from < changes.to) {
      scrollToTop(view, lineOf(view.state.doc, top.number).from, height);
    }
  });
}

/** The one replacement that leaves alone what two texts have in common at their start and at their end. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  const start = commonLength(shorter, (text, at, length) => text.slice(at, at + length));
  const end = commonLength(shorter - start, (text, at, length) => text.slice(-at - length, text.length - at));
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };

  function commonLength(limit: number, piece: (text: string, at: number, length: number) => string): number {
    let at = 0;
    for (const stride of STRIDES) {
      while (at + stride <= limit && piece(before, at, stride) === piece(after, at, stride)) at += stride;
    }
    return at;
  }
}

/** Shows the SPIR-V label that each block starts at, without making it part of the text, and marks faulty operands. */
export function irAnnotations(assembly: () => Text): Extension {
  const source = watch(computed(() => overview.value && { outline: overview.value.outline, assembly: assembly() }));
  return decorate(source, (shown, view) => {
    if (!shown) return [];
    const { blockLabels, faulty } = shown.outline;
    const [first, last] = drawnLines(view);
    const decorations = faulty.flatMap((range) => rangeDecoration(view, range, "faulty"));
    for (let at = 0; at < blockLabels.length && blockLabels[at] <= last; at += 4) {
      if (blockLabels[at] < first) continue;
      const [irLine, line, column, endColumn] = blockLabels.subarray(at, at + 4);
      const label = lineOf(shown.assembly, line).text.slice(column - 1, endColumn - 1);
      decorations.push(lineDecoration(view, irLine, { "data-label": clip(label, 60) }));
    }
    return decorations;
  });
}
