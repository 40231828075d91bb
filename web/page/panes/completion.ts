// Completion in the assembly. The analysis says what may be typed, and in which order.

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  insertCompletionText,
  pickedCompletion,
  selectedCompletion,
  selectedCompletionIndex,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { ask } from "../analysis/client.ts";
import { offsetOf, positionOf } from "./positions.ts";

interface Offer extends Completion {
  /** It was not asked for, and what is typed may be a new id that only begins like it. */
  isGuess?: boolean;
}

export function completion(): Extension {
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: dismissGuess }])),
    autocompletion({ override: [complete], icons: false, maxRenderedOptions: 50 }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
  ];
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[%\w]/)) return null;
  const { line, column } = positionOf(context.state.doc, context.pos);
  const found = await ask((engine) => engine.completions(line, column));
  if (!found) return null;
  const isGuess = found.mayBeNew && !context.explicit;
  const options = found.items.map(({ label, kind, detail }, rank): Offer => {
    // The editor sorts by this text among those that match equally well.
    const sortText = String(rank).padStart(5, "0");
    return { label, type: kind, detail, sortText, isGuess, apply: replaceWord };
  });
  const from = offsetOf(context.state.doc, line, found.column);
  // Once a word is whole, Enter should end the line.
  const typed = context.state.sliceDoc(from, context.pos);
  const labels = new Set(options.map(({ label }) => label));
  if (!context.explicit && labels.has(typed)) return null;
  return { from, options, validFor: (text) => /^%?\w*$/.test(text) && text.startsWith(typed) && !labels.has(text) };
}

/** Replaces the rest of the word after the cursor too. */
function replaceWord(view: EditorView, offer: Completion, from: number, to: number): void {
  const { state } = view;
  const [rest] = (from === to ? /^%?\w*/ : /^\w*/).exec(state.sliceDoc(to, state.doc.lineAt(to).to))!;
  const edit = insertCompletionText(state, offer.label, from, to + rest.length);
  view.dispatch({ ...edit, annotations: pickedCompletion.of(offer) });
}

/** Lets Enter end the line, unless the user has moved to an offer. Tab still takes the first. */
function dismissGuess(view: EditorView): boolean {
  const offer: Offer | null = selectedCompletion(view.state);
  if (offer?.isGuess && selectedCompletionIndex(view.state) === 0) closeCompletion(view);
  return false;
}
