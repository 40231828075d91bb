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

/** The text that this tab last read or wrote under each id. */
const seen = new Map<string, string>();
/** Where this tab went on writing a draft after another tab had changed it. */
const forks = new Map<string, string>();
const unsaved = new Map<string, Draft>();

/** Counts the changes to the set of drafts. */
export const draftChanges = signal(0);

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** The id under which this tab keeps a draft now. */
export function storedId(id: string): string {
  return forks.get(id) ?? id;
}

/** Whether another tab's change to storage has cost this tab the saved text of a draft. */
export function isOverwritten(id: string, { key, newValue }: StorageEvent): boolean {
  return key === null || (key === DRAFT_PREFIX + storedId(id) && parse(newValue)?.text !== seen.get(storedId(id)));
}

export function hasUnsavedDrafts(): boolean {
  return unsaved.size > 0;
}

/** Says that this tab has opened a draft, and may replace it. */
export function adopt(draft: Draft): void {
  forks.delete(draft.id);
  seen.set(draft.id, draft.text);
}

/** Saves the tab's document for a reload and, if it was edited, as a draft. Returns false if a draft was refused. */
export function save(document: Draft): boolean {
  const isKept = !document.edited || saveDraft(document);
  const record: Draft = { ...document, id: storedId(document.id) };
  // The old record goes first, so that a refusal cannot leave an older text to be restored.
  attempt(() => {
    sessionStorage.removeItem(TAB_KEY);
    sessionStorage.setItem(TAB_KEY, serialize(record));
  });
  return isKept;
}

function saveDraft(draft: Draft): boolean {
  let id = storedId(draft.id);
  const json = attempt(() => localStorage.getItem(DRAFT_PREFIX + id));
  const stored = parse(json);
  if (json && stored?.text !== seen.get(id) && stored?.text !== draft.text) forks.set(draft.id, (id = newId()));
  const record = { ...draft, id, savedAt: stored?.text === draft.text ? stored.savedAt : draft.savedAt };
  const isStored = attempt(() => {
    localStorage.setItem(DRAFT_PREFIX + id, serialize(record));
    return true;
  });
  if (isStored) {
    seen.set(id, draft.text);
    unsaved.delete(id);
  } else unsaved.set(id, record);
  if (id !== stored?.id) draftChanges.value++;
  return isStored ?? false;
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

/** Blocked storage throws at any touch, and full storage at a write. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
