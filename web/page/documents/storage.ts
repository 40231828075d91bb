// The browser's storage. IndexedDB has the room; Web Storage is small, but can still be written as the page closes.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Stored, StoredSource } from "./format.ts";

/** What the menu says of a draft, apart from its content so that listing reads no text. */
export interface Summary {
  id: string;
  name: string;
  /** Absent for an unedited binary. */
  lines: number | undefined;
  /** Milliseconds since 1970. */
  savedAt: number;
}

interface Schema extends DBSchema {
  summaries: { key: string; value: Summary };
  drafts: { key: string; value: Stored };
  /** The sources of open documents that are too large for `sessionStorage`. */
  tabs: { key: string; value: StoredSource[] };
}

/** Rejects if the storage is blocked. */
export const database = connect();
database.catch(() => {});

async function connect(): Promise<IDBPDatabase<Schema>> {
  const connection = await openDB<Schema>("throughline", 1, {
    upgrade(created) {
      for (const store of ["summaries", "drafts", "tabs"] as const) created.createObjectStore(store);
    },
    // A later release in another tab must not wait for this one.
    blocking: () => connection.close(),
  });
  return connection;
}

/** Blocked storage throws at any touch, and full storage at a write. */
export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Browsers give Web Storage about 5 million characters, so a larger document is not worth turning into JSON. */
export function fitsWebStorage({ sources }: Stored): boolean {
  return sources.reduce((sum, { text, binary }) => sum + (text?.length ?? 0) + (binary?.length ?? 0), 0) < 5e6;
}

/** Returns whether it was written. */
export function writeItem(storage: () => Storage, key: string, json: string): boolean {
  return attempt(() => (storage().setItem(key, json), true)) ?? false;
}
