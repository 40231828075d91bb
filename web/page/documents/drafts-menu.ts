// The menu of earlier drafts. Its button appears once there is one.

import { effect } from "@preact/signals-core";
import { button, byId, fill, html, icon } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { menuItem } from "../widgets/menu.ts";
import { tell } from "../widgets/notices.ts";
import { clip, count } from "../wording.ts";
import { allDrafts, type Draft, draftChanges, draftIds, removeDraft, draftIdOf } from "./drafts.ts";
import { identity } from "./identity.ts";
import { openDraft } from "./workspace.ts";

/** Older ones come into view as newer ones are deleted. */
const MOST_LISTED = 50;

const menu = byId("drafts-menu");

export function setUpDraftsMenu(): void {
  effect(() => {
    void draftChanges.value;
    byId("drafts").hidden = !draftIds().some(isEarlier);
  });
  menu.addEventListener("beforetoggle", list);
}

function isEarlier(id: string): boolean {
  return id !== draftIdOf(panes.assembly.state.field(identity).id);
}

function list(): void {
  const drafts = allDrafts().filter(({ id }) => isEarlier(id));
  fill(menu, ...drafts.slice(0, MOST_LISTED).map(entry), drafts.length === 0 && html("p", {}, "No draft can be read."));
}

function entry(draft: Draft): HTMLElement {
  const name = clip(draft.name, 60);
  const time = new Date(draft.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const remove = (): void => {
    menu.hidePopover();
    removeDraft(draft.id);
    tell("open", `The draft of ${name} is deleted.`, { label: "Restore it", run: () => openDraft(draft) });
  };
  return html(
    "div",
    { class: "draft" },
    menuItem(menu, name, `${time} · ${count(draft.text.split("\n").length, "line")}`, () => openDraft(draft)),
    button({ class: "square", "aria-label": `Delete the draft of ${name}`, title: "Delete" }, remove, icon("close")),
  );
}
