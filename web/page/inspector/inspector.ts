// The inspector's tabs: the route, the problems and, once asked for, an id's references.

import { computed, effect } from "@preact/signals-core";
import { byId, onClick } from "../dom.ts";
import { diagnostics, references, type Tab, tab } from "../state.ts";
import { setUpCrossings } from "./crossings.ts";
import { hasHistory, setUpHistory } from "./history.ts";
import { setUpOffer } from "./offer.ts";
import { setUpProblems } from "./problems.ts";
import { setUpReferences } from "./references.ts";
import { setUpRoute } from "./route.ts";

export function setUpInspector(): void {
  const offered = computed<Record<Tab, boolean>>(() => ({
    route: true,
    history: hasHistory.value,
    problems: diagnostics.value.length > 0,
    references: references.value !== undefined,
  }));
  const shown = computed(() => (offered.value[tab.value] ? tab.value : "route"));

  for (const name of ["route", "history", "problems", "references"] as const) {
    onClick(`${name}-tab`, () => (tab.value = name));
    effect(() => {
      byId(`${name}-tab`).hidden = !offered.value[name];
      byId(`${name}-tab`).ariaPressed = String(shown.value === name);
      byId(`${name}-panel`).hidden = shown.value !== name;
    });
  }

  setUpRoute();
  setUpHistory();
  setUpCrossings();
  setUpOffer();
  setUpProblems();
  setUpReferences();
}
