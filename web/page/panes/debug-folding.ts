// Hides the assembly's debug instructions on request. A run opens while the selection touches it, so no edit goes unseen.

import { type EditorState, type Extension, RangeSetBuilder, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import { debugIsFolded, overview } from "../state.ts";
import { changed, watch } from "./watch.ts";

const HIDDEN = Decoration.replace({ block: true });

export function debugFolding(): Extension {
  const runs = watch(computed(() => (debugIsFolded.value ? overview.value?.outline.debugRuns : undefined)));
  const hidden = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (value, transaction) =>
      changed(transaction, runs)
        ? hide(transaction.state, transaction.state.field(runs))
        : value.map(transaction.changes),
  });
  return [
    runs,
    hidden,
    EditorView.decorations.compute([hidden, "selection"], (state) => {
      const { main } = state.selection;
      const filter = (from: number, to: number): boolean => main.to < from || to < main.from;
      return state.field(hidden).update({ filter, filterFrom: main.from, filterTo: main.to });
    }),
  ];
}

function hide({ doc }: EditorState, runs: ArrayLike<number> = []): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  for (let at = 0; at < runs.length && runs[at + 1] <= doc.lines; at += 2) {
    builder.add(doc.line(runs[at]).from, doc.line(runs[at + 1]).to, HIDDEN);
  }
  return builder.finish();
}
