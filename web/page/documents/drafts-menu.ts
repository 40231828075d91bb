// The menu of earlier drafts. Its button appears once there is one.

import { computed, effect } from "@preact/signals-core";
import { button, byId, fill, html, icon } from "../dom.ts";
import { menuItem } from "../widgets/menu.ts";
import { tell } from "../widgets/notices.ts";
import { count, fileName } from "../wording.ts";
import { openDraftId, openSaved } from "./autosave.ts";
import { readDraft, removeDraft, summaries } from "./drafts.ts";
import type { Summary } from "./storage.ts";

/** Older ones come into view as newer ones are deleted. */
const MOST_LISTED = 50;

const menu = byId("drafts-menu");

export function setUpDraftsMenu(): void {
  const earlier = computed(() => summaries.value.filter(({ id }) => id !== openDraftId.value));
  effect(() => {
    byId("drafts").hidden = earlier.value.length === 0;
    fill(menu, ...earlier.value.slice(0, MOST_LISTED).map(entry));
  });
}

export function openDraft({ id, name }: Summary): Promise<boolean> {
  return openSaved(
    name,
    readDraft(id).then((stored) => ({ stored, edited: true, id })),
  );
}

function entry(draft: Summary): HTMLElement {
  const name = fileName(draft.name, 60);
  const time = new Date(draft.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const size = draft.lines === undefined ? "binary" : count(draft.lines, "line");
  return html(
    "div",
    { class: "draft" },
    menuItem(menu, name, `${time} · ${size}`, () => openDraft(draft)),
    button(
      { class: "square", "aria-label": `Delete the draft of ${name}`, title: "Delete" },
      () => void remove(draft),
      icon("close"),
    ),
  );
}

async function remove({ id, name }: Summary): Promise<void> {
  menu.hidePopover();
  const stored = await readDraft(id).catch(() => undefined);
  await removeDraft(id);
  const restore = stored && {
    label: "Restore it",
    run: () => openSaved(name, Promise.resolve({ stored, edited: true, id: undefined })),
  };
  tell("open", `The draft of ${fileName(name, 60)} is deleted.`, restore);
}
