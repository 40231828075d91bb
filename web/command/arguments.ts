// The command line: its help, and its words as a checked call.

import { parseArgs } from "node:util";
import type { Direction, Names, Pass, View } from "../package/engine.ts";
import type { ReadOptions } from "../package/options.ts";

export const USAGE = "Usage: throughline [options] FILE...";

export const HELP = `${USAGE}

Reads SPIR-V and prints it as a structured IR. A file may be a binary, assembly, or a
hex or base64 dump. The file - is standard input.

Options:
  --names tint|source  name values as Tint does (the default), or by their ids
  --view tint|compact  print Tint's notation (the default), or expressions as in a shader
  --source-lines       print each line of the source above its code, given debug info
  --passes a,b         run these passes first; promote-vars turns variables into values
  --module N           read the Nth module of a text that holds several
  --trace %id          print the value's origins and its route instead of the IR
  --slice %id.x        print all that a value, or a component of it, depends on
  --affects %id        print all that it affects
  --uniformity         mark what is divergent, and warn of derivatives and barriers under it
  --compare            compare each module with the one before: its changes and behaviour
  --runs N             compare on this many sets of inputs; 0 lists only the changes
  --run                run the module, and print its inputs and outputs instead of the IR
  --inputs FILE.json   take the run's options and inputs from here; the rest are made up
  --entry NAME         run this entry point or function
  --seed N             make up other inputs
  --emit FORM          write the module as the passes left it: binary or assembly
  -o FILE              write it to this file; .spv and .spvasm need no --emit
  --extract %id        keep one function, or what one output depends on
  --json               print each file's whole reading as one line of JSON
  --open               serve the playground on 127.0.0.1, with the file loaded, or several compared
  -h, --help           print this help
  -V, --version        print the version

Environment:
  NO_COLOR             print no colours on a terminal
  PORT, BROWSER        the port that --open serves on, and the browser that it starts

The exit status is 0, or 1 if an input is invalid, or 2 if the call is wrong.
With --compare it is also 1 if a module behaves differently.
`;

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

export function parseCall(args: string[]): Call {
  const { values, positionals: files } = parseWords(args);
  const { names, passes, json = false, open = false, help = false, version = false } = values;
  const [asked = "trace", other] = (["trace", "slice", "affects"] as const).filter((flag) => flag in values);
  if (other) throw new WrongCall(`--${asked} does not go with --${other}`);
  const trace = values[asked];
  if (open && (json || trace !== undefined)) throw new WrongCall(`--open does not go with --json or --${asked}`);
  const compare = values.compare ?? false;
  const clash = (["names", "passes", "module", asked, "uniformity", "run"] as const).find(
    (flag) => values[flag] !== undefined,
  );
  if (compare && clash) throw new WrongCall(`--compare does not go with --${clash}`);
  if (!compare && values.runs !== undefined) throw new WrongCall("--runs needs --compare");
  if (files.length === 0 && !(open || help || version)) throw new WrongCall(`no file is named (- is standard input)`);
  const { run = false, inputs, entry, seed } = values;
  if (run && (open || trace !== undefined)) throw new WrongCall(`--run does not go with --open or --${asked}`);
  if (open && (inputs ?? entry ?? seed ?? values.runs) !== undefined)
    throw new WrongCall("--open does not go with --inputs, --entry, --seed or --runs");
  if (!run && !compare && (inputs ?? entry ?? seed) !== undefined)
    throw new WrongCall("--inputs, --entry and --seed need --run or --compare");
  if ([...files, inputs].filter((file) => file === "-").length > 1) {
    throw new WrongCall("standard input can be read only once");
  }
  const emit = emitOf(values);
  if (emit && (json || open || run || compare || trace !== undefined)) {
    throw new WrongCall(`--emit, -o and --extract do not go with --compare, --json, --open, --run or --${asked}`);
  }
  if (emit && values.uniformity) throw new WrongCall("--emit, -o and --extract do not go with --uniformity");
  if (emit && files.length > 1) throw new WrongCall("--emit, -o and --extract take one file");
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
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        names: { type: "string" },
        view: { type: "string" },
        "source-lines": { type: "boolean" },
        passes: { type: "string", multiple: true },
        module: { type: "string" },
        trace: { type: "string" },
        slice: { type: "string" },
        affects: { type: "string" },
        uniformity: { type: "boolean" },
        compare: { type: "boolean" },
        runs: { type: "string" },
        run: { type: "boolean" },
        inputs: { type: "string" },
        entry: { type: "string" },
        seed: { type: "string" },
        emit: { type: "string" },
        output: { type: "string", short: "o" },
        extract: { type: "string" },
        json: { type: "boolean" },
        open: { type: "boolean" },
        help: { type: "boolean", short: "h" },
        version: { type: "boolean", short: "V" },
      },
    });
  } catch (error) {
    // Node's further sentences are advice on file names that start with a dash.
    throw new WrongCall((error as Error).message.split(/\.\s/)[0]);
  }
}
