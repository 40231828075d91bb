// What a document holds beside its texts: how it is read, what is selected, and what the page shows of it.
// A setting is a signal. Declaring one is all that it takes for links, drafts, a reload and undo to bring it back.

import { batch, type Signal, signal } from "@preact/signals-core";

/** Each setting's value, as JSON, under its name. */
export type Settings = Record<string, unknown>;

/** Gives a stored value if it is usable. Links come from anywhere, so it may be given anything. */
export type Check<Value> = (stored: unknown) => Value | undefined;

interface Declared {
  value: Signal<unknown>;
  read: (settings: Settings) => unknown;
  lasts: boolean;
}

const declared = new Map<string, Declared>();
/** What was last applied. It holds the values of any setting that is declared later, or by a later release. */
const applied = signal<Settings>({});

/**
 * Declares a setting. Its name and the form of its value are part of the stored format.
 * One that `lasts` is a preference, which stays as it is when the user opens a file or starts a new document.
 */
export function setting<Value>(name: string, initial: Value, check: Check<Value>, lasts = false): Signal<Value> {
  const read = (settings: Settings): Value => check(settings[name]) ?? initial;
  const value = signal(read(applied.peek()));
  declared.set(name, { value, read, lasts });
  return value;
}

export function currentSettings(): Settings {
  return { ...applied.value, ...Object.fromEntries([...declared].map(([name, { value }]) => [name, value.value])) };
}

export function lastingSettings(): Settings {
  const lasting = [...declared].filter(([, { lasts }]) => lasts);
  return Object.fromEntries(lasting.map(([name, { value }]) => [name, value.peek()]));
}

/** The initial value stands in for one that is absent or unusable, since a setting is not worth refusing a text for. */
export function applySettings(settings: Settings): void {
  batch(() => {
    applied.value = settings;
    for (const { value, read } of declared.values()) value.value = read(settings);
  });
}

export const aString: Check<string> = (stored) => (typeof stored === "string" ? stored : undefined);
export const aBoolean: Check<boolean> = (stored) => (typeof stored === "boolean" ? stored : undefined);
export const aCount: Check<number> = (stored) =>
  typeof stored === "number" && Number.isSafeInteger(stored) && stored >= 0 ? stored : undefined;
export const anObject: Check<Record<string, unknown>> = (stored) =>
  typeof stored === "object" && stored && !Array.isArray(stored) ? (stored as Record<string, unknown>) : undefined;

export function oneOf<const Value>(values: readonly Value[]): Check<Value> {
  return (stored) => values.find((value) => value === stored);
}

/** Keeps the usable items, in their order. */
export function listOf<Item>(check: Check<Item>): Check<Item[]> {
  return (stored) => (Array.isArray(stored) ? stored.map(check).filter((item) => item !== undefined) : undefined);
}
