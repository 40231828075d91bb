// The strip of stages under the bar. It appears only when the document has several modules.

import { effect } from "@preact/signals-core";
import { button, byId, fill, html, onClick } from "../dom.ts";
import { clip, count } from "../wording.ts";
import { enterComparison, goToStage, leaveFor } from "./moves.ts";
import {
  comparedStage,
  currentStage,
  hasSeveral,
  isComparing,
  isJudging,
  outcomeOf,
  OUTCOMES,
  stages,
  verdicts,
  wrongStages,
} from "./stages.ts";

export function setUpStrip(): void {
  const list = byId("stages");
  const chips = (): HTMLElement[] => Array.from(list.querySelectorAll("button"));
  const reveal = (): void => list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  effect(() => void (byId("strip").hidden = !hasSeveral.value));
  stages.subscribe((all) => fill(list, ...all.map(({ name }, index) => chip(name, index + 1))));
  effect(() => {
    const [all, judged] = [stages.value, verdicts.value];
    for (const [index, chip] of chips().entries()) {
      const [outcome, changes] = [outcomeOf(judged[index]), judged[index]?.changes.length];
      if (chip.dataset.outcome === outcome) continue;
      chip.dataset.outcome = outcome;
      chip.title = `${all[index]?.name}: ${OUTCOMES[outcome].toLowerCase()}${changes ? `, ${count(changes, "change")}` : ""}`;
    }
  });
  effect(() => {
    const [current, hadFocus] = [stages.value.length && currentStage.value, list.contains(document.activeElement)];
    for (const [index, chip] of chips().entries()) {
      chip.ariaCurrent = index + 1 === current ? "step" : null;
      chip.tabIndex = index + 1 === Math.max(current, 1) ? 0 : -1;
    }
    if (hadFocus) chips()[current - 1]?.focus({ preventScroll: true });
    reveal();
  });
  new ResizeObserver(reveal).observe(list);
  list.addEventListener("keydown", (event) => {
    const [current, last] = [currentStage.value, stages.value.length];
    const stage = { ArrowLeft: Math.max(current - 1, 1), ArrowRight: current + 1, Home: 1, End: last }[event.key];
    if (!stage || event.altKey) return;
    event.preventDefault();
    goToStage(stage);
  });
  list.addEventListener("wheel", ({ deltaX, deltaY }) => deltaX || list.scrollBy(deltaY, 0), { passive: true });

  onClick("toggle-comparison", () => (isComparing.value ? leaveFor(comparedStage.value) : enterComparison()));
  effect(() => void (byId("toggle-comparison").ariaChecked = String(isComparing.value)));
  setUpSummary();
}

function chip(name: string, stage: number): HTMLElement {
  return button({ class: "stage" }, () => goToStage(stage), html("small", {}, `${stage} `), clip(name, 40));
}

/** A red stage may be far along the strip, so a button counts them and goes to the next. */
function setUpSummary(): void {
  onClick("wrong-stages", () => {
    const all = wrongStages.value;
    if (!isComparing.value) return enterComparison(all[0]);
    goToStage(all.find((stage) => stage > comparedStage.value) ?? all[0]);
  });
  effect(() => {
    const [wrong, judged, total] = [wrongStages.value.length, verdicts.value, stages.value.length];
    const unknown = judged.filter((verdict) => outcomeOf(verdict) === "unknown").length;
    const ending = unknown ? `${count(unknown, "stage")} unknown` : wrong ? "" : "No difference found";
    byId("wrong-stages").hidden = wrong === 0;
    byId("wrong-stages").textContent = `${count(wrong, "stage")} went wrong`;
    byId("strip").ariaBusy = isJudging.value ? "true" : null;
    byId("judging").textContent = !total ? "" : isJudging.value ? `Judging ${judged.length + 1} of ${total}…` : ending;
  });
}
