// What links and drafts hold. docs/playground.md describes the format, and every version stays readable.

import type { Options } from "../analysis/overview.ts";

export interface Snapshot extends Options {
  name: string;
  text: string;
  /** The selected value's id. */
  selection?: string;
}

const VERSION = 1;

/** Thrown for a format that a later version of the page wrote. */
export class NewerFormat extends Error {}

export function serialize(snapshot: Snapshot): string {
  return JSON.stringify({ version: VERSION, ...snapshot });
}

/** Throws unless the text is a snapshot. `rest` has its other fields, unchecked. */
export function deserialize(json: string): { snapshot: Snapshot; rest: Record<string, unknown> } {
  const { version, name, text, names, passes, selection, ...rest } = JSON.parse(json) as Record<string, unknown>;
  if (typeof version === "number" && version > VERSION) throw new NewerFormat();
  if (version !== VERSION || typeof name !== "string" || typeof text !== "string") throw new Error("not a snapshot");
  const snapshot = { name, text, ...knownOptions(names, passes) };
  return { snapshot: typeof selection === "string" ? { ...snapshot, selection } : snapshot, rest };
}

/** The defaults stand in for anything unknown, since an option is not worth refusing a text for. */
export function knownOptions(names: unknown, passes: unknown): Options {
  return {
    names: names === "tint" ? "tint" : "source",
    passes: Array.isArray(passes) && passes.includes("promote-vars") ? ["promote-vars"] : [],
  };
}
