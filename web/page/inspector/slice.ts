// Asks for the slice that the inspector's tab names, and offers the value's components.

import { batch, computed, effect } from "@preact/signals-core";
import { ask } from "../analysis/client.ts";
import { button, byId, fill } from "../dom.ts";
import { isCause } from "../selection.ts";
import { component, currentStep, route, showsSlice, slice, tab } from "../state.ts";
import { clip } from "../wording.ts";

export const hasSlices = computed(() => route.value !== undefined && !isCause(route.value));

export function setUpSlice(): void {
  effect(() => {
    // Each analysis brings a new route, so an edit asks again.
    const id = hasSlices.value && showsSlice.value ? route.value?.id : undefined;
    if (id === undefined) return show(undefined);
    const [part, direction] = [component.value, tab.value === "depends" ? "backward" : "forward"] as const;
    let isWanted = true;
    void ask((engine) => engine.slice(id, part, direction)).then((found) => isWanted && show(found));
    return () => (isWanted = false);
  });

  effect(() => {
    const { components = [], component: chosen } = slice.value ?? {};
    const hadFocus = byId("components").matches(":focus-within");
    const choice = (name: string): HTMLElement =>
      button({ "aria-pressed": String(name === chosen) }, () => (component.value = name), clip(name || "all", 40));
    fill(byId("components"), ...components.map(choice));
    byId("route-panel").classList.toggle("sliced", slice.value !== undefined);
    byId("components").hidden = components.length < 2;
    if (hadFocus) byId("components").querySelector<HTMLElement>('[aria-pressed="true"]')?.focus();
  });
}

function show(found: typeof slice.value): void {
  if (found === slice.peek()) return;
  batch(() => {
    slice.value = found;
    currentStep.value = -1;
  });
}
