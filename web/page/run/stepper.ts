// The timeline, the buttons that step, and the lanes.

import { computed, effect } from "@preact/signals-core";
import type { Motion } from "../../package/engine.ts";
import { button, fill, html, icon } from "../dom.ts";
import { aCount } from "../settings.ts";
import { count, prose } from "../wording.ts";
import type { Run } from "./run.ts";

const MOTIONS: [Motion, icon: string, forwards: string, backwards: string, key: string][] = [
  ["instruction", "step", "Next instruction", "Previous instruction", "S"],
  ["call", "over", "Step over a call", "Step back over a call", "O"],
  ["iteration", "repeat", "Next iteration", "Previous iteration", "L"],
];

export function stepper(run: Run, toCursor: () => void): HTMLElement {
  const control = (label: string, keys: string, glyph: string, action: () => unknown, kind = ""): HTMLButtonElement =>
    button({ class: `square ${kind}`, "aria-label": label, title: `${label} (${keys})` }, action, icon(glyph));
  const buttons = [
    ...MOTIONS.toReversed().map(([motion, glyph, , label, key]) =>
      control(label, `Alt Shift ${key}`, glyph, () => run.move(motion, true), "backwards"),
    ),
    ...MOTIONS.map(([motion, glyph, label, , key]) =>
      control(label, `Alt ${key}`, glyph, () => run.move(motion, false)),
    ),
    control("Run to the cursor", "Alt C", "cursor", toCursor),
  ];
  const timeline = html("input", { class: "timeline", type: "range", min: 0, "aria-label": "Step" });
  timeline.addEventListener("input", () => run.goTo(timeline.valueAsNumber));
  const [position, iteration] = [html("span", { class: "position" }), html("span", { class: "iteration" })];

  effect(() => {
    const steps = run.latest.value?.steps ?? 0;
    const step = Math.min(run.document.step.value ?? steps, steps);
    timeline.max = String(steps);
    timeline.value = String(step);
    // The timeline keeps its length while it is dragged.
    position.style.setProperty("--digits", String(steps.toLocaleString("en").length));
    timeline.ariaValueText = position.textContent =
      run.document.step.value === undefined
        ? count(steps, "step")
        : `${step.toLocaleString("en")} of ${steps.toLocaleString("en")}`;
    for (const element of [timeline, ...buttons]) element.disabled = !run.summary.value;
  });
  effect(() => fill(iteration, ...prose(run.standing.value?.iteration ?? "")));
  return html(
    "div",
    { class: "run-stepper", role: "group", "aria-label": "Stepping" },
    html("div", {}, timeline, position),
    html("div", {}, ...buttons, iteration),
    lanePicker(run),
  );
}

/** A cell for each lane, filled if it took part in the step. The field beside them does the same by keys. */
function lanePicker(run: Run): HTMLElement {
  const number = html("input", { class: "scalar", type: "number", min: 0 });
  const [cells, words] = [
    html("div", { class: "lanes", "aria-hidden": "true" }),
    html("span", { class: "lane-words" }),
  ];
  const element = html("div", { class: "lane-picker" }, html("label", {}, "Lane", number), cells, words);
  number.addEventListener("input", () => (run.document.lane.value = aCount(number.valueAsNumber) ?? run.lane));
  number.addEventListener("blur", () => (number.value = String(run.lane)));
  cells.addEventListener("click", ({ target }) => {
    const lane = Array.from(cells.children).indexOf(target as Element);
    if (lane >= 0) run.document.lane.value = lane;
  });

  const total = computed(() => run.latest.value?.lanes ?? 0);
  effect(() => {
    element.hidden = total.value < 2;
    number.max = String(total.value - 1);
    cells.dataset.many = total.value > 128 ? "very" : String(total.value > 16);
    fill(cells, ...Array.from({ length: total.value }, (_, lane) => html("span", { title: `Lane ${lane}` })));
  });
  effect(() => {
    const { lanes = [], lane = 0, invocation } = run.standing.value ?? {};
    for (const [index, cell] of Array.from(cells.children).slice(0, total.value).entries()) {
      const { isActive, isHelper } = lanes[index] ?? {};
      cell.className = [isActive && "active", isHelper && "helper", index === lane && "chosen"]
        .filter(Boolean)
        .join(" ");
    }
    if (!number.matches(":focus")) number.value = String(lane);
    const active = lanes.filter(({ isActive }) => isActive).length;
    const own = lanes[lane] && [invocation, lanes[lane].isHelper && "a helper", !lanes[lane].isActive && "waiting"];
    words.textContent = own ? [`${active} of ${lanes.length} active`, ...own].filter(Boolean).join(" · ") : "";
    words.title = words.textContent;
  });
  return element;
}
