// The open document: it is analyzed after each change, and saved before another takes its place.

import { isolateHistory } from "@codemirror/commands";
import { StateEffect, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch } from "@preact/signals-core";
import { analyze } from "../analysis/client.ts";
import type { Overview } from "../analysis/overview.ts";
import { byId } from "../dom.ts";
import { revealRoute, revealTwin, visit } from "../navigation.ts";
import { panes } from "../panes/panes.ts";
import { positionOf } from "../panes/positions.ts";
import { scrollToTop } from "../panes/scrolling.ts";
import * as page from "../state.ts";
import { dismiss, tell, warn } from "../widgets/notices.ts";
import { clip } from "../wording.ts";
import { saveNow, saveSoon, setUpAutosave } from "./autosave.ts";
import { claim, type Draft, draftChanges, newId, readDraft, draftIdOf } from "./drafts.ts";
import { become, type Identity, identity } from "./identity.ts";
import type { Snapshot } from "./snapshot.ts";

/** A long text is analyzed after a pause in the typing: a millisecond for this many characters, up to the most. */
const CHARACTERS_PER_MS = 10_000;
const MOST_DELAY_MS = 300;
/** Fewer characters at once are typing, and a dump that is being typed stays as it is. */
const PASTED_LENGTH = 8;

const editor = panes.assembly;

/** Whether the next analysis is a document's first. */
let isArriving = false;
/** Whether the page is putting into the editor a text that it has just analyzed. */
let isAnalyzed = false;
/** Whether a dump that the next analysis finds is to become its disassembly. */
let convertsDump = false;

export function setUpWorkspace(): void {
  editor.dispatch({ effects: StateEffect.appendConfig.of(EditorView.updateListener.of(noticeChange)) });
  setUpAutosave();
  page.options.subscribe(() => editor.state.field(identity).id && analyzeText(0));
}

export function openSnapshot(snapshot: Snapshot): void {
  open(snapshot, { id: newId(), name: snapshot.name, edited: false });
}

export function openDraft(draft: Draft): void {
  const id = newId();
  claim(id, draft);
  open(draft, { id, name: draft.name, edited: draft.edited });
}

/** Opens a file of text or binary. One that gives no text at all leaves the open document in place. */
export function openBytes(name: string, bytes: Uint8Array): void {
  dismiss("open");
  analyze(() => bytes, 0, show);

  function show(result: Overview): void {
    if (!result.assembly && !result.ok) {
      warn("open", `${clip(name, 80)} was not opened: ${result.diagnostics[0].message}.`);
      if (editor.state.field(identity).id) return analyzeText(0);
      return openSnapshot({ ...page.options.value, name, text: "" });
    }
    withAnalyzedText(() => {
      open({ ...page.options.value, name, text: result.assembly ?? "" }, { id: newId(), name, edited: false, bytes });
    });
    publish(result);
  }
}

function open({ text, names, passes, selection }: Snapshot, next: Identity): void {
  const previous = editor.state.field(identity);
  saveNow();
  editor.dispatch({
    changes: { from: 0, to: editor.state.doc.length, insert: text },
    selection: { anchor: 0 },
    effects: [become.of(next), EditorView.scrollIntoView(0, { y: "start", yMargin: 100 })],
    annotations: [isolateHistory.of("full"), Transaction.addToHistory.of(previous.id !== "")],
  });
  page.selectedId.value = selection;
  if (!isAnalyzed) page.options.value = { names, passes };
  if (previous.edited) offerBack(draftIdOf(previous.id));
}

function offerBack(id: string): void {
  const run = (): void => {
    const draft = readDraft(id);
    if (draft) openDraft(draft);
  };
  tell("open", "What you typed is kept under Drafts.", { label: "Restore it", run });
}

function withAnalyzedText(change: () => void): void {
  isAnalyzed = true;
  change();
  isAnalyzed = false;
}

function noticeChange({ state, startState, changes, transactions }: ViewUpdate): void {
  const current = state.field(identity);
  if (current === startState.field(identity)) return;
  byId("document-name").textContent = clip(current.name, 200);
  const isUndone = transactions.some((transaction) => transaction.isUserEvent("undo"));
  if (current.id !== startState.field(identity).id) {
    if (isUndone || transactions.some((transaction) => transaction.isUserEvent("redo"))) saveNow(startState);
    forgetDocument();
  }
  // The address named the document as it was opened, and a reload must now find the draft instead.
  if (location.hash && startState.field(identity).id) history.replaceState(null, "", location.href.split("#")[0]);
  if (startState.field(identity).id) saveSoon();
  if (isAnalyzed) return;

  let inserted = 0;
  changes.iterChangedRanges((_from, _to, from, to) => (inserted += to - from));
  convertsDump = !isUndone && inserted >= PASTED_LENGTH;
  analyzeText(isArriving ? 0 : Math.min(state.doc.length / CHARACTERS_PER_MS, MOST_DELAY_MS));
}

function forgetDocument(): void {
  isArriving = true;
  batch(() => {
    page.overview.value = page.route.value = page.selectedId.value = page.references.value = undefined;
    page.currentLines.value = page.NO_LINES;
    page.remarks.value = {};
    draftChanges.value++;
  });
}

function analyzeText(delay: number): void {
  const input = (): string | Uint8Array => editor.state.field(identity).bytes ?? editor.state.doc.toString();
  analyze(input, delay, (result) => {
    dismiss("dump");
    const isDump = result.outline.disassembled && !editor.state.field(identity).bytes;
    if (isDump && !convertsDump) return offerDisassembly();
    if (isDump) replaceDump(result.assembly ?? "");
    publish(result);
  });
}

function replaceDump(disassembly: string): void {
  withAnalyzedText(() => {
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: disassembly },
      selection: { anchor: 0 },
      scrollIntoView: true,
      annotations: isolateHistory.of("full"),
    });
  });
  tell("dump", "The dump became its disassembly. Undo brings it back.");
}

/** The analysis of a dump points into its disassembly, so none of it fits the text in the editor. */
function offerDisassembly(): void {
  page.overview.value = page.route.value = undefined;
  const run = (): void => {
    convertsDump = true;
    analyzeText(0);
  };
  warn("dump", "This text is a dump of a binary.", { label: "Disassemble it", run });
}

function publish(result: Overview): void {
  const hadErrors = page.overview.value?.ok === false;
  if (result.ir || result.ok || isArriving) page.irText.value = result.ir;
  batch(() => {
    page.overview.value = result;
    page.route.value = page.selectedId.value === undefined ? undefined : result.route;
    page.currentStep.value = -1;
    const listsReferences = page.tab.value === "references";
    if ((hadErrors === result.ok && !listsReferences) || isArriving) page.tab.value = result.ok ? "route" : "problems";
    if (isArriving) return;
    const { line } = positionOf(editor.state.doc, editor.state.selection.main.head);
    const followed = editor.hasFocus ? line : page.currentLines.value.assembly;
    page.currentLines.value = page.twinsOf("assembly", followed);
    page.remarks.value = {};
  });
  if (isArriving) arrive(result);
  else revealTwin();
  isArriving = false;
}

function arrive({ ok, diagnostics }: Overview): void {
  scrollToTop(panes.ir, 0);
  if (page.route.value) revealRoute();
  else if (!ok) visit({ assembly: diagnostics[0] });
}
