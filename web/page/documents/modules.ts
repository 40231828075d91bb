// Chooses one of several modules in a text. The chooser appears only when there are several.

import { effect } from "@preact/signals-core";
import { byId, fill, html } from "../dom.ts";
import { chosenModule, modules } from "../state.ts";
import { clip } from "../wording.ts";

export function setUpModules(): void {
  const choice = byId<HTMLSelectElement>("module");
  choice.addEventListener("change", () => (chosenModule.value = choice.selectedIndex + 1));
  effect(() => {
    const all = modules.value;
    choice.hidden = all.length === 0;
    fill(
      choice,
      ...all.map(({ name }, index) => html("option", {}, `${index + 1} of ${all.length}: ${clip(name, 60)}`)),
    );
    choice.selectedIndex = all.findIndex(({ chosen }) => chosen);
  });
}
