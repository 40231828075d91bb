// Tells the selected route in words, one step to a line, and what there is to say about the current line.

import { effect } from "@preact/signals-core";
import type { Role, Route, SourceLine, Step } from "../../package/engine.ts";
import { extractButton } from "../documents/extract.ts";
import { button, byId, type Child, fill, html, onClick } from "../dom.ts";
import { goToStep, goToValue, stepBy, visit } from "../navigation.ts";
import { panes } from "../panes/panes.ts";
import { glyphIcon } from "../roles.ts";
import { visits } from "../run/shown.ts";
import { deselect } from "../selection.ts";
import { currentStep, overview, remarks, route, slice, steps, tab } from "../state.ts";
import { Rows } from "../widgets/rows.ts";
import { clip, count, prose } from "../wording.ts";
import { assemblyCells } from "./cells.ts";
import { visitsCell } from "./history.ts";

/** What a row calls the route that its step has of its own. An initializer's is that of its variable. */
const ONWARD: Partial<Record<Role, string>> = { load: "Its stores", store: "Its loads", use: "Its loads" };
/** What the steps of a slice are called. */
const PORTS: Partial<Record<Role, string>> = { origin: "input", store: "output" };

export function setUpRoute(): void {
  const rows = new Rows<Step>(byId("steps"), {
    render(step) {
      const { role, text, place, route: own } = step;
      const port = slice.peek() && PORTS[role];
      return [
        html("span", { class: "role", "data-role": role }, glyphIcon(role), port ?? role),
        html("span", { class: "text", title: text }, ...prose(text)),
        own && html("span", { class: "choose", title: "Enter" }, port ? "Route" : (ONWARD[role] ?? "Variable")),
        visitsCell(step),
        ...assemblyCells(place.assembly.line),
      ];
    },
    move: (_step, index) => goToStep(index),
    choose({ place, route: own }) {
      if (own) {
        tab.value = "route";
        return void goToValue(own);
      }
      visit(place);
      panes.assembly.focus();
    },
  });
  let listed: Step[] | undefined;
  effect(() => {
    const [index, total] = [currentStep.value, steps.value.length];
    const isNew = listed !== steps.value;
    if (isNew) rows.show((listed = steps.value), index);
    // A value that has just been selected is told from its origins, however far down its definition is.
    if (!isNew || listed?.[index]?.role !== "definition") rows.activate(index);
    byId("stepper").hidden = total === 0;
    byId("step-count").textContent =
      index < 0 ? count(total, "step") : `${(index + 1).toLocaleString("en")} of ${total.toLocaleString("en")}`;
  });
  visits.subscribe(() => rows.refresh());
  onClick("previous-step", () => stepBy(-1));
  onClick("next-step", () => stepBy(1));
  onClick("deselect", clearSelection);

  effect(() => fill(byId("summary"), ...(route.value ? summary(slice.value ?? route.value, extractable()) : [])));
  effect(() => {
    const { added, target, source } = remarks.value;
    fill(
      byId("remarks"),
      added && remark("Added", ...prose(added)),
      target &&
        remark(
          "Branch",
          button({ class: "link" }, () => visit(target.place), ...prose(target.text)),
        ),
      source && sourceRemark(source),
    );
  });
}

/** The steps and their buttons go with the route, so they hand the focus to what takes their place. */
export function clearSelection(): void {
  const hadFocus = document.querySelector(":is(#steps, #stepper):focus-within");
  deselect();
  if (hadFocus) (byId("crossings").checkVisibility() ? byId("crossings") : panes.assembly).focus();
}

/** The name of the function or the backward slice that is shown, if the module can be written. */
function extractable(): string | undefined {
  const id = overview.value?.ok ? route.value?.id : undefined;
  if (overview.value?.outline.functions.some((summary) => summary.id === id)) return id;
  return id && tab.value === "depends" && slice.value ? id + slice.value.component : undefined;
}

type Told = Pick<Route, "title" | "typeName" | "variable" | "summary">;

function summary({ title, typeName, variable, summary }: Told, extractable: string | undefined): Child[] {
  const heading = html(
    "h2",
    {},
    html("code", { class: "value" }, clip(title, 80)),
    typeName && html("code", { class: "type", title: typeName }, typeName),
  );
  return [
    heading,
    html("p", {}, ...prose(summary), " ", extractable && extractButton(extractable)),
    variable && remark("Variable", html("code", {}, variable)),
  ];
}

function remark(label: string, ...content: Child[]): HTMLElement {
  return html("p", { class: "remark" }, html("span", { class: "label" }, label), html("span", {}, ...content));
}

function sourceRemark({ file, line, text }: SourceLine): HTMLElement {
  const code = text !== undefined && html("code", { class: "source" }, clip(text.trim(), 300));
  return remark("Source", `${clip(file, 200)}:${line}`, code);
}
