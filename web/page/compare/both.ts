// "Run both": opens the run of either stage at the first wrong value, with the two values above it.

import { computed, effect } from "@preact/signals-core";
import type { Difference, Value } from "../../package/engine.ts";
import { button, type Child, fill, html } from "../dom.ts";
import { run } from "../run/shown.ts";
import { clip, prose, sentence } from "../wording.ts";
import { type Side, SIDES } from "./layout.ts";
import { leaveFor } from "./moves.ts";
import { SIDE_NAMES } from "./side.ts";
import { openStage, series, stageBefore, stages, verdicts } from "./stages.ts";

/** Runs one side of the difference that a stage makes. */
export async function runBoth(stage: number, side: Side): Promise<void> {
  const { options, cause } = verdicts.value[stage - 1].difference!;
  const [witness, other] = side ? [cause?.after, cause?.before] : [cause?.before, cause?.after];
  const [own, opposite] = side ? [stage, stageBefore(stage)] : [stageBefore(stage), stage];
  // A witness names a variable as a whole, and the other side's value leads to the one state of it.
  const id = other?.id;
  const state = id === undefined ? id : await series.value?.ask((viewer) => viewer.follow(opposite, own, id));
  leaveFor(own, {
    // The witness counts steps with this pass alone.
    passes: ["promote-vars"],
    selection: state?.id?.startsWith(`${witness?.id}@`) ? state.id : witness?.id,
    run: true,
    graph: false,
    runOptions: options[side],
    runStep: witness?.step,
    runLane: witness?.lane,
    runPixel: undefined,
  });
}

/** The difference whose run is shown. With other inputs it is an ordinary run. */
const running = computed(() => {
  const given = JSON.stringify(run.document.options.value);
  for (const side of [1, 0] as const) {
    const index = verdicts.value.findIndex(
      ({ since, difference }, at) =>
        (side ? at + 1 : since) === openStage.value && JSON.stringify(difference?.options[side]) === given,
    );
    if (index >= 0) return { stage: index + 1, side, difference: verdicts.value[index].difference! };
  }
  return undefined;
});

export function setUpBoth(): void {
  const element = html("div", { id: "both", role: "group", "aria-label": "Both stages" });
  document.querySelector(".run > .caption")!.after(element);
  const key = computed(() => running.value && `${running.value.stage} ${running.value.side}`);
  effect(() => {
    const shown = key.value ? running.peek() : undefined;
    element.hidden = !shown;
    const hadFocus = element.contains(document.activeElement);
    fill(element, ...(shown ? banner(shown.stage, shown.side, shown.difference) : []));
    if (hadFocus) element.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
  });
}

function banner(stage: number, shown: Side, { message, output, cause }: Difference): Child[] {
  const choice = (side: Side): HTMLElement => {
    const [number, witness] = [side ? stage : stageBefore(stage), side ? cause?.after : cause?.before];
    const value = cause ? witness?.value : output?.[side].value;
    return button(
      { "aria-pressed": String(side === shown), title: `Run stage ${number}, ${stages.peek()[number - 1]?.name}` },
      () => void runBoth(stage, side),
      html("strong", {}, SIDE_NAMES[side], value !== undefined && html("code", {}, spell(value))),
      witness && html("span", {}, ...prose(witness.message)),
    );
  };
  return [html("p", {}, ...prose(cause ? sentence(cause.message) : `${message}.`)), ...SIDES.map(choice)];
}

export function spell(value: Value): string {
  const words = (part: Value): string =>
    Array.isArray(part)
      ? `(${part.map(words).join(", ")})`
      : typeof part === "string"
        ? part
        : part === null
          ? "undefined"
          : JSON.stringify(part);
  return clip(words(value), 80);
}
