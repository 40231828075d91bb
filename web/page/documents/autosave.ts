// Decides when the open document is saved, and tells the user if it cannot be.

import type { EditorState } from "@codemirror/state";
import { batch, effect, signal } from "@preact/signals-core";
import { panes } from "../panes/panes.ts";
import { currentSettings } from "../settings.ts";
import { dismiss, tell, warn } from "../widgets/notices.ts";
import { fileName } from "../wording.ts";
import { downloadSource } from "./downloads.ts";
import { hasDraft, refused, removeDraft, saveDraft, saveSettings, secureDrafts } from "./drafts.ts";
import { type Stored, storedOf } from "./format.ts";
import { type Opened, opened } from "./opened.ts";
import type { Snapshot } from "./snapshot.ts";
import { restored } from "./sources.ts";
import { remember } from "./tab.ts";
import { currentSnapshot, onLeaving, openDocument, openLater, openSnapshot } from "./workspace.ts";

const DELAY_MS = 300;

/**
 * For each document that this page has opened: its draft's id, and the document and settings that the draft holds.
 * Only an edit saves the text again, so a draft that was deleted meanwhile stays deleted.
 */
const saved = new Map<string, { id: string | undefined; document: Opened; settings: string }>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** The id of the open document's draft. */
export const openDraftId = signal<string | undefined>();

export function setUpAutosave(): void {
  let previous = "";
  effect(() => {
    currentSettings();
    const { id } = openDocument.value;
    clearTimeout(timer);
    timer = setTimeout(() => saveNow(), id === previous ? DELAY_MS : 0);
    previous = id;
  });
  onLeaving.add(leave);
  addEventListener("pagehide", secure);
  document.addEventListener("visibilitychange", () => document.hidden && secure());
  addEventListener("beforeunload", (event) => secure() || event.preventDefault());
  refused.subscribe(warnOfRefusal);
}

/** Opens a stored document. `id` is that of its draft, which its next edit replaces. */
export function openSaved(
  name: string,
  coming: Promise<{ stored: Stored; edited: boolean; id: string | undefined }>,
): Promise<boolean> {
  const ready = coming.then(async (got) => ({ ...got, snapshot: await restored(got.stored) }));
  return openLater(name, ready, ({ snapshot, edited, id }) => reopen(snapshot, edited, id));
}

function reopen(snapshot: Snapshot, edited: boolean, id: string | undefined): void {
  openSnapshot(snapshot, edited);
  const document = openDocument.peek();
  if (id) saved.set(document.id, { id, document, settings: JSON.stringify(currentSettings()) });
  openDraftId.value = id;
}

function secure(): boolean {
  saveNow();
  return secureDrafts();
}

function saveNow(state = panes.assembly.state): void {
  clearTimeout(timer);
  const document = state.field(opened);
  if (!document.id) return;
  const stored = storedOf(currentSnapshot(state));
  const id = batch(() => (openDraftId.value = document.edited ? updateDraft(document, stored) : undefined));
  remember(document, { stored, edited: document.edited, id });
}

function updateDraft(document: Opened, stored: Stored): string | undefined {
  const [last, settings] = [saved.get(document.id), JSON.stringify(stored.settings)];
  let id = last?.id;
  if (last?.document === document) {
    if (id && last.settings !== settings) void saveSettings(id, stored.settings);
  } else if (stored.sources.some(({ text }) => text !== "")) id = saveDraft(stored, id);
  else if (id) {
    void removeDraft(id);
    id = undefined;
  }
  saved.set(document.id, { id, document, settings });
  return id;
}

function leave(state: EditorState): void {
  saveNow(state);
  const id = openDraftId.peek();
  openDraftId.value = undefined;
  if (!id || !hasDraft(id)) return;
  const snapshot = currentSnapshot(state);
  tell("open", "What you typed is kept under Drafts.", { label: "Restore it", run: () => reopen(snapshot, true, id) });
}

/** Names of the drafts that the user has been warned of, so that typing on does not bring back a dismissed warning. */
let warned = "";

function warnOfRefusal(): void {
  const drafts = refused.peek();
  const names = drafts.map(({ stored }) => fileName(stored.sources[stored.shown].name)).join(", ");
  if (names === warned) return;
  warned = names;
  if (drafts.length === 0) return dismiss("storage");
  const run = (): void =>
    refused
      .peek()
      .flatMap(({ stored }) => stored.sources)
      .forEach(downloadSource);
  warn(
    "storage",
    `Your draft of ${names} is not saved: the browser's storage is blocked or has no room for it. It lasts until this tab closes.`,
    { label: "Download it", run },
  );
}
