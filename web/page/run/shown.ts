// The run of the document that the panes show, with the settings that links and drafts keep of it.

import { computed } from "@preact/signals-core";
import type { Step } from "../../package/engine.ts";
import type { Pixel } from "../analysis/runner.ts";
import { aBoolean, aCount, anObject, type Check, listOf, setting } from "../settings.ts";
import { overview, route } from "../state.ts";
import { Run, type RunOptions } from "./run.ts";

const aPixel: Check<Pixel> = (stored) => {
  const counts = listOf(aCount)(stored);
  return counts?.length === 2 ? (counts as Pixel) : undefined;
};

export const runIsOpen = setting("run", false, aBoolean, true);

export const run = new Run({
  analysis: overview,
  route,
  isOpen: runIsOpen,
  options: setting<RunOptions>("runOptions", {}, anObject),
  step: setting<number | undefined>("runStep", undefined, aCount),
  lane: setting<number | undefined>("runLane", undefined, aCount),
  pixel: setting<Pixel | undefined>("runPixel", undefined, aPixel),
});

/** How often the lane brought the selected value by each step of its route, where a run can tell. */
export const visits = computed(() => {
  const { route: followed, taken } = run.taken.value ?? {};
  const steps = followed ? followed.origins.concat(followed.steps) : [];
  return new Map(steps.map((step, index) => [step, taken?.visits[index]]));
});

/** Whether the run shows that the selected value never came by a step of its route. */
export function isMissed(step: Step): boolean {
  return visits.value.get(step)?.count === 0;
}
