// Writes a module back as SPIR-V.

import * as wasm from "../../build/wasm/throughline.js";
import { type Assembled, type Emitted, attempt } from "./engine.ts";
import { type Bytes, sourceOf, textAndBytes } from "./input.ts";
import { type WriteOptions, checkOptions } from "./options.ts";

/**
 * Reads a module, runs its passes, and writes it as a binary that keeps its ids. A module with errors is not written.
 * The diagnostics point into the assembly that `read` gives. It resolves and rejects as `read` does.
 */
export async function write(input: string | Bytes, options?: WriteOptions): Promise<Assembled> {
  return (await emit(input, options)).result;
}

interface Extras {
  /** Whether to disassemble what is written, with each id spelt as the input spells it. */
  asAssembly?: boolean;
  /** The binary whose disassembly the input was. Its ids keep their numbers. */
  original?: Uint8Array | undefined;
}

/** As `write`, with the texts that the command and the page need. */
export async function emit(
  input: string | Bytes,
  options: WriteOptions = {},
  { asAssembly = false, original }: Extras = {},
): Promise<Emitted> {
  checkOptions(options, {
    passes: "an array of strings",
    module: "a whole number from 1",
    version: "a string",
    extract: "a string",
  });
  const { module, version, extract } = options;
  const passes = [...(options.passes ?? [])];
  const source = sourceOf(input);
  const [text, bytes] = textAndBytes(source);
  return attempt(
    source.length,
    () => wasm.write(text, bytes, passes, module, version, extract, original, asAssembly),
    (diagnostics) => ({ result: { ok: false, binary: new Uint8Array(), diagnostics }, written: "", assembly: "" }),
  );
}
