// The open document: what puts another in its place, and what follows each change to it.

import { isolateHistory } from "@codemirror/commands";
import { type EditorState, StateEffect, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch, signal } from "@preact/signals-core";
import { analyze, ask } from "../analysis/client.ts";
import type { Overview } from "../analysis/overview.ts";
import { byId } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { applySettings, currentSettings, lastingSettings, type Settings } from "../settings.ts";
import { chosenModule, comparing, modules, options, overview, route, selectedId } from "../state.ts";
import { dismiss, tell, warn } from "../widgets/notices.ts";
import { fileName, reason } from "../wording.ts";
import { become, isHistory, newId, type Opened, opened, sourcesIn } from "./opened.ts";
import { expectArrival, publish } from "./publish.ts";
import { inputOf, shownSource, type Snapshot, snapshotOf, type Source, UNTITLED } from "./snapshot.ts";
import { sourceOfBinary } from "./sources.ts";

/** A long text is analyzed after a pause in the typing: a millisecond for this many characters, up to the most. */
const CHARACTERS_PER_MS = 10_000;
const MOST_DELAY_MS = 300;
/** Fewer characters at once are typing, and a dump that is being typed stays as it is. */
const PASTED_LENGTH = 8;

const editor = panes.assembly;

/** Changes with each edit. `currentSnapshot` gives the texts as they are now. */
export const openDocument = signal(editor.state.field(opened));

/** Each is given the state of a document that another replaces, while the settings are still the earlier one's. */
export const onLeaving = new Set<(state: EditorState) => void>();

/** Counts the openings, so that a slow one does not replace a later one. */
let openings = 0;
/** Whether a dump that the next analysis finds is to become its disassembly. */
let convertsDump = false;
/** Whether the text is as it arrived, and not as the user has edited it since. */
let hasArrived = false;

export function setUpWorkspace(): void {
  editor.dispatch({ effects: StateEffect.appendConfig.of(EditorView.updateListener.of(noticeChange)) });
  options.subscribe(() => openDocument.peek().id && analyzeText(0));
}

export function currentSnapshot(state = editor.state): Snapshot {
  return { sources: sourcesIn(state), shown: state.field(opened).shown, settings: currentSettings() };
}

export function openSnapshot({ sources, shown, settings }: Snapshot, edited = false): void {
  openings++;
  dismiss("open");
  show({ id: newId(), edited, sources, shown }, settings);
}

/** Starts a document with the user's own text, or an empty one. */
export function openText(text: string): void {
  openSnapshot(snapshotOf({ name: UNTITLED, text }, lastingSettings()), text !== "");
  editor.focus();
}

/** Opens what takes time to get, unless something else is opened first. A failure leaves the open document in place. */
export async function openLater<Got>(name: string, coming: Promise<Got>, open: (got: Got) => void): Promise<boolean> {
  const mine = ++openings;
  try {
    const got = await coming;
    if (mine === openings) open(got);
    return true;
  } catch (error) {
    warn("open", `${fileName(name)} was not opened: ${reason(error)}.`);
    return false;
  }
}

/** Adds, removes or replaces sources of the open document, or shows another of them. Undo takes it back. */
export function changeSources(sources: Source[], shown: number, changed: Settings = {}): void {
  show({ ...openDocument.peek(), sources, shown }, { ...currentSettings(), ...changed });
}

function show(document: Opened, settings: Settings): void {
  editor.dispatch({
    changes: { from: 0, to: editor.state.doc.length, insert: shownSource(document).text },
    selection: { anchor: 0 },
    effects: [become.of({ document, settings }), EditorView.scrollIntoView(0, { y: "start", yMargin: 100 })],
    annotations: [isolateHistory.of("full"), Transaction.addToHistory.of(openDocument.peek().id !== "")],
  });
}

function noticeChange({ state, startState, changes, transactions }: ViewUpdate): void {
  const [before, now] = [startState.field(opened), state.field(opened)];
  if (now === before) return;
  if (now.id !== before.id) for (const listener of onLeaving) listener(startState);

  const arrival = transactions.flatMap(({ effects }) => effects).findLast((effect) => effect.is(become))?.value;
  hasArrived = arrival !== undefined;
  batch(() => {
    if (now.id !== before.id) modules.value = [];
    if (arrival) {
      expectArrival(arrival.settings);
      applySettings(arrival.settings);
    }
    openDocument.value = now;
  });
  byId("document-name").textContent = fileName(shownSource(now).name, 200);

  let inserted = 0;
  changes.iterChangedRanges((_from, _to, from, to) => (inserted += to - from));
  convertsDump = !transactions.some(isHistory) && inserted >= PASTED_LENGTH;
  analyzeText(arrival ? 0 : Math.min(state.doc.length / CHARACTERS_PER_MS, MOST_DELAY_MS));
}

function analyzeText(delay: number): void {
  let input: string | Uint8Array;
  analyze(
    () => {
      input = inputOf(shownSource(currentSnapshot()));
      return { input, options: options.peek(), selectedId: selectedId.peek() };
    },
    delay,
    (result) => {
      dismiss("dump");
      modules.value = result.modules;
      if (result.modules.length > 1) comparing.value ??= hasArrived && !chosenModule.peek() && !isPiece(result);
      // An edit has taken the chosen module away.
      if ((chosenModule.peek() ?? 1) > Math.max(result.modules.length, 1)) return void (chosenModule.value = undefined);
      if (!result.outline.disassembled || typeof input !== "string") return publish(result);
      // The analysis of a dump points into its disassembly, so none of it fits the text in the editor.
      overview.value = route.value = undefined;
      if (convertsDump && result.modules.length === 0) void replaceDump();
      else if (!comparing.peek())
        warn("dump", "This text is a dump of a binary.", { label: "Disassemble it", run: replaceDump });
    },
  );
}

/** The pieces that a report quotes are seldom two forms of one thing. */
function isPiece({ diagnostics }: Overview): boolean {
  return diagnostics.some(({ code }) => code === "missing-declarations");
}

async function replaceDump(): Promise<void> {
  const dump = openDocument.peek();
  const { name } = shownSource(dump);
  const spelt = await ask((engine) => engine.binary());
  if (!spelt) return;
  if (!spelt.ok) return warn("dump", `The dump cannot be read: ${spelt.diagnostics[0].message}.`);
  const source = await sourceOfBinary(name, spelt.binary);
  if (dump !== openDocument.peek()) return;
  changeSources(dump.sources.with(dump.shown, source), dump.shown);
  tell("open", "The dump became its disassembly. Undo brings it back.");
}
