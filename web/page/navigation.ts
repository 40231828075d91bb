// Takes both panes to a place: a step of the route, a function, a problem.

import { batch } from "@preact/signals-core";
import type { Pane, Place, Range, References } from "../package/engine.ts";
import { ask } from "./analysis/client.ts";
import { panes } from "./panes/panes.ts";
import { lineOf, offsetOf, positionOf } from "./panes/positions.ts";
import { heightInPane, isInView, revealLine, revealLines, revealOffset, scrollToTop } from "./panes/scrolling.ts";
import { irLineNear, remarkOn, selectAt, selectId } from "./selection.ts";
import { currentLines, currentStep, diagnostics, overview, route, showsSlice, steps, tab, twinsOf } from "./state.ts";

/** How many lines are tried for one that the IR still shows after a pass. */
const NEARBY = 50;
const PANES: Pane[] = ["assembly", "ir"];

/** Moves both cursors to a place, and leaves the selection as it is. */
export function visit(place: Place): void {
  const lines = twinsOf("assembly", place.assembly.line);
  lines.ir = place.ir?.line ?? lines.ir;
  for (const pane of PANES) {
    const range = place[pane];
    if (range) revealOffset(panes[pane], moveCursor(pane, range));
    else revealLine(panes[pane], lines.ir || irLineNear(lines.assembly));
  }
  currentLines.value = lines;
}

/** Moves to a range of the assembly as if the user had clicked there. */
export async function goTo(range: Range): Promise<void> {
  visit({ assembly: range });
  await selectAt({ pane: "assembly", line: range.line, column: range.column });
  revealTwin();
}

/** Brings the current line's twin into view in the IR, or else the nearest step of the route. */
export function revealTwin(): void {
  const { assembly, ir } = currentLines.value;
  revealLine(panes.ir, ir || irLineNear(assembly));
}

/**
 * Notes what is being read in the IR: the current line if it is in view, and else the top one.
 * Once the same assembly has been printed in another way, the result puts that back at its height.
 */
export function holdIrPlace(): () => void {
  const view = panes.ir;
  const { doc } = view.state;
  const current = currentLines.value.ir;
  const top = doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop).from).number;
  const isCurrent = current > 0 && isInView(view, lineOf(doc, current).from);
  const links = Array.from(overview.value?.links.subarray((isCurrent ? current : top) - 1).slice(0, NEARBY) ?? []);
  const height = heightInPane(view, lineOf(doc, isCurrent ? current : top).from);
  const isAtStart = view.scrollDOM.scrollTop === 0 && !isCurrent;
  return () => {
    const line = links.map((link) => twinsOf("assembly", link).ir).find(Boolean);
    if (line && !isAtStart) scrollToTop(view, lineOf(view.state.doc, line).from, Math.max(height, 0));
  };
}

export function goToStep(index: number): void {
  const step = steps.value[index];
  if (!step) return;
  batch(() => {
    currentStep.value = index;
    if (!showsSlice.value) tab.value = "route";
    visit(step.place);
  });
  const { line, column } = step.place.assembly;
  void remarkOn({ pane: "assembly", line, column });
}

/** Goes to the next or the previous step, round the ends. */
export function stepBy(direction: 1 | -1): void {
  const total = steps.value.length;
  const from = currentStep.value < 0 && direction < 0 ? 0 : currentStep.value;
  goToStep((from + direction + total) % total);
}

export function goToFunction(index: number): void {
  const summary = overview.value?.outline.functions[index];
  if (!summary) return;
  for (const pane of PANES) {
    const range = summary[pane];
    if (range) scrollToTop(panes[pane], moveCursor(pane, range));
  }
  currentLines.value = { assembly: summary.assembly.line, ir: summary.ir?.line ?? 0 };
}

export async function goToValue(id: string): Promise<void> {
  if (await selectId(id)) revealRoute();
}

/** Shows the whole route in each pane where it fits, and else its definition. */
export function revealRoute(): void {
  if (!route.value) return;
  const definition = route.value.steps[0].place;
  for (const pane of PANES) {
    const lines = steps.value.flatMap((step) => step.place[pane]?.line ?? []);
    const range = definition[pane];
    if (range) moveCursor(pane, range);
    if (lines.length > 0) revealLines(panes[pane], lines, range?.line ?? irLineNear(definition.assembly.line));
  }
  currentLines.value = { assembly: definition.assembly.line, ir: definition.ir?.line ?? 0 };
  void remarkOn({ pane: "assembly", line: definition.assembly.line, column: definition.assembly.column });
}

/** The mentions of the id at the cursor, in the pane that has the focus or else in the assembly. */
export async function referencesAtCursor(): Promise<References | undefined> {
  const pane: Pane = panes.ir.hasFocus ? "ir" : "assembly";
  const { doc, selection } = panes[pane].state;
  const id = await ask((engine) => engine.idAt({ pane, ...positionOf(doc, selection.main.head) }));
  return id === undefined ? undefined : ask((engine) => engine.references(id));
}

export async function goToDefinition(): Promise<void> {
  const found = await referencesAtCursor();
  if (found?.definition) await goTo(found.definition);
}

/** Goes round the end. */
export function goToNextProblem(): void {
  const { doc, selection } = panes.assembly.state;
  const start = ({ line, column }: Range): number => offsetOf(doc, line, column);
  // A cursor in the IR moves the current line, and leaves the assembly's cursor behind.
  const { assembly: line } = currentLines.value;
  const isAtCursor = line === 0 || line === doc.lineAt(selection.main.head).number;
  const from = isAtCursor ? selection.main.head : offsetOf(doc, line, 1);
  const inOrder = diagnostics.value.toSorted((a, b) => start(a) - start(b));
  const next = inOrder.find((problem) => start(problem) > from) ?? inOrder.at(0);
  if (!next) return;
  tab.value = "problems";
  visit({ assembly: next });
}

/** Moves the focus to the current line's twin. */
export function switchPane(): void {
  const pane: Pane = panes.assembly.hasFocus ? "ir" : "assembly";
  const { doc, selection } = panes[pane].state;
  const line = currentLines.value[pane];
  if (line && line <= doc.lines && line !== doc.lineAt(selection.main.head).number) {
    revealOffset(panes[pane], moveCursor(pane, { line, column: doc.line(line).text.search(/\S|$/) + 1 }));
  }
  panes[pane].focus();
}

function moveCursor(pane: Pane, { line, column }: Pick<Range, "line" | "column">): number {
  const anchor = offsetOf(panes[pane].state.doc, line, column);
  panes[pane].dispatch({ selection: { anchor } });
  return anchor;
}
