// Remembers what this tab shows, edited or not, for a reload.

import { anObject, aString } from "../settings.ts";
import { checked, type Stored, toJson } from "./format.ts";
import { newId, type Opened } from "./opened.ts";
import { attempt, database, fitsWebStorage, writeItem } from "./storage.ts";

export interface Remembered {
  stored: Stored;
  edited: boolean;
  /** The id of its draft. */
  id: string | undefined;
}

const KEY = "throughline.tab";
/** Nothing tells when a tab has closed for good, so only the newest few large documents are kept. */
const MOST_LARGE = 8;

/** The document whose sources this page last put into IndexedDB, and their key. */
let large: { document: Opened; key: string } | undefined;

export function remember(document: Opened, { stored, ...rest }: Remembered): void {
  // The old record goes first, so that a refusal cannot leave an older text to be restored.
  attempt(() => sessionStorage.removeItem(KEY));
  if (fitsWebStorage(stored) && writeItem(() => sessionStorage, KEY, toJson(stored, rest))) return;
  if (large?.document !== document) {
    const key = newId();
    // If this fails, `recall` says so.
    writeLarge(stored, key, large?.key).catch(() => {});
    large = { document, key };
  }
  const { name } = stored.sources[stored.shown];
  writeItem(() => sessionStorage, KEY, toJson({ ...stored, sources: [] }, { ...rest, name, key: large.key }));
}

async function writeLarge({ sources }: Stored, key: string, replaced: string | undefined): Promise<void> {
  const db = await database;
  await db.put("tabs", sources, key);
  if (replaced) await db.delete("tabs", replaced);
  for (const old of (await db.getAllKeys("tabs")).slice(0, -MOST_LARGE)) await db.delete("tabs", old);
}

/** What this tab showed before it was reloaded. Its content rejects if the browser has not kept it. */
export function recall(): { name: string; content: Promise<Remembered> } | undefined {
  const fields = attempt(() => anObject(JSON.parse(sessionStorage.getItem(KEY) ?? "")));
  return fields && { name: aString(fields.name) ?? "The tab's document", content: contentOf(fields) };
}

async function contentOf(fields: Record<string, unknown>): Promise<Remembered> {
  const key = aString(fields.key);
  const sources = key ? await (await database).get("tabs", key) : fields.sources;
  if (key && !sources) throw new Error("the browser's storage has not kept it");
  return { stored: checked({ ...fields, sources }), edited: fields.edited === true, id: aString(fields.id) };
}
