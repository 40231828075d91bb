// Offers the pass that would show more routes: to follow variables, and then to inline the calls that hide some.

import { computed, effect } from "@preact/signals-core";
import { byId, onClick } from "../dom.ts";
import { followsVariables, followVariables, overview, passes, route } from "../state.ts";
import { count } from "../wording.ts";

interface Offer {
  variables: number;
  action: string;
  reason: string;
  accept: () => void;
}

const offer = computed<Offer | undefined>(() => {
  const { promotable = 0, behindCalls = 0 } = overview.value?.outline ?? {};
  if (promotable > 0 && !followsVariables.value) {
    const reason = "to see their values travel through the exits";
    const accept = (): void => followVariables(true);
    return { variables: promotable, action: `Follow ${count(promotable, "variable")}`, reason, accept };
  }
  if (behindCalls === 0 || passes.value.includes("inline")) return undefined;
  const reason = `that keep ${count(behindCalls, "variable")} from being followed`;
  return { variables: behindCalls, action: "Inline calls", reason, accept: inlineAndFollow };
});

export function setUpOffer(): void {
  const button = byId("accept-offer");
  onClick("accept-offer", () => offer.value?.accept());
  effect(() => {
    byId("offer").hidden = offer.value === undefined;
    if (!offer.value) return;
    const { variables, action, reason } = offer.value;
    // Beside a few traces of its own, a module's one or two variables are not what the user came for.
    byId("offer").classList.toggle("minor", route.value !== undefined && variables <= overview.value!.crossings.length);
    button.textContent = action;
    button.nextElementSibling!.textContent = reason;
  });
}

function inlineAndFollow(): void {
  passes.value = ["inline", ...passes.value, ...(followsVariables.value ? [] : (["promote-vars"] as const))];
}
