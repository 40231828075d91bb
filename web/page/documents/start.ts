// Chooses what the page opens on: what its address names, else what the tab or the user last had, else an example.

import { dismiss, warn } from "../widgets/notices.ts";
import { fileName, reason } from "../wording.ts";
import { setAddress } from "./address.ts";
import { openSaved } from "./autosave.ts";
import { openDraft } from "./drafts-menu.ts";
import { hasUnreadableDraft, listDrafts } from "./drafts.ts";
import { openExample } from "./examples.ts";
import { NewerFormat } from "./format.ts";
import { decodeLink, isLink } from "./link.ts";
import { type Snapshot, snapshotOfAll, type Source } from "./snapshot.ts";
import { restored, sourceOfFile } from "./sources.ts";
import { recall } from "./tab.ts";
import { openDocument, openSnapshot } from "./workspace.ts";

export async function openFirstDocument(): Promise<void> {
  addEventListener("hashchange", () => void openAddress());
  void listDrafts();
  await openAddress(openLast);
}

/** Opens what the address names. If it names nothing that can be opened, `otherwise` runs before the user is told. */
async function openAddress(otherwise?: () => Promise<void>): Promise<void> {
  const fragment = location.hash.slice(1);
  const fields = new URLSearchParams(fragment);
  dismiss("link");
  if (!fields.has("open") && !isLink(fragment)) return otherwise?.();
  try {
    openSnapshot(await (isLink(fragment) ? linked(fragment) : served(fields)));
    setAddress(fragment);
  } catch (error) {
    await otherwise?.();
    setAddress(fragment);
    warn("link", reason(error));
  }
}

async function openLast(): Promise<void> {
  const last = recall();
  if (last && (await openSaved(last.name, last.content))) return;
  const draft = (await listDrafts()).at(0);
  // The user may have typed or pasted meanwhile.
  if (openDocument.peek().id || (draft && (await openDraft(draft)))) return;
  openExample();
  if (hasUnreadableDraft()) warn("storage", "A saved draft could not be read. It is left in the browser's storage.");
}

async function linked(fragment: string): Promise<Snapshot> {
  try {
    return await restored(await decodeLink(fragment));
  } catch (error) {
    const cause = error instanceof NewerFormat ? "is from a newer version of Throughline" : "is damaged or cut short";
    throw new Error(`This link ${cause}, so it was not opened.`, { cause: error });
  }
}

/** `throughline FILE --open` serves its files beside the page. A reload reads them again, and keeps the settings. */
async function served(fields: URLSearchParams): Promise<Snapshot> {
  const sources = await Promise.all(fields.getAll("open").map((name, index) => fetched(name || "module", index)));
  const last = isReloaded() ? await recall()?.content.catch(() => undefined) : undefined;
  const typed = {
    passes: fields.get("passes")?.split(","),
    module: Number(fields.get("module")) || undefined,
    sourceLines: fields.get("sourceLines") === "true",
    uniformity: fields.get("uniformity") === "true",
  };
  const given = { ...Object.fromEntries(fields), open: undefined, ...typed };
  return snapshotOfAll(sources, last ? { ...last.stored.settings, tab: undefined } : given);
}

async function fetched(name: string, index: number): Promise<Source> {
  try {
    const response = await fetch(index === 0 ? "./module" : `./module-${index + 1}`, { cache: "no-store" });
    if (!response.ok) throw new Error(await refusal(response));
    return await sourceOfFile(name, await response.blob());
  } catch (error) {
    throw new Error(`${fileName(name)} was not opened: ${reason(error)}.`, { cause: error });
  }
}

/** The command says why in plain text. Any other server has a page of its own. */
async function refusal(response: Response): Promise<string> {
  const isPlain = response.headers.get("Content-Type")?.startsWith("text/plain");
  return (isPlain && fileName(await response.text(), 200)) || `the server answered ${response.status}`;
}

function isReloaded(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "reload" && !openDocument.peek().id;
}
