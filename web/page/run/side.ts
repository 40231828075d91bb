// Puts the shown document's run into the side panel, which it shares with the graph, and ties it to the panes.

import { batch, effect } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { download } from "../documents/downloads.ts";
import { byId, onClick } from "../dom.ts";
import { goToFunction, visit } from "../navigation.ts";
import { panes } from "../panes/panes.ts";
import { lineOf } from "../panes/positions.ts";
import { heightInPane } from "../panes/scrolling.ts";
import { anObject, aString, type Check, oneOf, setting } from "../settings.ts";
import { currentLines, graphIsOpen, overview } from "../state.ts";
import { tell } from "../widgets/notices.ts";
import { RunPanel } from "./panel.ts";
import type { Colouring } from "./picture.ts";
import { run, runIsOpen } from "./shown.ts";

const aColouring: Check<Colouring> = (stored) => {
  const by = oneOf(["output", "value", "exit"])(anObject(stored)?.by);
  return by && { by, name: aString(anObject(stored)?.name) };
};
const colouring = setting<Colouring>("runColouring", { by: "output" }, aColouring);

/** The pane whose cursor "the cursor" is. */
let focused: Pane = "assembly";

export function setUpRun(): void {
  const panel = new RunPanel(run, {
    colouring,
    visit,
    toCursor: () => void runToCursor(false),
    save: (json) => download(json, "inputs.json"),
    close() {
      runIsOpen.value = false;
      byId("toggle-run").focus();
    },
  });
  byId("side").prepend(panel.element);
  run.onArriving.add(visit);
  onClick("toggle-run", toggleRun);
  effect(() => {
    byId("toggle-run").ariaPressed = String(runIsOpen.value);
    panel.element.hidden = !runIsOpen.value;
    byId("side").hidden = byId("side-divider").hidden = !runIsOpen.value && !graphIsOpen.value;
  });
  for (const pane of ["assembly", "ir"] as const) {
    const { contentDOM } = panes[pane];
    contentDOM.addEventListener("focus", () => (focused = pane));
    // A step moves the cursors too, and that chooses no control.
    contentDOM.addEventListener("click", () => panel.picture.chooseControlAt(currentLines.peek().ir));
  }
}

/** The graph covers all of a run but its steps, so the button first brings the rest back. */
export function toggleRun(): void {
  batch(() => {
    runIsOpen.value = !runIsOpen.value || graphIsOpen.value;
    graphIsOpen.value = false;
  });
  if (runIsOpen.value) revealCode();
}

/** A real module starts with pages of declarations, of which a run has little to say. */
function revealCode(): void {
  const first = overview.value?.outline.functions.at(0)?.assembly.line;
  const { assembly } = panes;
  if (!first || currentLines.value.assembly >= first) return;
  if (heightInPane(assembly, lineOf(assembly.state.doc, first).from) > assembly.scrollDOM.clientHeight) goToFunction(0);
}

export async function runToCursor(backwards: boolean): Promise<void> {
  const { doc, selection } = panes[focused].state;
  const line = doc.lineAt(selection.main.head).number;
  if (!(await run.move(focused, backwards, line))) tell("run", `Lane ${run.lane} never runs line ${line}.`);
}
