// The stages of the open document, what has become of each, and which of them the page is at. They count from 1.

import { computed, effect, signal, untracked } from "@preact/signals-core";
import type { Stage } from "../../package/engine.ts";
import { inputOf } from "../documents/snapshot.ts";
import { currentSnapshot, openDocument } from "../documents/workspace.ts";
import { aCount, setting } from "../settings.ts";
import { chosenModule, comparing, modules } from "../state.ts";
import { Series } from "./series.ts";

/** An edit is compared after a pause in the typing. */
const PAUSE_MS = 600;

export const series = signal<Series | undefined>();
export const stages = computed(() => series.value?.stages.value ?? []);
export const verdicts = computed(() => series.value?.verdicts.value ?? []);
export const isJudging = computed(() => series.value?.isJudging.value ?? false);

export const hasSeveral = computed(() => openDocument.value.sources.length > 1 || modules.value.length > 1);
export const isComparing = computed(() => hasSeveral.value && comparing.value === true);

export type Outcome = "pending" | "first" | "idle" | "same" | "unknown" | "different" | "invalid";

export const OUTCOMES: Record<Outcome, string> = {
  pending: "Not judged yet",
  first: "The first stage",
  idle: "No change",
  same: "Same behaviour",
  unknown: "Behaviour unknown",
  different: "Behaves differently",
  invalid: "Invalid",
};

export function outcomeOf(verdict: Stage | undefined): Outcome {
  if (!verdict) return "pending";
  if (!verdict.ok) return "invalid";
  if (verdict.behaviour !== "same") return verdict.behaviour;
  return verdict.since === undefined ? "first" : verdict.changes.length === 0 ? "idle" : "same";
}

export const wrongStages = computed(() => stagesThatAre("different", "invalid"));

function stagesThatAre(...outcomes: Outcome[]): number[] {
  return verdicts.value.flatMap((verdict, index) => (outcomes.includes(outcomeOf(verdict)) ? index + 1 : []));
}

/** The stage that the user has chosen in the comparison. */
export const chosenStage = setting<number | undefined>("stage", undefined, (stored) => aCount(stored) || undefined);

/** Until one is chosen, it is the first that went wrong, or else the first that did something. */
export const comparedStage = computed(() => {
  const busiest = isJudging.value ? undefined : stagesThatAre("same", "unknown").at(0);
  return Math.min(chosenStage.value ?? wrongStages.value.at(0) ?? busiest ?? 2, stages.value.length);
});

/** The stage that the assembly pane holds, or 0 while that is not known. */
export const openStage = computed(() => {
  const module = chosenModule.value ?? Math.max(modules.value.findIndex(({ chosen }) => chosen) + 1, 1);
  return stages.value.findIndex((stage) => stage.input === openDocument.value.shown + 1 && stage.module === module) + 1;
});

export const currentStage = computed(() => (isComparing.value ? comparedStage.value : openStage.value));

/** The stage that another is compared with. The first is set beside itself. */
export function stageBefore(stage: number): number {
  return verdicts.value[stage - 1]?.since ?? Math.max(stage - 1, 1);
}

export function setUpStages(): void {
  let documentId = "";
  effect(() => {
    const [{ id }, several, isUrgent] = [openDocument.value, hasSeveral.value, isComparing.value];
    const isAnother = documentId !== (documentId = id);
    if (!several || isAnother || isUrgent || !series.peek()) return untracked(() => refresh(several));
    const timer = setTimeout(() => refresh(several), PAUSE_MS);
    return () => clearTimeout(timer);
  });
}

function refresh(several: boolean): void {
  const inputs = several ? currentSnapshot().sources.map((it) => ({ name: it.name, input: inputOf(it) })) : [];
  const known = series.peek()?.inputs ?? [];
  const isKnown = ({ name, input }: (typeof inputs)[number], at: number): boolean =>
    name === known[at].name && input === known[at].input;
  if (inputs.length === known.length && inputs.every(isKnown)) return;
  series.peek()?.close();
  series.value = several ? new Series(inputs) : undefined;
}
