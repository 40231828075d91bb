// The selected value in the run: what it holds, where that came from, and each time that it took an exit.

import { computed, effect } from "@preact/signals-core";
import type { Explanation, Passage, Step } from "../../package/engine.ts";
import { button, byId, type Child, fill, html, onClick } from "../dom.ts";
import { glyphIcon } from "../roles.ts";
import { run, visits } from "../run/shown.ts";
import { isCause } from "../selection.ts";
import { route, tab } from "../state.ts";
import { Rows } from "../widgets/rows.ts";
import { clip, count, prose } from "../wording.ts";
import { lineCell } from "./cells.ts";

export const hasHistory = computed(
  () => run.latest.value !== undefined && route.value !== undefined && !isCause(route.value),
);

export function setUpHistory(): void {
  const go = ({ step }: Passage): void => run.goTo(step);
  const rows = new Rows<Passage>(byId("passages"), {
    render: ({ role, label, iteration, value, line }) => [
      html("span", { class: "role", "data-role": role }, glyphIcon(role), role),
      html("span", { class: "when" }, iteration === undefined ? "" : `iteration ${iteration.toLocaleString("en")}`),
      html("code", { class: "how" }, label),
      html("code", { class: "text", title: value }, value),
      lineCell(line),
    ],
    move: go,
    choose: go,
  });
  const passages = computed(() => run.taken.value?.taken.passages ?? []);
  passages.subscribe((all) => rows.show(all));
  effect(() => {
    const step = run.document.step.value ?? -1;
    const all = passages.value;
    rows.activate(all.findLastIndex((passage) => passage.step <= step));
  });

  onClick("why", () => {
    tab.value = "history";
    byId("history-story").focus();
    return run.why();
  });
  effect(() => {
    const [held, value] = [run.held.value, byId("held").querySelector("code")!];
    byId("held").hidden = !held;
    value.title = held?.text ?? "";
    value.textContent = held?.text
      ? `${clip(route.peek()?.title ?? "", 24)} = ${held.text}`
      : "No value yet in this lane";
    value.classList.toggle("none", !held?.text);
    byId("why").hidden = !held?.text;
  });
  effect(() => fill(byId("history-title"), html("code", { class: "value" }, clip(route.value?.title ?? "", 80))));
  effect(() => {
    const { total, passages } = run.taken.value?.taken ?? {};
    const cut =
      passages && total !== passages.length
        ? `, of which the first ${passages.length.toLocaleString("en")} are listed`
        : "";
    byId("history-count").textContent = total === undefined ? "" : `${count(total, "event")} in lane ${run.lane}${cut}`;
  });
  effect(() => {
    fill(byId("causes"), ...run.causes.value.map(causeItem));
    byId("causes").lastElementChild?.scrollIntoView({ block: "nearest" });
  });
}

/** For a row of the route: how often the value came by, and what it was each time. */
export function visitsCell(step: Step): Child {
  const { count: times, values } = visits.value.get(step) ?? {};
  if (times === undefined || !values) return undefined;
  const carried = values.join(" · ") + (values.length > 0 && values.length < times ? " …" : "");
  const tally = html("span", { class: "times" }, times > 0 ? `×${times.toLocaleString("en")}` : "never");
  return html("code", { class: `visits ${times > 0 ? "" : "missed"}`, title: carried }, tally, carried);
}

function causeItem(cause: Explanation): HTMLElement {
  const { role, text, step, lane, line, operands } = cause;
  const place = step !== undefined && button({ class: "link" }, () => run.goTo(step, lane), `line ${line}`);
  const asked = operands.map(({ name, value, handle }) => {
    const words = html("code", {}, handle === undefined ? value : `${name} = ${value}`);
    if (handle === undefined) return html("span", { class: "operand" }, words);
    const ask = (): void => {
      byId("history-story").focus({ preventScroll: true });
      void run.whyOperand(cause, handle);
    };
    return button({ class: "operand", title: "Why this value?" }, ask, words);
  });
  const told = html("p", {}, ...prose(text), place && " on ", place);
  return html("li", { "data-role": role }, glyphIcon(role), html("div", {}, told, ...asked));
}
