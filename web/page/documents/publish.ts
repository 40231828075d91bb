// Puts an analysis on the page. A document's first one also takes the panes to its selection or its first problem.

import { batch } from "@preact/signals-core";
import type { Overview } from "../analysis/overview.ts";
import { holdIrPlace, revealRoute, revealTwin, visit } from "../navigation.ts";
import { panes } from "../panes/panes.ts";
import { lineOf, positionOf } from "../panes/positions.ts";
import { scrollToTop } from "../panes/scrolling.ts";
import type { Settings } from "../settings.ts";
import * as page from "../state.ts";

/** The settings of a document whose first analysis is still to come. */
let arriving: Settings | undefined;

/** The options of the analysis that is on the page. */
let published = page.options.peek();

/** Clears what was shown of the earlier document. */
export function expectArrival(settings: Settings): void {
  arriving = settings;
  batch(() => {
    page.overview.value = page.route.value = page.slice.value = page.references.value = undefined;
    page.currentLines.value = page.NO_LINES;
    page.remarks.value = {};
  });
}

export function publish(result: Overview): void {
  const editor = panes.assembly;
  const isAnotherModule = chosenIn(page.overview.value) !== chosenIn(result);
  const hadErrors = page.overview.value?.ok === false;
  const restorePlace = published !== page.options.peek() && holdIrPlace();
  published = page.options.peek();
  if (result.ir || result.ok || arriving) page.irText.value = result.ir;
  batch(() => {
    page.overview.value = result;
    page.route.value = page.selectedId.value === undefined ? undefined : result.route;
    page.currentStep.value = -1;
    const verdictChanged = hadErrors === result.ok && page.tab.value !== "references";
    if (arriving ? !arriving.tab : verdictChanged) page.tab.value = result.ok ? "route" : "problems";
    if (arriving) return;
    const { line } = positionOf(editor.state.doc, editor.state.selection.main.head);
    const followed = editor.hasFocus ? line : page.currentLines.value.assembly;
    page.currentLines.value = page.twinsOf("assembly", followed);
    page.remarks.value = {};
  });
  if (arriving) arrive(result);
  else if (isAnotherModule && !editor.hasFocus) showModule(result);
  else if (restorePlace) restorePlace();
  else revealTwin();
  arriving = undefined;
}

function chosenIn(result: Overview | undefined): number {
  return result?.modules.findIndex(({ chosen }) => chosen) ?? -1;
}

function showModule(result: Overview): void {
  const chosen = result.modules[chosenIn(result)];
  if (chosen) scrollToTop(panes.assembly, lineOf(panes.assembly.state.doc, chosen.line).from);
  scrollToTop(panes.ir, 0);
}

function arrive(result: Overview): void {
  const { ok, diagnostics } = result;
  showModule(result);
  if (page.route.value) revealRoute();
  // A cursor that is past the start is where the user is typing.
  else if (!ok && panes.assembly.state.selection.main.head === 0) visit({ assembly: diagnostics[0] });
}
