// What the page shows. Each part of the page watches these signals, and none keeps a copy of its own.

import { computed, signal } from "@preact/signals-core";
import type {
  Inspection,
  ModuleSummary,
  Names,
  Pane,
  References,
  Route,
  SliceOutline,
  Step,
  View,
} from "../package/engine.ts";
import type { ReadOptions } from "../package/options.ts";
import type { Overview } from "./analysis/overview.ts";
import { attempt, writeItem } from "./documents/storage.ts";
import { PASSES } from "./passes.ts";
import { aBoolean, aCount, aString, listOf, oneOf, setting } from "./settings.ts";

const aView = oneOf<View>(["tint", "compact"]);
const VIEW_KEY = "throughline.view";

/** A document that states no view has the one that the user last chose in this browser. */
export const view = setting("view", aView(attempt(() => localStorage.getItem(VIEW_KEY))) ?? "tint", aView, true);

export function chooseView(chosen: View): void {
  view.value = chosen;
  writeItem(() => localStorage, VIEW_KEY, chosen);
}

export const sourceLines = setting("sourceLines", false, aBoolean, true);
export const uniformity = setting("uniformity", false, aBoolean, true);
export const names = setting<Names>("names", "source", oneOf(["source", "tint"]), true);
/** In the order in which they run. */
export const passes = setting("passes", [], listOf(oneOf(PASSES)), true);

/** Which of several modules in the text is read, from 1. Without one, the crate chooses. */
export const chosenModule = setting<number | undefined>("module", undefined, (stored) => aCount(stored) || undefined);
/** The modules of the text, if it holds several. */
export const modules = signal<ModuleSummary[]>([]);
/** Whether several modules are shown as a comparison. It is undecided until there are several. */
export const comparing = setting<boolean | undefined>("compare", undefined, aBoolean);

/** The settings that an analysis depends on. */
export const options = computed<ReadOptions>(() => ({
  names: names.value,
  passes: passes.value,
  module: chosenModule.value,
  view: view.value,
  sourceLines: sourceLines.value,
  uniformity: uniformity.value,
}));

export const followsVariables = computed(() => passes.value.includes("promote-vars"));

export function followVariables(follow: boolean): void {
  const others = passes.value.filter((pass) => pass !== "promote-vars");
  passes.value = follow ? [...others, "promote-vars"] : others;
}

/** The latest analysis of the text in the assembly pane. */
export const overview = signal<Overview | undefined>();
export const diagnostics = computed(() => overview.value?.diagnostics ?? []);

/** The text in the IR pane, which outlives its analysis while the assembly gives no IR at all. */
export const irText = signal("");
export const stale = computed(() => irText.value !== "" && !overview.value?.ir);

/** The selected value. It outlives its route, so that the route comes back once a broken text is mended. */
export const selectedId = setting<string | undefined>("selection", undefined, aString);
export const route = signal<Route | undefined>();

/** The component of the selected value that is sliced, such as `.x`. */
export const component = setting("component", "", aString);
/** The slice that the inspector's tab asks for, once it has come. It takes the route's place. */
export const slice = signal<SliceOutline | undefined>();

/** What the inspector lists: the route from its origins to its uses, or a slice's definition and its ports. */
export const steps = computed<Step[]>(() => {
  if (!route.value) return [];
  const { origins, steps } = route.value;
  return slice.value ? [steps[0], ...slice.value.ports] : origins.concat(steps);
});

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

const TABS = ["route", "depends", "affects", "history", "problems", "references"] as const;
export type Tab = (typeof TABS)[number];
export const tab = setting<Tab>("tab", "route", oneOf(TABS));
export const showsSlice = computed(() => tab.value === "depends" || tab.value === "affects");
export const references = signal<References | undefined>();

export const graphIsOpen = setting("graph", false, aBoolean, true);
export const debugIsFolded = setting("foldDebug", false, aBoolean, true);
