// The value that is selected in a comparison: what it is in each stage, and its route on both sides.

import { batch, computed, effect, signal } from "@preact/signals-core";
import type { Route } from "../../package/engine.ts";
import { aCount, anObject, aString, type Check, setting } from "../settings.ts";
import { chosenFinding } from "./findings.ts";
import { type Layout, type Side, SIDES } from "./layout.ts";
import type { Series } from "./series.ts";
import { isLayingOut, layout, tab } from "./shown.ts";
import { chosenStage, isComparing, series, stages } from "./stages.ts";

/** A value by the stage in which it was selected, so that it is found again after a stage that lacks it. */
interface Followed {
  stage: number;
  id: string;
}

const aFollowed: Check<Followed> = (stored) => {
  const [stage, id] = [aCount(anObject(stored)?.stage), aString(anObject(stored)?.id)];
  return stage && id ? { stage, id } : undefined;
};

export const followed = setting<Followed | undefined>("followed", undefined, aFollowed);

/** The value in one stage. */
export interface Sighting {
  /** None in the first stage that lacks it, on either side of those that have it. */
  id?: string | undefined;
  /** The change about it since the stage before. */
  change?: string | undefined;
}

/** By stage. It grows outwards from where the value was selected, and passes over the stages that have no IR. */
export const trail = signal(new Map<number, Sighting>());
export const isTrailWhole = signal(true);

/** Those of the layout's two sides. */
export const routes = signal<{ layout: Layout; sides: (Route | undefined)[] } | undefined>();

export function routeOn(side: Side): Route | undefined {
  return routes.value?.layout === layout.value ? routes.value?.sides[side] : undefined;
}

/** Selects a value of one side, or none, and stays at this stage whatever verdict comes. */
export function follow(side: Side, id: string | undefined): void {
  const shown = layout.peek()?.stages;
  if (!shown || (id !== undefined && id === trail.peek().get(shown[side])?.id)) return;
  batch(() => {
    chosenStage.value ??= shown[1];
    followed.value = id === undefined ? undefined : { stage: shown[side], id };
    chosenFinding.value = 0;
    tab.value = "followed";
  });
}

export function setUpFollowing(): void {
  effect(() => {
    const [shown, start, total] = [series.value, isComparing.value && followed.value, stages.value.length];
    const isPossible = shown && start && start.stage <= total;
    trail.value = new Map(isPossible ? [[start.stage, { id: start.id }]] : []);
    isTrailWhole.value = !isPossible;
    if (!isPossible) return;
    let isWanted = true;
    // A link, or a pass of the ordinary view, may name a value that the stage lacks.
    void shown
      .ask((viewer) => viewer.has(start.stage, start.id))
      .then((has) => isWanted && !has && (followed.value = undefined));
    const walks = [-1, 1].map((direction) => walk(shown, start, direction, () => isWanted));
    void Promise.all(walks).then(() => (isTrailWhole.value ||= isWanted));
    return () => (isWanted = false);
  });

  const ids = SIDES.map((side) => computed(() => trail.value.get(layout.value?.stages[side] ?? 0)?.id));
  effect(() => {
    const [laid, shown, wanted] = [layout.value, series.value, ids.map((id) => id.value)];
    // The worker answers for the stages that it laid out last.
    if (!laid || !shown || isLayingOut.value) return;
    let isWanted = true;
    const asked = wanted.map(async (id, side) => (id ? shown.ask((viewer) => viewer.route(side, id)) : undefined));
    void Promise.all(asked).then((sides) => isWanted && (routes.value = { layout: laid, sides }));
    return () => (isWanted = false);
  });
}

/** Asks about one stage at a time, so that other questions come in between. */
async function walk(shown: Series, start: Followed, direction: number, isWanted: () => boolean): Promise<void> {
  let { stage: from, id } = start;
  for (let to = from + direction; to >= 1 && to <= shown.stages.peek().length; to += direction) {
    const found = await shown.ask((viewer) => viewer.follow(from, to, id));
    if (!isWanted()) return;
    if (!found) continue;
    const [longer, later] = [new Map(trail.peek()).set(to, { id: found.id }), Math.max(from, to)];
    trail.value = longer.set(later, { ...longer.get(later), change: found.change });
    if (found.id === undefined) return;
    [from, id] = [to, found.id];
  }
}
