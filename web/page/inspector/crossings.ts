// With nothing selected, lists the values that cross exits. It also offers to follow variables where that would help.

import { effect } from "@preact/signals-core";
import type { Crossing } from "../analysis/overview.ts";
import { byId, fill, html, onClick } from "../dom.ts";
import { goToValue } from "../navigation.ts";
import { glyphIcon } from "../roles.ts";
import { followsVariables, followVariables, overview, route } from "../state.ts";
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
    // The list makes way for the steps, which take over its focus.
    choose: ({ id }) => void goToValue(id).then(() => byId("steps").focus()),
  });

  effect(() => {
    const crossings = overview.value?.crossings ?? [];
    rows.show(route.value ? [] : crossings);
    byId("welcome").hidden = route.value !== undefined || overview.value === undefined;
    const title = `${count(crossings.length, "value")} ${crossings.length === 1 ? "has" : "have"} a route`;
    fill(
      byId("welcome"),
      html("h2", {}, crossings.length > 0 ? title : "No value crosses an exit"),
      html("p", {}, overview.value?.outline.promotable ? LOAD_HINT : "Select any value to see where it goes."),
    );
  });

  onClick("accept-offer", () => followVariables(true));
  effect(() => {
    const variables = followsVariables.value ? 0 : (overview.value?.outline.promotable ?? 0);
    byId("offer").hidden = variables === 0;
    // Beside a few traces of its own, a module's one or two variables are not what the user came for.
    byId("offer").classList.toggle("minor", route.value !== undefined && variables <= overview.value!.crossings.length);
    byId("accept-offer").textContent = `Follow ${count(variables, "variable")}`;
  });
}

function nameCell({ id, sourceName }: Crossing): HTMLElement {
  const source = sourceName !== id.slice(1) && sourceName && html("span", { class: "source-name" }, sourceName);
  return html("code", { class: "id", title: id }, glyphIcon("definition"), clip(id, 80), source);
}

function describe({ exits, controls, variable }: Crossing): string {
  const passage = exits > 0 ? `${count(exits, "exit")} to ${controls.join(", ")}` : "crosses no exit";
  return variable ? `${count(variable.stores, "store")}, ${count(variable.loads, "load")}; ${passage}` : passage;
}
