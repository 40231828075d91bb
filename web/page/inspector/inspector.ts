// The inspector's tabs: the route, its slices, the problems and, once asked for, an id's references.

import { computed, effect } from "@preact/signals-core";
import { byId, onClick } from "../dom.ts";
import { diagnostics, references, type Tab, tab } from "../state.ts";
import { setUpCrossings } from "./crossings.ts";
import { hasHistory, setUpHistory } from "./history.ts";
import { setUpOffer } from "./offer.ts";
import { setUpProblems } from "./problems.ts";
import { setUpReferences } from "./references.ts";
import { setUpRoute } from "./route.ts";
import { hasSlices, setUpSlice } from "./slice.ts";

export function setUpInspector(): void {
  const offered = computed<Record<Tab, boolean>>(() => ({
    route: true,
    depends: hasSlices.value,
    affects: hasSlices.value,
    history: hasHistory.value,
    problems: diagnostics.value.length > 0,
    references: references.value !== undefined,
  }));
  const shown = computed(() => (offered.value[tab.value] ? tab.value : "route"));

  for (const name of Object.keys(offered.peek()) as Tab[]) {
    onClick(`${name}-tab`, () => (tab.value = name));
    effect(() => {
      byId(`${name}-tab`).hidden = !offered.value[name];
      byId(`${name}-tab`).ariaPressed = String(shown.value === name);
      byId(panelOf(name)).hidden = panelOf(shown.value) !== panelOf(name);
    });
  }

  setUpRoute();
  setUpSlice();
  setUpHistory();
  setUpCrossings();
  setUpOffer();
  setUpProblems();
  setUpReferences();
}

/** A slice is told where the route is. */
function panelOf(name: Tab): string {
  return name === "depends" || name === "affects" ? "route-panel" : `${name}-panel`;
}
