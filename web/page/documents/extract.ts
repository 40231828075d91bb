// Opens a function or a slice, with what it needs, as a document of its own.

import { button } from "../dom.ts";
import { lastingSettings } from "../settings.ts";
import { stemOf, written } from "./downloads.ts";
import { shownSource, snapshotOf } from "./snapshot.ts";
import { openDocument, openLater, openSnapshot } from "./workspace.ts";

/** `id` names a function, or the value whose slice is kept. */
export function extractButton(id: string): HTMLElement {
  const title = "Open it with only what it needs, as a valid module of its own";
  return button({ class: "link", title }, () => void extract(id), "Extract");
}

async function extract(id: string): Promise<void> {
  const name = `${stemOf(shownSource(openDocument.peek()).name)}.${id.replace(/^%/, "").slice(0, 60)}.spvasm`;
  await openLater(name, written(true, id), (emitted) => {
    // The passes have done their work on it.
    if (emitted) openSnapshot(snapshotOf({ name, text: emitted.written }, { ...lastingSettings(), passes: [] }), true);
  });
}
