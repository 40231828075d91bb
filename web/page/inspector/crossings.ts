// With nothing selected, lists the values that cross exits.

import { computed, effect, signal } from "@preact/signals-core";
import type { Crossing, Overview } from "../analysis/overview.ts";
import { byId, fill, html } from "../dom.ts";
import { goToValue } from "../navigation.ts";
import { glyphIcon } from "../roles.ts";
import { overview, route } from "../state.ts";
import { Rows } from "../widgets/rows.ts";
import { clip, count, prose } from "../wording.ts";
import { assemblyCells } from "./cells.ts";

const LOAD_HINT = "Select a load to see the stores that reach it, or any value to see where it goes.";

export function setUpCrossings(): void {
  const rows = new Rows<Crossing>(byId("crossings"), {
    render: (crossing) => [
      nameCell(crossing),
      html("span", { class: "text" }, ...prose(describe(crossing))),
      ...assemblyCells(crossing.line),
    ],
    choose,
  });

  const filter = byId<HTMLInputElement>("value-filter");
  const wanted = signal("");
  const all = computed(() => overview.value?.crossings ?? []);
  const listed = computed(() => all.value.filter((crossing) => matches(crossing, wanted.value)));
  filter.addEventListener("input", () => (wanted.value = filter.value.trim().toLowerCase()));
  filter.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && listed.value.length > 0) choose(listed.value[0]);
    if (key === "ArrowDown") byId("crossings").focus();
  });

  effect(() => {
    rows.show(route.value ? [] : listed.value);
    byId("welcome").hidden = route.value !== undefined || overview.value === undefined;
    filter.hidden = byId("welcome").hidden || (all.value.length < 2 && wanted.value === "");
    const [title, hint] = overview.value ? welcome(overview.value, listed.value.length) : [];
    fill(byId("welcome"), html("h2", {}, title), html("p", {}, hint));
  });
}

/** The list makes way for the steps, which take over its focus. */
function choose({ id }: Crossing): void {
  void goToValue(id).then(() => byId("steps").focus());
}

function matches({ id, sourceName, controls }: Crossing, wanted: string): boolean {
  return wanted === "" || [id, sourceName, ...controls].some((name) => name?.toLowerCase().includes(wanted));
}

/** A heading and a hint. */
function welcome({ ok, ir, crossings, diagnostics, outline }: Overview, listed: number): [string, string] {
  if (!ir && !ok) return ["There is no IR", "Routes come back once the problems are mended."];
  if (!ir) return ["There is no IR", "The module has no functions or variables."];
  const hint = outline.promotable ? LOAD_HINT : "Select any value to see where it goes.";
  if (diagnostics.some(({ code }) => code === "traces-too-large")) return ["There are too many routes to list", hint];
  if (crossings.length === 0) return [`No value crosses an exit${ok ? "" : " in what could be read"}`, hint];
  const total = count(crossings.length, "value");
  if (listed < crossings.length) return [`Showing ${listed.toLocaleString("en")} of ${total}`, hint];
  return [`${total} ${crossings.length === 1 ? "has" : "have"} a route`, hint];
}

function nameCell({ id, sourceName }: Crossing): HTMLElement {
  const source = sourceName !== id.slice(1) && sourceName && html("span", { class: "source-name" }, sourceName);
  return html("code", { class: "id", title: id }, glyphIcon("definition"), clip(id, 80), source);
}

function describe({ exits, controls, variable }: Crossing): string {
  const passage = exits > 0 ? `${count(exits, "exit")} to ${controls.join(", ")}` : "crosses no exit";
  return variable ? `${count(variable.stores, "store")}, ${count(variable.loads, "load")}; ${passage}` : passage;
}
