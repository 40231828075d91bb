// Turns a cursor or an id into the selected route.

import { batch } from "@preact/signals-core";
import type { Position, Route } from "../package/engine.ts";
import { ask } from "./analysis/client.ts";
import { component, currentStep, overview, remarks, route, selectedId, showsSlice, steps, tab } from "./state.ts";

/** Counts the user's moves, so that the answer to an earlier one is dropped. */
let moves = 0;

export async function selectAt(position: Position): Promise<void> {
  const mine = ++moves;
  const inspection = await ask((engine) => engine.inspect(position));
  if (!inspection || mine !== moves) return;
  const { route: found, ...rest } = inspection;
  batch(() => {
    remarks.value = rest;
    // A branch names no value, so a click on one that carries the selection keeps it.
    if (found || stepAt(position) < 0) show(found);
    currentStep.value = stepAt(position);
  });
}

/** Resolves to whether the value is now selected. */
export async function selectId(id: string): Promise<boolean> {
  const mine = ++moves;
  const found = await ask((engine) => engine.route(id));
  if (!found || mine !== moves) return false;
  show(found);
  return true;
}

/** Says what there is to say about a position, and leaves the selection as it is. */
export async function remarkOn(position: Position): Promise<void> {
  const mine = ++moves;
  const inspection = await ask((engine) => engine.remarks(position));
  if (inspection && mine === moves) remarks.value = inspection;
}

/** Whether a route is that of a warning, which has no value of its own. */
export function isCause({ id }: Route): boolean {
  return id.startsWith("cause:");
}

export function deselect(): void {
  moves++;
  remarks.value = {};
  show(undefined);
}

function show(found: Route | undefined): void {
  batch(() => {
    if (found?.id !== route.value?.id) {
      route.value = found;
      currentStep.value = -1;
      component.value = "";
    }
    selectedId.value = found?.id;
    if (found && (isCause(found) || !(showsSlice.value || tab.value === "history"))) tab.value = "route";
    else if (!found && tab.value === "route" && overview.value?.ok === false) tab.value = "problems";
  });
}

/** The IR line of the route's step that is nearest to an assembly line, for when the IR does not show that line. */
export function irLineNear(line: number): number {
  let nearest = { distance: Infinity, line: 0 };
  for (const { ir, assembly } of steps.value.map((step) => step.place)) {
    const distance = Math.abs(assembly.line - line);
    if (ir && distance < nearest.distance) nearest = { distance, line: ir.line };
  }
  return nearest.line;
}

/** The innermost step under a cursor, or else the first on its line. */
function stepAt({ pane, line, column }: Position): number {
  const ranges = steps.value.map((step) => step.place[pane]);
  const widths = ranges.map((range) =>
    range?.line === line && range.column <= column && column <= range.endColumn
      ? range.endColumn - range.column
      : Infinity,
  );
  const least = widths.reduce((a, b) => Math.min(a, b), Infinity);
  return least < Infinity ? widths.indexOf(least) : ranges.findIndex((range) => range?.line === line);
}
