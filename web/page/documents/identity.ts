// Which document the assembly pane holds. It is part of the editor's state, so undoing an opening brings back the
// earlier document as itself.

import { invertedEffects } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";
import { newId } from "./drafts.ts";

export interface Identity {
  /** New each time that something is opened, and empty until the first. */
  id: string;
  name: string;
  edited: boolean;
  /** The file that the text stands for, until the first edit. A binary has its own id numbers and byte offsets. */
  bytes?: Uint8Array;
}

const UNTITLED = "untitled.spvasm";

export const become = StateEffect.define<Identity>();

export const identity = StateField.define<Identity>({
  create: () => ({ id: "", name: UNTITLED, edited: false }),
  update(current, { effects, changes, startState }) {
    const effect = effects.findLast((effect) => effect.is(become));
    if (effect) return effect.value;
    if (changes.empty) return current;
    let isReplaced = false;
    changes.iterChangedRanges((from, to) => (isReplaced ||= to - from === startState.doc.length));
    // What is typed before the first document has arrived is a document too.
    return { id: current.id || newId(), name: isReplaced ? UNTITLED : current.name, edited: true };
  },
  provide: (field) =>
    invertedEffects.of(({ effects, startState }) =>
      effects.some((effect) => effect.is(become)) ? [become.of(startState.field(field))] : [],
    ),
});
