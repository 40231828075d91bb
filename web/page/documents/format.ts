// What links and drafts hold. docs/playground.md describes the format, and every version stays readable.

import { fromBase64, toBase64 } from "@exodus/bytes/base64.js";
import { aCount, anObject, aString, type Settings } from "../settings.ts";
import { inputOf, type Snapshot, type Source } from "./snapshot.ts";

export const VERSION = 2;

/** An unedited binary has no text, and a text that came from no binary has no binary. */
export interface StoredSource {
  name: string;
  text?: string | undefined;
  binary?: Uint8Array | undefined;
}

export interface Stored {
  version: typeof VERSION;
  sources: StoredSource[];
  shown: number;
  settings: Settings;
}

/** Thrown for a format that a later version of the page wrote. */
export class NewerFormat extends Error {}

export function storedOf({ sources, shown, settings }: Snapshot): Stored {
  return { version: VERSION, sources: sources.map(storedSource), shown, settings };
}

function storedSource(source: Source): StoredSource {
  const input = inputOf(source);
  return { name: source.name, text: typeof input === "string" ? input : undefined, binary: source.original?.binary };
}

/** `rest` goes beside the document's own fields. */
export function toJson(stored: Stored, rest: object = {}): string {
  const sources = stored.sources.map(({ binary, ...source }) => ({ ...source, binary: binary && toBase64(binary) }));
  return JSON.stringify({ ...stored, sources, ...rest });
}

/** Throws unless the text is a document. `rest` has all its fields, unchecked. */
export function fromJson(json: string): { stored: Stored; rest: Record<string, unknown> } {
  const rest = anObject(JSON.parse(json)) ?? {};
  return { stored: checked(rest), rest };
}

/** Throws unless the fields are those of a document of some version, and gives it in the latest. */
export function checked(fields: Record<string, unknown>): Stored {
  const { version, sources, shown, settings } = fields;
  if (version === 1) {
    const { name, text, names, passes, selection } = fields;
    return checked({ version: 2, sources: [{ name, text }], settings: { names, passes, selection } });
  }
  if (typeof version === "number" && version > VERSION) throw new NewerFormat();
  if (version !== VERSION || !Array.isArray(sources) || sources.length === 0) throw new Error("not a document");
  return {
    version,
    sources: sources.map(checkedSource),
    shown: Math.min(aCount(shown) ?? 0, sources.length - 1),
    settings: anObject(settings) ?? {},
  };
}

function checkedSource(source: unknown): StoredSource {
  const fields = anObject(source) ?? {};
  const [name, text] = [aString(fields.name), aString(fields.text)];
  const bytes = typeof fields.binary === "string" ? fromBase64(fields.binary) : fields.binary;
  const binary = bytes instanceof Uint8Array ? bytes : undefined;
  if (name === undefined || (text ?? binary) === undefined) throw new Error("not a module");
  return { name, text, binary };
}
