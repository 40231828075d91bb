// The document that the assembly pane holds. It is part of the editor's state, so undoing an opening brings back the
// earlier document as itself: its name, its binary and its settings.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, StateEffect, StateField, type Transaction, type TransactionSpec } from "@codemirror/state";
import { currentSettings, lastingSettings, type Settings } from "../settings.ts";
import { shownSource, type Snapshot, type Source, UNTITLED } from "./snapshot.ts";

/** Each edit makes a new one. The editor has the shown source's latest text, and the signals have the settings. */
export interface Opened extends Omit<Snapshot, "settings"> {
  /** New each time that something is opened, and empty until the first. */
  id: string;
  /** Whether it holds anything that the user typed or pasted. */
  edited: boolean;
}

export const become = StateEffect.define<{ document: Opened; settings: Settings }>();

export const opened: StateField<Opened> = StateField.define<Opened>({
  create: () => ({ id: "", edited: false, sources: [{ name: UNTITLED, text: "" }], shown: 0 }),
  update(current, { effects, docChanged }) {
    const effect = effects.findLast((effect) => effect.is(become));
    if (effect) return effect.value.document;
    // What is typed before the first document has arrived is a document too.
    return docChanged ? { ...current, id: current.id || newId(), edited: true } : current;
  },
  provide: (field) => [
    invertedEffects.of(({ effects, startState }) =>
      effects.some((effect) => effect.is(become))
        ? [become.of({ document: startState.field(field), settings: currentSettings() })]
        : [],
    ),
    EditorState.transactionExtender.of(startAnother),
  ],
});

/** Later ones sort after earlier ones. */
export function newId(): string {
  return `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
}

export function sourcesIn(state: EditorState): Source[] {
  const document = state.field(opened);
  return document.sources.with(document.shown, { ...shownSource(document), text: state.doc.toString() });
}

export function isHistory(transaction: Transaction): boolean {
  return transaction.isUserEvent("undo") || transaction.isUserEvent("redo");
}

/** An edit that leaves nothing of the text starts another document, so that the earlier one keeps its draft. */
function startAnother(transaction: Transaction): Pick<TransactionSpec, "effects" | "annotations"> | null {
  const { startState, changes, effects } = transaction;
  if (isHistory(transaction) || effects.some((effect) => effect.is(become))) return null;
  let removed = 0;
  changes.iterChangedRanges((from, to) => (removed += to - from));
  // Deleting a text's only character is typing.
  if (removed < Math.max(startState.doc.length, 2)) return null;
  const { sources, shown } = startState.field(opened);
  const document = { id: newId(), edited: true, sources: sources.with(shown, { name: UNTITLED, text: "" }), shown };
  return { effects: become.of({ document, settings: lastingSettings() }), annotations: isolateHistory.of("before") };
}
