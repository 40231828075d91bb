// A document as one plain object: its modules, and the settings that say how they are read and shown.

import type { Settings } from "../settings.ts";

/** One file, or one pasted text. */
export interface Source {
  name: string;
  text: string;
  /** The binary that the text came from. It outlives edits, since it alone says which number each name stands for. */
  original?: Original | undefined;
}

export interface Original {
  binary: Uint8Array;
  /** The text before any edit, where it is known. */
  disassembly?: string;
}

export interface Snapshot {
  /** At least one. */
  sources: Source[];
  /** The index of the source that the assembly pane holds. */
  shown: number;
  settings: Settings;
}

export const UNTITLED = "untitled.spvasm";

export function snapshotOf(source: Source, settings: Settings): Snapshot {
  return { sources: [source], shown: 0, settings };
}

/** Several sources open as a comparison. */
export function snapshotOfAll(sources: Source[], settings: Settings): Snapshot {
  return { sources, shown: 0, settings: sources.length > 1 ? { compare: true, ...settings } : settings };
}

export function shownSource({ sources, shown }: Omit<Snapshot, "settings">): Source {
  return sources[shown];
}

/** What is read. An unedited binary stands for itself, since a text cannot hold its header's faults or its numbers. */
export function inputOf({ text, original }: Source): string | Uint8Array {
  return original?.disassembly === text ? original.binary : text;
}
