// Compares a series of modules.

import * as wasm from "../../build/wasm/throughline.js";
import { type Comparison, type Diagnostic, type Stage, attempt } from "./engine.ts";
import { type Bytes, INPUT_LIMIT, kindOf, sourceOf } from "./input.ts";
import { type CompareOptions, splitCompareOptions } from "./options.ts";

/** An input of `compare` with the name that its stage is to have, such as its file's. */
export interface NamedInput {
  name: string;
  input: string | Bytes;
}

/**
 * Compares each module of each input with the one before it: what changed, and whether it still computes the same.
 * An input is whatever `read` takes, and may hold many modules, as the log of `spirv-opt --print-all` does.
 * It resolves whatever the inputs hold, and rejects only on a wrong call.
 */
export async function compare(
  inputs: readonly (string | Bytes | NamedInput)[],
  options: CompareOptions = {},
): Promise<Comparison> {
  return compareEach(inputs, options, () => {});
}

/** As `compare`, and hands each stage to `verdict` as soon as it is judged. */
export async function compareEach(
  inputs: readonly (string | Bytes | NamedInput)[],
  options: CompareOptions,
  verdict: (stage: Stage) => void,
): Promise<Comparison> {
  if (kindOf(inputs) !== "Array") throw new TypeError(`the inputs must be an array, not ${kindOf(inputs)}`);
  if (inputs.length === 0) throw new TypeError("the inputs are empty: give at least two modules");
  const [runs, running] = splitCompareOptions(options);
  const named = Array.from(inputs, taken);
  const [names, sources] = [named.map(({ name }) => name), named.map(({ source }) => source)];
  const tooLarge = sources.findIndex((source) => source.length > INPUT_LIMIT);
  const stages: Stage[] = [];
  const add = (stage: Stage) => {
    stages.push(stage);
    verdict(stage);
  };
  await attempt(
    sources[tooLarge]?.length ?? 0,
    () => wasm.compare(names, sources, running, runs, add),
    (diagnostics) => {
      const input = tooLarge < 0 ? (stages.at(-1)?.input ?? 1) : tooLarge + 1;
      add(unjudged(names[input - 1], input, diagnostics));
    },
  );
  return { ok: stages.length > 1 && stages.every(({ ok, behaviour }) => ok && behaviour !== "different"), stages };
}

function taken(given: string | Bytes | NamedInput, index: number): { name: string; source: string | Uint8Array } {
  const { name, input } =
    kindOf(given) === "Object" ? (given as NamedInput) : { name: `input ${index + 1}`, input: given as string | Bytes };
  if (typeof name !== "string") throw new TypeError(`the name of an input must be a string, not ${kindOf(name)}`);
  return { name, source: sourceOf(input) };
}

/** Stands for all that could not be judged. */
function unjudged(name: string, input: number, diagnostics: Diagnostic[]): Stage {
  const reason = diagnostics[0].message;
  return { name, input, module: 1, ok: false, diagnostics, changes: [], behaviour: "unknown", reason };
}
