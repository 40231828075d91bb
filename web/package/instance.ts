// The one wasm instance: loads it on first use, and replaces it after a trap.
//
// A trap leaves the instance's stack and heap in any state, so no call ever reaches an instance that has trapped.

import initAsync, { __wbg_reset_state as replaceInstance, initSync } from "../../build/wasm/throughline.js";

let loading: Promise<unknown> | undefined;
let generation = 0;

/** Resolves once the wasm can be called. A failed download is tried again by the next call. */
export async function ready(): Promise<void> {
  try {
    await (loading ??= load());
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

async function load(): Promise<unknown> {
  // Bundlers know this form, and copy the file that it names.
  const url = new URL("../../build/wasm/throughline_bg.wasm", import.meta.url);
  const fs = url.protocol === "file:" ? globalThis.process?.getBuiltinModule("node:fs") : undefined;
  return fs ? initSync({ module: fs.readFileSync(url) }) : initAsync({ module_or_path: url });
}

/** The crate refuses a call with a plain `Error`. Anything else, such as a stack overflow, broke off its work. */
export function isTrap(error: unknown): boolean {
  return !(error instanceof Error && error.name === "Error");
}

/** Runs a call into the wasm. After a trap it replaces the instance, which ends every analysis, and rethrows. */
export function guarded<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (isTrap(error)) {
      generation++;
      replaceInstance();
    }
    throw error;
  }
}

/** Makes `free` do nothing once the object's instance is gone, when its address belongs to something else. */
export function owned<T extends { free(): void }>(object: T): T {
  const free = object.free.bind(object);
  const born = generation;
  object.free = () => {
    if (born === generation) guarded(free);
  };
  return object;
}
