// The package's entry. All that it exports is promised, and tests/package/surface records it.

import { type Reading, type Route, type Run, analyze, routeIn, runIn } from "./engine.ts";
import { type Bytes, kindOf } from "./input.ts";
import { type ReadOptions, type RouteOptions, type RunOptions, splitRouteOptions, splitRunOptions } from "./options.ts";

export { type NamedInput, compare } from "./compare.ts";
export { assemble, disassemble } from "./engine.ts";
export type {
  Arrow,
  Assembled,
  Behaviour,
  Cause,
  Change,
  ChangeKind,
  Comparison,
  Diagnostic,
  Difference,
  DifferenceKind,
  Direction,
  Disassembled,
  Divergence,
  Edge,
  Hop,
  Lanes,
  ModuleSummary,
  NamedValue,
  Names,
  Pass,
  Place,
  Range,
  Reading,
  Related,
  Role,
  Route,
  Run,
  Severity,
  SourceLine,
  Step,
  Stage,
  Trace,
  Value,
  View,
  Witness,
} from "./engine.ts";
export type { Bytes } from "./input.ts";
export type {
  AssembleOptions,
  CompareOptions,
  DisassembleOptions,
  ReadOptions,
  RouteOptions,
  RunOptions,
  WriteOptions,
} from "./options.ts";
export { write } from "./write.ts";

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
  const [reading, slice] = splitRouteOptions(options);
  const analyzed = await analyze(input, reading, { traces: false });
  return routeIn(analyzed, id, reading.names ?? "tint", slice).finally(() => analyzed.analysis?.free());
}

/**
 * Runs an entry point or a function, on the inputs that are given and on made-up ones for the rest. It resolves whatever
 * the module holds and whether or not the inputs fit it, and rejects only on a wrong call, such as an unknown option.
 */
export async function run(input: string | Bytes, options: RunOptions = {}): Promise<Run> {
  const [reading, running] = splitRunOptions(options);
  const analyzed = await analyze(input, reading, { traces: false });
  return runIn(analyzed, running).finally(() => analyzed.analysis?.free());
}
