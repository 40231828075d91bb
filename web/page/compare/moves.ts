// What takes the page to another stage or finding, into the comparison, and out of it.

import { batch } from "@preact/signals-core";
import { changeSources, currentSnapshot, openDocument } from "../documents/workspace.ts";
import type { Settings } from "../settings.ts";
import { chosenModule, comparing, passes, selectedId } from "../state.ts";
import { chosenFinding, findings } from "./findings.ts";
import { followed, trail } from "./followed.ts";
import { layout, tab } from "./shown.ts";
import {
  chosenStage,
  comparedStage,
  currentStage,
  isComparing,
  openStage,
  outcomeOf,
  stages,
  verdicts,
} from "./stages.ts";

/** In a comparison it is set beside the stage before it, and else it is opened by itself. */
export function goToStage(stage: number): void {
  const listed = stages.value.at(stage - 1);
  if (!listed) return;
  if (isComparing.value) {
    return batch(() => {
      if (stage !== comparedStage.value) chosenFinding.value = 0;
      chosenStage.value = stage;
    });
  }
  if (listed.input === openDocument.value.shown + 1) chosenModule.value = listed.module;
  else leaveFor(stage, { selection: selectedId.value });
}

/** Passes over the stages that did nothing. */
export function stepStage(direction: number): void {
  let stage = currentStage.value + direction;
  while (outcomeOf(verdicts.value[stage - 1]) === "idle") stage += direction;
  if (stage >= 1) goToStage(stage);
}

export function goToFinding(number: number): void {
  batch(() => {
    chosenStage.value ??= layout.value?.stages[1];
    chosenFinding.value = number;
    tab.value = "changes";
  });
}

/** Goes round the ends. */
export function stepFinding(direction: number): void {
  const total = findings.value.length;
  const from = chosenFinding.value || (direction > 0 ? 0 : 1);
  if (total > 0) goToFinding(((from - 1 + direction + total) % total) + 1);
}

/** The selected value comes along. The first stage has nothing before it, so from there it is as on opening. */
export function enterComparison(stage = openStage.value): void {
  batch(() => {
    const id = selectedId.value;
    followed.value = id !== undefined && openStage.value > 0 ? { stage: openStage.value, id } : undefined;
    chosenStage.value = stage > 1 ? stage : undefined;
    chosenFinding.value = 0;
    comparing.value = true;
  });
}

/** Opens a stage as an ordinary document, with the selected value and any other `settings`. */
export function leaveFor(stage: number, settings: Settings = {}): void {
  const listed = stages.value.at(stage - 1);
  if (!listed) return;
  const selection = trail.value.get(stage)?.id;
  // What a variable holds somewhere is a value only while variables are followed.
  const needsPass = selection?.includes("@") && !passes.value.includes("promote-vars");
  changeSources(currentSnapshot().sources, listed.input - 1, {
    compare: false,
    module: stages.value.some(({ input, module }) => input === listed.input && module > 1) ? listed.module : undefined,
    passes: needsPass ? [...passes.value, "promote-vars"] : passes.value,
    selection,
    tab: undefined,
    ...settings,
  });
}
