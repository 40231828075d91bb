// What a caller can choose, and the check that each choice has the right type. The crate checks their values.

import type { Direction, Names, Pass, Value, View } from "../../build/wasm/throughline.js";
import { kindOf } from "./input.ts";

/** The options of `read`. */
export interface ReadOptions {
  /** How values are named in the IR: as Tint names them, which is the default, or by their ids in the assembly. */
  names?: Names | undefined;
  /** The passes to run, in order. By default, none. */
  passes?: readonly Pass[] | undefined;
  /** Which module to read of a text that holds several, counted from 1. The reading lists them in `modules`. */
  module?: number | undefined;
  /** The notation of the IR: Tint's, which is the default, or the compact one, with expressions. */
  view?: View | undefined;
  /** Whether each line of the source stands above its code, and values take its variables' names. Needs debug info. */
  sourceLines?: boolean | undefined;
  /** Whether to list what is `divergent`, and warn of derivatives and barriers that only some lanes may reach. */
  uniformity?: boolean | undefined;
}

/** The options of `route`. */
export interface RouteOptions extends ReadOptions {
  /**
   * Gives all that the value depends on, which `true` also asks for, or all that it affects, in place of its route.
   * The id may then end in a component, such as `%color.x`.
   */
  slice?: Direction | boolean | undefined;
}

/** The options of `run`. Without `passes` and `module`, they are the JSON that `--inputs` reads. */
export interface RunOptions extends Pick<ReadOptions, "passes" | "module"> {
  /** An entry point, or any function, whose parameters are then inputs. By default, the first entry point. */
  entry?: string | undefined;
  /** How many workgroups to run along each axis. By default, one. */
  workgroups?: readonly number[] | undefined;
  /** The size of a workgroup, for a kernel that states none. By default it has one invocation. */
  workgroupSize?: readonly number[] | undefined;
  /** A power of two up to 128. By default, 32. */
  subgroupSize?: number | undefined;
  /** The most by which a fragment's interpolated inputs change from one pixel to the next. By default, 0. */
  slope?: number | undefined;
  /** What the inputs that are not given are made up from. By default, 0. */
  seed?: number | undefined;
  /** Where to stop a run that does not end. Without it, a run gets a few seconds' work. */
  maxSteps?: number | undefined;
  /** By key, such as `"binding 0.1"`, `"location 2"` or `"push"`, or by a variable's name. */
  inputs?: Readonly<Record<string, Value>> | undefined;
}

/** The options of `write`. */
export interface WriteOptions {
  /** The passes to run, in order. By default, none. */
  passes?: readonly Pass[] | undefined;
  /** Which module to write of a text that holds several, counted from 1. */
  module?: number | undefined;
  /** The version for a text that has no `; Version:` line, from `"1.0"` to `"1.6"`. Without one it is 1.6. */
  version?: string | undefined;
  /** A function such as `"%blur"`, or an output such as `"%color.x"`. Only that is kept, with what it needs. */
  extract?: string | undefined;
}

/** The options of `compare`. The inputs that they give are used in every run, and the rest are searched for. */
export interface CompareOptions extends Omit<RunOptions, "passes" | "module"> {
  /**
   * How many sets of inputs to try on each entry point. With 0 only the changes are listed. By default the search goes
   * on while it reaches new branches, within a budget.
   */
  runs?: number | undefined;
}

/** The options of `assemble`. */
export interface AssembleOptions {
  /** The version to write, from `"1.0"` to `"1.6"`. Without one it is the text's `; Version:` line, or else 1.6. */
  version?: string | undefined;
  /** Whether an id that is spelt as a number keeps that number. */
  preserveNumericIds?: boolean | undefined;
}

/** The options of `disassemble`. */
export interface DisassembleOptions {
  /** Whether every id is printed as its number, with no friendly names. */
  rawIds?: boolean | undefined;
}

const TYPES = {
  "a string": (value: unknown) => typeof value === "string",
  "a boolean": (value: unknown) => typeof value === "boolean",
  "a whole number": (value: unknown) => typeof value === "number" && value === value >>> 0,
  "a whole number from 1": (value: unknown) => typeof value === "number" && value > 0 && value === value >>> 0,
  "an array of strings": (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === "string"),
};

/** Parts how a module is read from how it is run. The crate checks the second. */
export function splitRunOptions(options: RunOptions): [ReadOptions, RunOptions] {
  checkIsObject(options);
  const { passes, module, ...rest } = options;
  return [{ passes, module }, rest];
}

/** Parts the number of runs from how each is made. The crate checks the second. */
export function splitCompareOptions(options: CompareOptions): [runs: number | undefined, RunOptions] {
  checkIsObject(options);
  const { runs, ...rest } = options;
  checkOptions({ runs }, { runs: "a whole number" });
  return [runs, rest];
}

/** Parts how a module is read from which way it is sliced. */
export function splitRouteOptions(options: RouteOptions): [ReadOptions, Direction | undefined] {
  checkIsObject(options);
  const { slice = false, ...rest } = options;
  if (typeof slice === "boolean") return [rest, slice ? "backward" : undefined];
  if (slice === "backward" || slice === "forward") return [rest, slice];
  throw new TypeError(`the option "slice" must be "backward", "forward" or a boolean`);
}

function checkIsObject(options: unknown): void {
  if (kindOf(options) !== "Object") throw new TypeError(`the options must be an object, not ${kindOf(options)}`);
}

/** Throws on an option that `types` lacks, or that has another type than it says. */
export function checkOptions<Options extends object>(
  options: Options,
  types: Record<keyof Options, keyof typeof TYPES>,
): void {
  checkIsObject(options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      throw new TypeError(`unknown option "${name}"; the options are ${Object.keys(types).join(", ")}`);
    }
    const type = types[name as keyof Options];
    if (value !== undefined && !TYPES[type](value)) throw new TypeError(`the option "${name}" must be ${type}`);
  }
}
