// The options of a run, from its flags and its file, and the run as a person reads it.

import { type ListedValue, type RunListing, analyze, runIn } from "../package/engine.ts";
import { INPUT_LIMIT } from "../package/input.ts";
import type { RunOptions } from "../package/options.ts";
import { type RunFlags, WrongCall } from "./arguments.ts";
import { causeOf, nameOf, readInput } from "./files.ts";
import { type Paint, escaped } from "./terminal.ts";

export async function runOptionsOf({ inputs, entry, seed }: RunFlags): Promise<RunOptions> {
  const options = inputs === undefined ? {} : await optionsIn(inputs);
  return { ...options, entry: entry ?? options.entry, seed: seed ?? options.seed };
}

/** Runs an empty module, so that the crate refuses wrong options before any module is opened. */
async function optionsIn(file: string): Promise<RunOptions> {
  const bytes = await readInput(file);
  const empty = await analyze("");
  try {
    if (bytes.length > INPUT_LIMIT) throw new Error(`it is larger than the limit of ${INPUT_LIMIT >> 20} MiB`);
    const options = JSON.parse(new TextDecoder().decode(bytes)) as RunOptions;
    await runIn(empty, options);
    return options;
  } catch (error) {
    throw new WrongCall(`${nameOf(file)}: ${error instanceof SyntaxError ? "not JSON: " : ""}${causeOf(error)}`);
  } finally {
    empty.analysis?.free();
  }
}

/** A longer key or name pushes only its own row aside. */
const WIDEST = 40;

/** A table of the inputs and the outputs: each one's key, its name and its value. */
export function formatRun({ summary, inputs, outputs }: RunListing, paint: Paint): string {
  if (summary === "") return "";
  const widthOf = (column: "key" | "name") =>
    [...inputs, ...outputs].reduce((most, row) => Math.max(most, Math.min(escaped(row[column]).length, WIDEST)), 0);
  const [keys, names] = [widthOf("key"), widthOf("name")];
  const line = ({ key, name, text }: ListedValue) => {
    const named = names > 0 ? `${paint("cyan", escaped(name).padEnd(names))}  ` : "";
    return `  ${paint("dim", escaped(key).padEnd(keys))}  ${named}${escaped(text)}\n`;
  };
  const section = (title: string, rows: ListedValue[]) =>
    rows.length > 0 ? `\n${paint("bold", title)}\n${rows.map(line).join("")}` : "";
  return `${escaped(summary)}\n${section("Inputs", inputs)}${section("Outputs", outputs)}`;
}
