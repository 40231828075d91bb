// Decides when the open document is saved, and tells the user if it cannot be.

import type { EditorState } from "@codemirror/state";
import { effect } from "@preact/signals-core";
import { panes } from "../panes/panes.ts";
import { options, selectedId } from "../state.ts";
import { dismiss, warn } from "../widgets/notices.ts";
import { downloadAssembly } from "./downloads.ts";
import { draftChanges, hasUnsavedDrafts, isOverwritten, save } from "./drafts.ts";
import { identity } from "./identity.ts";
import type { Snapshot } from "./snapshot.ts";

const DELAY_MS = 300;

let timer: ReturnType<typeof setTimeout> | undefined;
let wasRefused = false;

export function setUpAutosave(): void {
  effect(() => {
    void [options.value, selectedId.value];
    if (panes.assembly.state.field(identity).edited) saveSoon();
  });
  addEventListener("pagehide", () => saveNow());
  document.addEventListener("visibilitychange", () => document.hidden && saveNow());
  addEventListener("beforeunload", (event) => {
    saveNow();
    if (hasUnsavedDrafts()) event.preventDefault();
  });
  // Another tab may have written over this tab's draft, which saving then keeps under a new id.
  addEventListener("storage", (event) => {
    const { id, edited } = panes.assembly.state.field(identity);
    if (edited && isOverwritten(id, event)) saveNow();
    draftChanges.value++;
  });
}

export function snapshotOf(state: EditorState): Snapshot {
  const { name } = state.field(identity);
  return { name, text: state.doc.toString(), ...options.peek(), selection: selectedId.peek() };
}

export function saveSoon(): void {
  clearTimeout(timer);
  timer = setTimeout(() => saveNow(), DELAY_MS);
}

export function saveNow(state = panes.assembly.state): void {
  clearTimeout(timer);
  const { id, edited } = state.field(identity);
  if (!id) return;
  const isRefused = !save(id, snapshotOf(state), edited);
  if (!edited || isRefused === wasRefused) return;
  wasRefused = isRefused;
  if (!isRefused) return dismiss("storage");
  warn(
    "storage",
    "Your draft is not saved: the browser's storage is blocked or has no room for it. It lasts until this tab closes.",
    {
      label: "Download it",
      run: downloadAssembly,
    },
  );
}
