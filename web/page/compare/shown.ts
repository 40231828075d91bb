// Keeps the layout that the comparison shows in step with the chosen stage and the view.

import { computed, effect, signal } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { aBoolean, oneOf, setting } from "../settings.ts";
import { names, sourceLines, view } from "../state.ts";
import { Layout } from "./layout.ts";
import type { Series } from "./series.ts";
import { comparedStage, isComparing, series, stageBefore, verdicts } from "./stages.ts";

export const comparedAs = setting<Pane>("compareAs", "ir", oneOf(["ir", "assembly"]), true);
export const foldsUnchanged = setting("foldUnchanged", true, aBoolean, true);

export const TABS = ["changes", "followed"] as const;
export const tab = setting("compareTab", "changes", oneOf(TABS));

export const layout = signal<Layout | undefined>();
/** Whether the layout is not yet the one that is wanted. */
export const isLayingOut = signal(false);

/** That of the later stage in the layout. */
export const verdict = computed(() => layout.value && verdicts.value.at(layout.value.stages[1] - 1));

const earlierStage = computed(() => stageBefore(comparedStage.value));
const wanted = computed(() => ({
  stages: [earlierStage.value, comparedStage.value] satisfies [number, number],
  asIr: comparedAs.value === "ir",
  options: { names: names.value, view: view.value, sourceLines: sourceLines.value },
}));

export function setUpLayout(): void {
  effect(() => {
    const shown = isComparing.value ? series.value : undefined;
    layout.value = undefined;
    isLayingOut.value = shown !== undefined;
    return shown && keepUp(shown);
  });
}

/** A key that is held asks for more stages than can be laid out, so only the latest is. Gives what ends it. */
function keepUp(shown: Series): () => void {
  let [isAsking, hasEnded] = [false, false];
  async function ask(): Promise<void> {
    const request = wanted.peek();
    const { stages, asIr, options } = request;
    if (isAsking || stages[1] === 0) return;
    isLayingOut.value = isAsking = true;
    const spread = await shown.ask((viewer) => viewer.show(...stages, asIr, options));
    if (hasEnded) return;
    isAsking = false;
    layout.value = spread && new Layout(stages, spread);
    if (request !== wanted.peek()) return ask();
    isLayingOut.value = false;
  }
  const unsubscribe = wanted.subscribe(() => void ask());
  return () => {
    hasEnded = true;
    unsubscribe();
  };
}
