// Lists every mention of an id in the assembly.

import { batch, effect } from "@preact/signals-core";
import type { Range } from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import { byId, html } from "../dom.ts";
import { referencesAtCursor, visit } from "../navigation.ts";
import { panes } from "../panes/panes.ts";
import { glyphIcon } from "../roles.ts";
import { overview, references, tab } from "../state.ts";
import { Rows } from "../widgets/rows.ts";
import { clip } from "../wording.ts";
import { assemblyCells } from "./cells.ts";

export function setUpReferences(): void {
  const rows = new Rows<Range>(byId("references"), {
    render(range) {
      const role = range === references.peek()?.definition ? "definition" : "use";
      return [html("span", { class: "role", "data-role": role }, glyphIcon(role), role), ...assemblyCells(range.line)];
    },
    move: (range) => visit({ assembly: range }),
    choose(range) {
      visit({ assembly: range });
      panes.assembly.focus();
    },
  });
  effect(() => {
    const found = references.value;
    byId("references-id").textContent = clip(found?.id ?? "", 30);
    rows.show(found ? [found.definition ?? [], found.uses].flat() : []);
  });
  overview.subscribe(() => void refresh());
}

/** Keeps the list true of an edited text. An id that is gone for now has no mentions. */
async function refresh(): Promise<void> {
  const id = references.peek()?.id;
  if (id === undefined) return;
  const found = await ask(async (engine) => (await engine.references(id)) ?? { id, definition: undefined, uses: [] });
  if (found && references.peek()?.id === id) references.value = found;
}

/** Lists the references of the id at the cursor. */
export async function findReferences(): Promise<void> {
  const found = await referencesAtCursor();
  if (!found) return;
  batch(() => {
    references.value = found;
    tab.value = "references";
  });
  byId("references").focus();
}
