// Chooses what the page opens on: what its address names, else what the tab or the user last had, else an example.

import { options } from "../state.ts";
import { warn } from "../widgets/notices.ts";
import { clip, reason } from "../wording.ts";
import { allDrafts, draftIds, tabDocument } from "./drafts.ts";
import { FIRST_EXAMPLE } from "./examples.ts";
import { openFile } from "./files.ts";
import { decodeLink, isLink } from "./link.ts";
import { knownOptions, NewerFormat } from "./snapshot.ts";
import { openDraft, openSnapshot } from "./workspace.ts";

export async function openFirstDocument(): Promise<void> {
  addEventListener("hashchange", () => void openAddress());
  if (await openAddress()) return;
  const draft = tabDocument() ?? allDrafts().at(0);
  if (draft) return openDraft(draft);
  openSnapshot(FIRST_EXAMPLE);
  if (draftIds().length > 0) warn("storage", "A saved draft could not be read. It is left in the browser's storage.");
}

/** Resolves to whether the address named a document that is now open. */
async function openAddress(): Promise<boolean> {
  const fragment = location.hash.slice(1);
  const fields = new URLSearchParams(fragment);
  if (fields.has("open")) return openServedFile(fields);
  if (!isLink(fragment)) return false;
  try {
    openSnapshot(await decodeLink(fragment));
    return true;
  } catch (error) {
    const cause = error instanceof NewerFormat ? "is from a newer version of Throughline" : "is damaged or cut short";
    warn("link", `This link ${cause}, so it was not opened.`);
    return false;
  }
}

/** `throughline FILE --open` serves the file beside the page. */
async function openServedFile(fields: URLSearchParams): Promise<boolean> {
  const name = fields.get("open") || "module";
  try {
    const response = await fetch("./module", { cache: "no-store" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const file = await response.blob();
    options.value = knownOptions(fields.get("names"), fields.get("passes")?.split(","));
    await openFile(name, file);
    return true;
  } catch (error) {
    warn("link", `${clip(name, 80)} was not opened: ${reason(error)}.`);
    return false;
  }
}
