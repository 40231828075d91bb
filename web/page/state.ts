// What the page shows. Each part of the page watches these signals, and none keeps a copy of its own.

import { computed, signal } from "@preact/signals-core";
import type { Inspection, Pane, References, Route, Step } from "../package/engine.ts";
import type { Options, Overview } from "./analysis/overview.ts";

export const DEFAULT_OPTIONS: Options = { names: "source", passes: [] };
export const options = signal(DEFAULT_OPTIONS);
export const followsVariables = computed(() => options.value.passes.includes("promote-vars"));

export function followVariables(follow: boolean): void {
  options.value = { ...options.value, passes: follow ? ["promote-vars"] : [] };
}

/** The latest analysis of the text in the assembly pane. */
export const overview = signal<Overview | undefined>();
export const diagnostics = computed(() => overview.value?.diagnostics ?? []);

/** The text in the IR pane, which outlives its analysis while the assembly gives no IR at all. */
export const irText = signal("");
export const stale = computed(() => irText.value !== "" && !overview.value?.ir);

/** The selected value. It outlives its route, so that the route comes back once a broken text is mended. */
export const selectedId = signal<string | undefined>();
export const route = signal<Route | undefined>();

/** The route from its origins to its uses, as the inspector tells it. */
export const steps = computed<Step[]>(() => (route.value ? route.value.origins.concat(route.value.steps) : []));

/** The index of the step that the user is at, or -1. */
export const currentStep = signal(-1);

/** What the inspector says of the current line, beside any route. */
export const remarks = signal<Partial<Omit<Inspection, "route">>>({});

/** A line and its twin in the other pane. 0 stands for no line. */
export type Twins = Record<Pane, number>;
export const NO_LINES: Twins = { assembly: 0, ir: 0 };
export const currentLines = signal(NO_LINES);
export const hoveredLines = signal(NO_LINES);

export function twinsOf(pane: Pane, line: number): Twins {
  const shown = overview.value;
  return pane === "assembly"
    ? { assembly: line, ir: shown?.outline.twins[line - 1] ?? 0 }
    : { assembly: shown?.links[line - 1] ?? 0, ir: line };
}

/** The index of the function at the current line, or of the last one before it. */
export const currentFunction = computed(() => {
  const { assembly, ir } = currentLines.value;
  const index = overview.value?.outline.functions.findLastIndex((summary) =>
    assembly ? summary.assembly.line <= assembly : summary.ir && summary.ir.line <= ir,
  );
  return Math.max(index ?? 0, 0);
});

export type Tab = "route" | "problems" | "references";
export const tab = signal<Tab>("route");
export const references = signal<References | undefined>();

export const graphIsOpen = signal(false);
export const debugIsFolded = signal(false);
