// Keeps what the user typed. A draft is only ever replaced by the tab that last saw it, or removed by the user.
// What storage refuses stays in memory for as long as the page does.

import { signal } from "@preact/signals-core";
import { deserialize, serialize, type Snapshot } from "./snapshot.ts";

export interface Draft extends Snapshot {
  id: string;
  /** Whether the user has changed the text since it was opened. */
  edited: boolean;
  /** Milliseconds since 1970. */
  savedAt: number;
}

const DRAFT_PREFIX = "throughline.draft.";
const TAB_KEY = "throughline.tab";

/** For each document that this tab has opened: its draft's id, and the text that the tab last read or wrote there. */
const claims = new Map<string, { id: string; text: string }>();
const unsaved = new Map<string, Draft>();

/** Counts the changes to the set of drafts. */
export const draftChanges = signal(0);

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** The id of a document's draft. It changes when another tab writes there first. */
export function draftIdOf(documentId: string): string {
  return claims.get(documentId)?.id ?? documentId;
}

/** Whether another tab's change to storage has cost a document its saved text. */
export function isOverwritten(documentId: string, { key, newValue }: StorageEvent): boolean {
  if (key === null) return true;
  return key === DRAFT_PREFIX + draftIdOf(documentId) && parse(newValue)?.text !== claims.get(documentId)?.text;
}

export function hasUnsavedDrafts(): boolean {
  return unsaved.size > 0;
}

/** Lets a document replace the draft that it was opened from. */
export function claim(documentId: string, { id, text }: Draft): void {
  claims.set(documentId, { id, text });
}

/** Saves a document for a reload and, if it was edited, as a draft. Returns false if the draft was refused. */
export function save(documentId: string, snapshot: Snapshot, edited: boolean): boolean {
  const draft: Draft = { ...snapshot, id: draftIdOf(documentId), edited, savedAt: Date.now() };
  const stored = edited ? readDraft(draft.id) : undefined;
  if (stored?.text === draft.text) draft.savedAt = stored.savedAt;
  else if (stored && stored.text !== claims.get(documentId)?.text) draft.id = newId();
  claim(documentId, draft);

  const json = serialize(draft);
  // The old record goes first, so that a refusal cannot leave an older text to be restored.
  attempt(() => sessionStorage.removeItem(TAB_KEY));
  write(() => sessionStorage, TAB_KEY, json);
  if (!edited) return true;

  const isWritten = write(() => localStorage, DRAFT_PREFIX + draft.id, json);
  if (isWritten) unsaved.delete(draft.id);
  else unsaved.set(draft.id, draft);
  if (draft.id !== stored?.id) draftChanges.value++;
  return isWritten;
}

function write(storage: () => Storage, key: string, json: string): boolean {
  try {
    storage().setItem(key, json);
    return true;
  } catch {
    return false;
  }
}

export function removeDraft(id: string): void {
  unsaved.delete(id);
  attempt(() => localStorage.removeItem(DRAFT_PREFIX + id));
  draftChanges.value++;
}

export function draftIds(): string[] {
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(DRAFT_PREFIX))) ?? [];
  return [...new Set([...keys.map((key) => key.slice(DRAFT_PREFIX.length)), ...unsaved.keys()])];
}

/** A draft that is damaged or of a later version reads as none, and is left as it is. */
export function readDraft(id: string): Draft | undefined {
  return unsaved.get(id) ?? parse(attempt(() => localStorage.getItem(DRAFT_PREFIX + id)));
}

/** The newest first. */
export function allDrafts(): Draft[] {
  return draftIds()
    .flatMap((id) => readDraft(id) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** What this tab showed before it was reloaded. */
export function tabDocument(): Draft | undefined {
  return parse(attempt(() => sessionStorage.getItem(TAB_KEY)));
}

function parse(json: string | null | undefined): Draft | undefined {
  const parsed = json ? attempt(() => deserialize(json)) : undefined;
  if (typeof parsed?.rest.id !== "string") return undefined;
  const { id, edited, savedAt } = parsed.rest;
  return { ...parsed.snapshot, id, edited: edited !== false, savedAt: Number(savedAt) || 0 };
}

/** Blocked storage throws at any touch. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
