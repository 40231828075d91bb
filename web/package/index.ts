// The package's entry. All that it exports is promised, and tests/package/surface records it.

import { type Reading, analyze } from "./engine.ts";
import type { Bytes } from "./input.ts";
import type { ReadOptions } from "./options.ts";

export { assemble, disassemble } from "./engine.ts";
export type {
  Assembled,
  Diagnostic,
  Disassembled,
  Edge,
  Hop,
  ModuleSummary,
  Names,
  Pass,
  Place,
  Range,
  Reading,
  Related,
  Severity,
  Trace,
} from "./engine.ts";
export type { Bytes } from "./input.ts";
export type { AssembleOptions, DisassembleOptions, ReadOptions } from "./options.ts";

/**
 * Reads a module into the structured IR, and traces each value that crosses an exit. The input is assembly, a binary,
 * a hex or base64 dump, or the bytes of a file that holds any of these.
 * It resolves whatever the input holds, and rejects only on a wrong call, such as an unknown pass.
 */
export async function read(input: string | Bytes, options?: ReadOptions): Promise<Reading> {
  const { reading, analysis } = await analyze(input, options);
  analysis?.free();
  return reading;
}
