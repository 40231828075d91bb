// The line above each pane, and what the IR pane says when it has no IR, or an old one.

import { openSearchPanel } from "@codemirror/search";
import { effect } from "@preact/signals-core";
import { busy } from "../analysis/client.ts";
import { byId, onClick } from "../dom.ts";
import { goToFunction } from "../navigation.ts";
import { currentFunction, debugIsFolded, graphIsOpen, irText, overview, stale, view } from "../state.ts";
import { clip } from "../wording.ts";
import { panes } from "./panes.ts";

export function setUpCaptions(): void {
  onClick("search-assembly", () => openSearchPanel(panes.assembly));
  onClick("search-ir", () => openSearchPanel(panes.ir));

  onClick("fold-debug", () => (debugIsFolded.value = !debugIsFolded.value));
  effect(() => {
    byId("fold-debug").ariaPressed = String(debugIsFolded.value);
    byId("fold-debug").hidden = !overview.value?.outline.debugRuns.length;
  });

  effect(() => {
    byId("ir-pane").classList.toggle("is-stale", stale.value);
    byId("ir-pane").dataset.view = view.value;
    byId("stale").hidden = !stale.value;
    byId("ir-pane").ariaBusy = String(busy.value);
    byId("progress").hidden = !busy.value;
  });

  setUpMissingIr();
}

function setUpMissingIr(): void {
  const faultyFunction = (): number => {
    const functions = overview.value?.outline.functions ?? [];
    return functions[currentFunction.value]?.ir ? functions.findIndex(({ ir }) => !ir) : currentFunction.value;
  };
  onClick("show-fault", () => {
    goToFunction(faultyFunction());
    graphIsOpen.value = true;
  });
  effect(() => {
    const faulty = overview.value?.outline.functions[faultyFunction()];
    byId("no-ir").hidden = !faulty && (irText.value !== "" || !overview.value);
    byId("no-ir").classList.toggle("alone", irText.value === "");
    byId("no-ir-text").textContent = faulty
      ? `${clip(faulty.id, 60)} has no IR until its control flow is mended.`
      : "There is no IR to show.";
    byId("show-fault").hidden = !faulty || graphIsOpen.value;
  });
}
