// The package's entry. All that it exports is promised, and tests/package/surface records it.

import { type Reading, type Route, analyze, routeIn } from "./engine.ts";
import { type Bytes, kindOf } from "./input.ts";
import type { ReadOptions, RouteOptions } from "./options.ts";

export { type NamedInput, compare } from "./compare.ts";
export { assemble, disassemble } from "./engine.ts";
export type {
  Arrow,
  Assembled,
  Behaviour,
  Change,
  ChangeKind,
  Comparison,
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
  Role,
  Route,
  Severity,
  SourceLine,
  Step,
  Stage,
  Trace,
} from "./engine.ts";
export type { Bytes } from "./input.ts";
export type { AssembleOptions, DisassembleOptions, ReadOptions, RouteOptions } from "./options.ts";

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

/**
 * Reads a module, and gives the way of one value through it: from its origins to its uses. `id` is an id of the
 * assembly, a name that the IR prints, or the `id` of another route. It resolves and rejects as `read` does.
 */
export async function route(input: string | Bytes, id: string, options: RouteOptions = {}): Promise<Route> {
  if (typeof id !== "string") throw new TypeError(`the id must be a string, not ${kindOf(id)}`);
  const seen = options?.names ?? "tint";
  const analyzed = await analyze(input, options, { traces: false });
  return routeIn(analyzed, id, seen).finally(() => analyzed.analysis?.free());
}
