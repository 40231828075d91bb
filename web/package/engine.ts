// The crate as JavaScript calls it. The package's entry, the command and the page's worker share it. It is not promised.
//
// Each function resolves whatever the input holds, and rejects with a `TypeError` on a wrong call.

import * as wasm from "../../build/wasm/throughline.js";
import type {
  Analysis,
  Assembled,
  Diagnostic,
  Direction,
  Disassembled,
  Names,
  Reading,
  Route,
  Run,
  RunListing,
} from "../../build/wasm/throughline.js";
import { type Bytes, INPUT_LIMIT, kindOf, bytesOf, sourceOf } from "./input.ts";
import { guarded, isTrap, owned, ready } from "./instance.ts";
import {
  type AssembleOptions,
  type DisassembleOptions,
  type ReadOptions,
  type RunOptions,
  checkOptions,
} from "./options.ts";

export type * from "../../build/wasm/throughline.js";
export { checkRunOptions } from "../../build/wasm/throughline.js";
export { guarded };

export interface Analyzed {
  reading: Reading;
  /** Answers questions about the reading until the caller frees it. Undefined after a trap or a refusal. */
  analysis: Analysis | undefined;
}

/** Reads a module, and keeps its analysis in the wasm. Without `traces`, the reading lists none. */
export async function analyze(
  input: string | Bytes,
  options: ReadOptions = {},
  { traces = true } = {},
): Promise<Analyzed> {
  checkOptions(options, {
    names: "a string",
    passes: "an array of strings",
    module: "a whole number from 1",
    view: "a string",
    sourceLines: "a boolean",
    uniformity: "a boolean",
  });
  // The caller may change its options while the wasm loads.
  const chosen = { ...options, passes: [...(options.passes ?? [])] };
  const source = sourceOf(input);
  const assembly = typeof source === "string" ? source : "";
  return attempt<Analyzed>(
    source.length,
    () => {
      const analysis = owned(
        typeof source === "string" ? wasm.Analysis.ofText(source, chosen) : wasm.Analysis.ofBinary(source, chosen),
      );
      return { reading: analysis.reading(traces), analysis };
    },
    (diagnostics) => ({
      reading: { ok: false, assembly, ir: "", diagnostics, traces: [], links: new Uint32Array() },
      analysis: undefined,
    }),
  );
}

/** The route or a slice of a name. `seen` are the names of the IR in which the user may have read it, if known. */
export async function routeIn(
  { reading, analysis }: Analyzed,
  id: string,
  seen: Names | undefined,
  slice?: Direction,
): Promise<Route> {
  const failed = (diagnostics: Diagnostic[]): Route => {
    return { ok: false, diagnostics, id, title: id, summary: "", origins: [], steps: [], arrows: [], isWhole: true };
  };
  return analysis
    ? attempt(id.length, () => analysis.routeByName(id, seen, slice), failed)
    : failed(reading.diagnostics);
}

/** Runs the module of a reading. */
export async function runIn({ reading, analysis }: Analyzed, options: RunOptions): Promise<Run> {
  const failed = (diagnostics: Diagnostic[]): Run => {
    return { ok: false, entry: "", inputs: {}, outputs: {}, discarded: false, steps: 0, diagnostics };
  };
  return analysis ? attempt(0, () => analysis.run(options), failed) : failed(reading.diagnostics);
}

/** The same run, with its values in words. */
export async function listRunIn({ reading, analysis }: Analyzed, options: RunOptions): Promise<RunListing> {
  const failed = (diagnostics: Diagnostic[]): RunListing => {
    return { summary: "", inputs: [], outputs: [], diagnostics };
  };
  return analysis ? attempt(0, () => analysis.listRun(options), failed) : failed(reading.diagnostics);
}

/**
 * Turns assembly into a binary, as `spirv-as` does. It checks no more than it must to encode the text.
 * It resolves whatever the text holds, and rejects only on a wrong call.
 */
export async function assemble(text: string, options: AssembleOptions = {}): Promise<Assembled> {
  checkOptions(options, { version: "a string", preserveNumericIds: "a boolean" });
  if (typeof text !== "string") throw new TypeError(`the text must be a string, not ${kindOf(text)}`);
  const { version, preserveNumericIds = false } = options;
  return attempt(
    text.length,
    () => wasm.assemble(text, version, preserveNumericIds),
    (diagnostics) => ({ ok: false, binary: new Uint8Array(), diagnostics }),
  );
}

/**
 * Turns a binary of either byte order into assembly, as `spirv-dis` does.
 * It resolves whatever the bytes hold, and rejects only on a wrong call.
 */
export async function disassemble(binary: Bytes, options: DisassembleOptions = {}): Promise<Disassembled> {
  checkOptions(options, { rawIds: "a boolean" });
  const { rawIds = false } = options;
  const bytes = bytesOf(binary, "the binary must be a Uint8Array, a Uint32Array or an ArrayBuffer");
  return attempt(
    bytes.length,
    () => wasm.disassemble(bytes, rawIds),
    (diagnostics) => ({ ok: false, assembly: "", diagnostics }),
  );
}

/** Gives `call`'s result, or else `failed`'s if the input is too large or the wasm traps. */
export async function attempt<Result>(
  size: number,
  call: () => Result,
  failed: (diagnostics: Diagnostic[]) => Result,
): Promise<Result> {
  if (size > INPUT_LIMIT) {
    return failed([errorAtStart("input-too-large", `the input is larger than the limit of ${INPUT_LIMIT >> 20} MiB`)]);
  }
  await ready();
  try {
    return guarded(call);
  } catch (error) {
    if (!isTrap(error)) throw new TypeError((error as Error).message, { cause: error });
    const message = `internal error (${String(error)}): this is a fault of Throughline, not of the input`;
    return failed([errorAtStart("internal-error", message)]);
  }
}

function errorAtStart(code: string, message: string): Diagnostic {
  return { severity: "error", code, message, line: 1, column: 1, endLine: 1, endColumn: 1, related: [] };
}
