// The menu above the IR that says how it is shown, and the offer of the compact view for a long function.

import { computed, effect, type Signal } from "@preact/signals-core";
import type { Pass } from "../../package/engine.ts";
import { byId, type Child, fill, html, onClick } from "../dom.ts";
import { PASS_SUMMARIES, PASSES } from "../passes.ts";
import { chooseView, currentFunction, names, overview, passes, sourceLines, uniformity, view } from "../state.ts";
import { count } from "../wording.ts";

/** A function of more lines than this is offered the compact view. */
const LONG_FUNCTION = 150;

export function setUpViewMenu(): void {
  fill(
    byId("view-menu"),
    group(
      "Notation",
      oneOf("view", view, "tint", "Tint's notation", "One instruction to a line, with its type", chooseView),
      oneOf("view", view, "compact", "Compact", "Expressions, with members by name", chooseView),
    ),
    group(
      "Names",
      oneOf("names", names, "source", "Source names", "The ids of the assembly"),
      oneOf("names", names, "tint", "Tint names", "OpName, or else a number"),
    ),
    group("Show", sourceLinesChoice(), uniformityChoice()),
    group("Passes, in the order chosen", ...PASSES.map(passChoice)),
  );
  effect(() => {
    const chosen = [
      view.value === "compact" ? "compact" : [],
      uniformity.value ? "uniformity" : [],
      passes.value,
    ].flat();
    byId("view-summary").textContent = chosen.join(" · ");
  });
  setUpOffer();
}

function group(title: string, ...choices: Child[]): HTMLElement {
  return html("fieldset", {}, html("legend", {}, title), ...choices);
}

function choice(input: HTMLInputElement, title: string, detail: Child, isChosen: () => boolean, choose: () => void) {
  input.ariaLabel = title;
  input.addEventListener("change", choose);
  effect(() => void (input.checked = isChosen()));
  return html("label", { class: "option" }, input, html("strong", {}, title), html("span", {}, detail));
}

function oneOf<Value extends string>(
  name: string,
  setting: Signal<Value>,
  value: NoInfer<Value>,
  title: string,
  detail: string,
  choose = (value: Value): void => void (setting.value = value),
): HTMLElement {
  const isChosen = (): boolean => setting.value === value;
  return choice(html("input", { type: "radio", name }), title, detail, isChosen, () => choose(value));
}

function sourceLinesChoice(): HTMLElement {
  const detail = new Text();
  effect(() => {
    const hasNone = overview.value?.outline.hasSource === false;
    detail.data = hasNone ? "This module has no debug info" : "With the names of the source's variables";
  });
  const toggle = (): void => void (sourceLines.value = !sourceLines.value);
  return choice(html("input", { type: "checkbox" }), "Source lines", detail, () => sourceLines.value, toggle);
}

function uniformityChoice(): HTMLElement {
  const toggle = (): void => void (uniformity.value = !uniformity.value);
  const detail = "What is divergent, and where that is unsafe";
  return choice(html("input", { type: "checkbox" }), "Uniformity", detail, () => uniformity.value, toggle);
}

/** A pass that is ticked runs after those that were ticked before it, and shows its turn. */
function passChoice(pass: Pass): HTMLElement {
  const isChosen = (): boolean => passes.value.includes(pass);
  const toggle = (): void => {
    passes.value = isChosen() ? passes.value.filter((other) => other !== pass) : [...passes.value, pass];
  };
  const row = choice(html("input", { type: "checkbox" }), pass, PASS_SUMMARIES[pass], isChosen, toggle);
  const turn = row.appendChild(html("small", { class: "turn" }));
  effect(() => {
    const turns = passes.value.flatMap((other, index) => (other === pass ? index + 1 : []));
    turn.textContent = passes.value.length > 1 ? turns.join(", ") : "";
  });
  return row;
}

function setUpOffer(): void {
  const lines = computed(() => {
    const range = overview.value?.outline.functions[currentFunction.value]?.ir;
    return range ? range.endLine - range.line + 1 : 0;
  });
  onClick("offer-compact", () => {
    chooseView("compact");
    byId("open-view-menu").focus();
  });
  effect(() => {
    byId("offer-compact").hidden = view.value === "compact" || lines.value <= LONG_FUNCTION;
    byId("offer-compact").title = `This function has ${count(lines.value, "line")}`;
  });
}
