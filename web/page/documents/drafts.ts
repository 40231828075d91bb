// Keeps what the user typed. Each saved text gets a new id and removes only the one that it was made from, so no tab
// writes over another's work. A draft is in IndexedDB, else in `localStorage`, else in memory for as long as the page is.

import { signal } from "@preact/signals-core";
import type { Settings } from "../settings.ts";
import { checked, fromJson, type Stored, toJson } from "./format.ts";
import { newId } from "./opened.ts";
import { attempt, database, fitsWebStorage, type Summary, writeItem } from "./storage.ts";

export interface Draft {
  summary: Summary;
  stored: Stored;
}

const PREFIX = "throughline.draft.";

/** The newest first. */
export const summaries = signal<Summary[]>([]);
/** The drafts that no storage would take. */
export const refused = signal<Draft[]>([]);
/** Those that are on their way to IndexedDB, each with the id that it replaces. */
const pending = new Map<Draft, string | undefined>();

const otherTabs = new BroadcastChannel("throughline.drafts");
otherTabs.addEventListener("message", () => void listDrafts());

/** Saves a draft in place of an earlier one, and gives its id. */
export function saveDraft(stored: Stored, replaced: string | undefined): string {
  const draft = draftOf(stored, newId(), Date.now());
  pending.set(draft, replaced);
  summaries.value = [draft.summary, ...summaries.peek().filter(({ id }) => id !== replaced)];
  void write(draft, replaced).then(
    () => settle(draft, replaced, true),
    () => settle(draft, replaced, writeLocal(draft, replaced)),
  );
  return draft.summary.id;
}

function settle(draft: Draft, replaced: string | undefined, isSaved: boolean): void {
  pending.delete(draft);
  const others = refused.peek().filter(({ summary }) => summary.id !== replaced);
  refused.value = isSaved ? others : [...others, draft];
  void announce();
}

async function write({ summary, stored }: Draft, replaced: string | undefined): Promise<void> {
  const transaction = (await database).transaction(["summaries", "drafts"], "readwrite");
  const [index, drafts] = [transaction.objectStore("summaries"), transaction.objectStore("drafts")];
  await Promise.all([
    transaction.done,
    drafts.put(stored, summary.id),
    index.put(summary, summary.id),
    ...(replaced ? [drafts.delete(replaced), index.delete(replaced)] : []),
  ]);
  removeLocal(summary.id);
  removeLocal(replaced);
}

/** Changes a draft's settings, if the draft is still there. They are not worth a warning. */
export async function saveSettings(id: string, settings: Settings): Promise<void> {
  try {
    const { store, done } = (await database).transaction("drafts", "readwrite");
    await Promise.all([done, store.get(id).then((stored) => stored && store.put({ ...stored, settings }, id))]);
  } catch {
    // The draft keeps the settings that it had.
  }
}

/** A closing page cannot wait for IndexedDB. Returns whether every draft is safe. */
export function secureDrafts(): boolean {
  const written = [...pending].map(([draft, replaced]) => writeLocal(draft, replaced));
  return written.every(Boolean) && refused.peek().length === 0;
}

export async function removeDraft(id: string): Promise<void> {
  refused.value = refused.peek().filter(({ summary }) => summary.id !== id);
  removeLocal(id);
  await database.then((db) => Promise.all([db.delete("summaries", id), db.delete("drafts", id)])).catch(() => {});
  await announce();
}

/** Rejects if the draft is gone, damaged or of a later version. */
export async function readDraft(id: string): Promise<Stored> {
  const stored = await database.then((db) => db.get("drafts", id)).catch(() => undefined);
  const found = stored
    ? checked({ ...stored })
    : ([...refused.peek(), ...pending.keys()].find(({ summary }) => summary.id === id) ?? readLocal(id))?.stored;
  if (!found) throw new Error("the draft is no longer in the browser's storage");
  return found;
}

export async function listDrafts(): Promise<Summary[]> {
  const indexed = await database.then((db) => db.getAll("summaries")).catch(() => []);
  const others = [...localIds().flatMap((id) => readLocal(id) ?? []), ...refused.peek(), ...pending.keys()].map(
    ({ summary }) => summary,
  );
  const byId = new Map([...others, ...indexed].map((summary) => [summary.id, summary]));
  for (const replaced of pending.values()) byId.delete(replaced ?? "");
  return (summaries.value = [...byId.values()].sort((a, b) => b.savedAt - a.savedAt));
}

export function hasDraft(id: string): boolean {
  return summaries.peek().some((summary) => summary.id === id);
}

/** A draft that is damaged or of a later version is not listed, and is left as it is. */
export function hasUnreadableDraft(): boolean {
  return localIds().some((id) => !readLocal(id));
}

async function announce(): Promise<void> {
  otherTabs.postMessage("changed");
  await listDrafts();
}

function draftOf(stored: Stored, id: string, savedAt: number): Draft {
  const { name, text } = stored.sources[stored.shown];
  return { stored, summary: { id, name, lines: text?.split("\n").length, savedAt } };
}

function localIds(): string[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
}

function readLocal(id: string): Draft | undefined {
  const parsed = attempt(() => fromJson(localStorage.getItem(PREFIX + id) ?? ""));
  return parsed && draftOf(parsed.stored, id, Number(parsed.rest.savedAt) || 0);
}

function writeLocal({ summary: { id, savedAt }, stored }: Draft, replaced: string | undefined): boolean {
  const isWritten =
    fitsWebStorage(stored) && writeItem(() => localStorage, PREFIX + id, toJson(stored, { id, savedAt }));
  if (isWritten) removeLocal(replaced);
  return isWritten;
}

function removeLocal(id: string | undefined): void {
  if (id) attempt(() => localStorage.removeItem(PREFIX + id));
}
