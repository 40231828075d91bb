// What there is to look at in the stage that is shown: its errors, its first wrong value and its changes.

import { computed } from "@preact/signals-core";
import type { Range } from "../../package/engine.ts";
import { aCount, setting } from "../settings.ts";
import { count } from "../wording.ts";
import { type Layout, SIDES } from "./layout.ts";
import { layout, verdict } from "./shown.ts";

export interface Finding {
  label: string;
  /** Whether it is why the stage is red. */
  isFault: boolean;
  text: string;
  /** On each side, its row and its line of the assembly, or 0. */
  rows: number[];
  lines: number[];
}

export const findings = computed<Finding[]>(() => {
  const laid = layout.value;
  if (!laid) return [];
  const finding = (label: string, isFault: boolean, text: string, ...places: (Range | undefined)[]): Finding => {
    const rows = SIDES.map((side) => laid.rowNear(side, places[side]));
    return { label, isFault, text, rows, lines: SIDES.map((side) => places[side]?.line ?? 0) };
  };
  const errors = verdict.value?.diagnostics.filter(({ severity }) => severity === "error") ?? [];
  const { before, after } = verdict.value?.difference?.cause ?? {};
  const changes = laid.spread.changes.map((it) => finding(it.kind, false, it.message, it.before, it.after));
  return [
    ...errors.map((error) => finding("error", true, error.message, undefined, error)),
    ...(before ? [finding("was", true, before.message, before.exit ?? before.range)] : []),
    ...(after ? [finding("now", true, after.message, undefined, after.exit ?? after.range)] : []),
    ...(changes.length > 0 ? changes : hunks(laid)),
  ];
});

/** Where nothing that they compute has changed, the texts may still differ. */
function hunks(laid: Layout): Finding[] {
  return laid.hunks().map(([first, last]) => {
    const shown = laid.spread.pages.map(({ lines }) => lines.subarray(first - 1, last).filter(Boolean));
    const [was, now] = shown.map(({ length }) => count(length, "line"));
    const text = !shown[0].length ? `${now} added` : !shown[1].length ? `${was} removed` : `was ${was}, now ${now}`;
    const lines = shown.map((lines) => (laid.pane === "assembly" && lines.at(0)) || 0);
    return { label: "text", isFault: false, text, rows: [first, first], lines };
  });
}

/** Which of them the user is at, from 1. */
export const chosenFinding = setting("finding", 0, aCount);
export const currentFinding = computed<Finding | undefined>(() => findings.value[chosenFinding.value - 1]);
