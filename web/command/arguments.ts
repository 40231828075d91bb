// The command line: its words as a checked call.

import { parseArgs } from "node:util";
import type { Direction, Names, Pass, View } from "../package/engine.ts";
import type { ReadOptions } from "../package/options.ts";

/** A fault of the call and not of a module. It ends the command with status 2. */
export class WrongCall extends Error {}

export interface RunFlags {
  /** The file that holds the options. The other two flags override it. */
  inputs: string | undefined;
  entry: string | undefined;
  seed: number | undefined;
}

/** What to write, in place of the module's IR. */
export interface Emit {
  /** Without a form, it is the IR of what is extracted. */
  form: "binary" | "assembly" | undefined;
  /** Without a path, it goes to standard output. */
  path: string | undefined;
  extract: string | undefined;
}

export interface Call {
  files: string[];
  options: ReadOptions;
  /** An id, with its `%`. */
  trace: string | undefined;
  /** The slice of that id that is wanted in place of its route. */
  slice: Direction | undefined;
  /** The names that were asked for, in which the user has presumably read that id. */
  seen: Names | undefined;
  compare: boolean;
  runs: number | undefined;
  /** Of `--run` or of `--compare`. */
  run: RunFlags | undefined;
  emit: Emit | undefined;
  json: boolean;
  open: boolean;
  help: boolean;
  version: boolean;
}

const FLAGS = {
  names: { type: "string" },
  view: { type: "string" },
  "source-lines": { type: "boolean" },
  passes: { type: "string", multiple: true },
  module: { type: "string" },
  trace: { type: "string" },
  slice: { type: "string" },
  affects: { type: "string" },
  uniformity: { type: "boolean" },
  run: { type: "boolean" },
  inputs: { type: "string" },
  entry: { type: "string" },
  seed: { type: "string" },
  compare: { type: "boolean" },
  runs: { type: "string" },
  emit: { type: "string" },
  output: { type: "string", short: "o" },
  extract: { type: "string" },
  json: { type: "boolean" },
  open: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "V" },
} as const;

type Flag = keyof typeof FLAGS;

const READING: Flag[] = ["passes", "module"];
const SHOWING: Flag[] = [...READING, "names", "view", "source-lines", "uniformity"];
const RUNNING: Flag[] = ["inputs", "entry", "seed", "json"];

/** Each flag that chooses a job, and the others that it goes with. The first that is given is the call's job. */
const JOBS: [job: Flag, takes: Flag[]][] = [
  ["open", [...SHOWING, "compare"]],
  ["compare", [...RUNNING, "runs"]],
  ["run", [...READING, ...RUNNING]],
  ["emit", [...READING, "output", "extract"]],
  ["output", [...READING, "extract"]],
  ["extract", [...READING, "names", "view", "source-lines"]],
  ["trace", [...SHOWING, "json"]],
  ["slice", [...SHOWING, "json"]],
  ["affects", [...SHOWING, "json"]],
];

function checkTogether(flags: Flag[]): void {
  const spelt = (flag: Flag): string => (flag === "output" ? "-o" : `--${flag}`);
  const [job, takes] = JOBS.find(([job]) => flags.includes(job)) ?? [undefined, [...SHOWING, "json"]];
  const stray = flags.find((flag) => ![job, ...takes, "help", "version"].includes(flag));
  if (!stray) return;
  if (job) throw new WrongCall(`${spelt(job)} does not go with ${spelt(stray)}`);
  const jobs = JOBS.filter(([, takes]) => takes.includes(stray)).map(([job]) => spelt(job));
  throw new WrongCall(`${spelt(stray)} needs ${jobs.sort().join(" or ")}`);
}

export function parseCall(args: string[]): Call {
  const { values, positionals: files } = parseWords(args);
  const { names, passes, inputs, entry, seed, run = false, compare = false } = values;
  const { json = false, open = false, help = false, version = false } = values;
  checkTogether(Object.keys(values) as Flag[]);
  if (files.length === 0 && !(open || help || version)) throw new WrongCall(`no file is named (- is standard input)`);
  if ([...files, inputs].filter((file) => file === "-").length > 1) {
    throw new WrongCall("standard input can be read only once");
  }
  const emit = emitOf(values);
  if (emit && files.length > 1) throw new WrongCall("--emit, -o and --extract take one file");
  const asked = (["slice", "affects"] as const).find((flag) => flag in values) ?? "trace";
  const trace = values[asked];
  // A route is told without the IR, where Tint's numbers would mean nothing.
  const usualNames = trace !== undefined && !json ? "source" : undefined;
  // The crate checks these names, and lists the ones that it knows.
  const options = {
    names: (names ?? usualNames) as Names | undefined,
    passes: passes?.flatMap((list) => list.split(",")).filter(Boolean) as Pass[] | undefined,
    module: moduleNumber(values.module),
    view: values.view as View | undefined,
    sourceLines: values["source-lines"],
    uniformity: values.uniformity,
  };
  return {
    files,
    options,
    trace: trace?.replace(/^%?/, "%"),
    slice: ({ trace: undefined, slice: "backward", affects: "forward" } as const)[asked],
    compare,
    runs: wholeNumber("runs", values.runs),
    seen: names as Names | undefined,
    run: run || compare ? { inputs, entry, seed: wholeNumber("seed", seed) } : undefined,
    emit,
    json,
    open,
    help,
    version,
  };
}

function emitOf({ emit, output, extract }: { emit?: string; output?: string; extract?: string }): Emit | undefined {
  if ((emit ?? output ?? extract) === undefined) return undefined;
  const form = emit ?? (output?.endsWith(".spv") ? "binary" : output?.endsWith(".spvasm") ? "assembly" : undefined);
  if (form !== undefined && form !== "binary" && form !== "assembly") {
    throw new WrongCall(`--emit takes binary or assembly, not "${form}"`);
  }
  if (output !== undefined && !form) throw new WrongCall(`-o ${output} needs --emit binary or --emit assembly`);
  return { form, path: output === "-" ? undefined : output, extract };
}

function moduleNumber(word: string | undefined): number | undefined {
  if (word === undefined) return undefined;
  if (!/^[1-9]\d{0,8}$/.test(word)) throw new WrongCall(`--module takes a number from 1, not "${word}"`);
  return Number(word);
}

function wholeNumber(flag: string, word: string | undefined): number | undefined {
  if (word === undefined) return undefined;
  if (!/^\d+$/.test(word) || Number(word) >= 2 ** 32) {
    throw new WrongCall(`--${flag} takes a number from 0 to 4294967295, not "${word}"`);
  }
  return Number(word);
}

function parseWords(args: string[]) {
  try {
    return parseArgs({ args, allowPositionals: true, options: FLAGS });
  } catch (error) {
    // Node's further sentences are advice on file names that start with a dash.
    throw new WrongCall((error as Error).message.split(/\.\s/)[0]);
  }
}
