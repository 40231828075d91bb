// Reads a module for its IR alone. A whole reading would take about twice the memory.

import * as wasm from "../../build/wasm/throughline.js";
import { type Reading, attempt } from "../package/engine.ts";
import { textAndBytes, textOrBinary } from "../package/input.ts";
import { guarded, owned } from "../package/instance.ts";
import type { ReadOptions } from "../package/options.ts";

export interface Printed extends Pick<Reading, "diagnostics"> {
  /** What the diagnostics point into. Empty if there are none. */
  assembly: string;
  /** The IR, in chunks of whole lines. They stay in the wasm until they are taken. */
  chunks: Iterable<string>;
}

export async function print(input: Uint8Array, options: ReadOptions): Promise<Printed> {
  const source = textOrBinary(input);
  const [text, bytes] = textAndBytes(source);
  return attempt<Printed>(
    source.length,
    () => {
      const printout = owned(new wasm.Printout(text, bytes, options));
      const diagnostics = printout.diagnostics();
      const assemblyOf = () => (printout.disassembled ? wasm.assemblyOf(text, bytes, options.module) : (text ?? ""));
      return { diagnostics, assembly: diagnostics.length > 0 ? assemblyOf() : "", chunks: chunksOf(printout) };
    },
    (diagnostics) => ({ diagnostics, assembly: "", chunks: [] }),
  );
}

function* chunksOf(printout: wasm.Printout): Generator<string> {
  try {
    for (let chunk; (chunk = guarded(() => printout.nextChunk())) !== undefined;) yield chunk;
  } finally {
    printout.free();
  }
}
