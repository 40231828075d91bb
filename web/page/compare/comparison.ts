// Sets up the comparison, which lies over the ordinary panes and their inspector while it is shown.

import { computed, effect, untracked } from "@preact/signals-core";
import { byId, onClick } from "../dom.ts";
import { setUpDivider } from "../widgets/divider.ts";
import { setUpBoth } from "./both.ts";
import { setUpCompareWith } from "./compare-with.ts";
import { followed, setUpFollowing } from "./followed.ts";
import { setUpHistory } from "./history.ts";
import { stepFinding, stepStage } from "./moves.ts";
import { Panes } from "./panes.ts";
import { setUpReport } from "./report.ts";
import { comparedAs, isLayingOut, setUpLayout, tab, TABS } from "./shown.ts";
import { isComparing, setUpStages } from "./stages.ts";
import { setUpStrip } from "./strip.ts";

/** In a comparison these take the place of the keys that are about one module. */
export const COMPARISON_KEYS: Record<string, () => unknown> = {
  "Alt+ArrowDown": () => stepFinding(1),
  "Alt+ArrowUp": () => stepFinding(-1),
  "Alt+P": () => (comparedAs.value = comparedAs.value === "ir" ? "assembly" : "ir"),
};

export const STAGE_KEYS: Record<string, () => unknown> = {
  "Alt+PageDown": () => stepStage(1),
  "Alt+PageUp": () => stepStage(-1),
};

export function setUpComparison(): void {
  setUpStages();
  setUpStrip();
  setUpCompareWith();
  setUpBoth();
  setUpLayout();
  setUpFollowing();
  let isBuilt = false;
  effect(() => {
    if (isComparing.value && !isBuilt) untracked(build);
    isBuilt ||= isComparing.value;
    // What has the focus is about to be hidden.
    if (isBuilt && byId("comparison").contains(document.activeElement)) byId("toggle-comparison").focus();
    document.body.classList.toggle("is-comparing", isComparing.value);
    if (isBuilt) byId("comparison").hidden = !isComparing.value;
  });
}

/** Most visits compare nothing, so the elements wait in a template. */
function build(): void {
  const template = byId<HTMLTemplateElement>("comparison-template");
  template.replaceWith(template.content);
  byId("comparison").querySelectorAll<HTMLElement>(".divider").forEach(setUpDivider);
  new Panes();
  setUpReport();
  setUpHistory();
  setUpTabs();
  effect(() => {
    byId("comparison").ariaBusy = String(isLayingOut.value);
    byId("comparison-progress").hidden = !isLayingOut.value;
  });
}

function setUpTabs(): void {
  const shown = computed(() => (followed.value ? tab.value : "changes"));
  for (const name of TABS) {
    onClick(`${name}-tab`, () => (tab.value = name));
    effect(() => {
      byId(`${name}-tab`).ariaPressed = String(shown.value === name);
      byId(`${name}-panel`).hidden = shown.value !== name;
    });
  }
  effect(() => void (byId("followed-tab").hidden = byId("unfollow").hidden = !followed.value));
}
