// `compare` beside spirv-diff and spirv-opt, its memory over a pipeline, and how its time grows.

import { readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { fail } from "../shell.js";
import { SHAPES } from "./growth.js";
import { inputPath, native, probe, scratchPath, throughline } from "./subjects.js";
import { race } from "./timing.js";

/** @import { Row } from "./report.js" */

const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);

/** @returns {AsyncGenerator<Row>} */
export async function* compare() {
  yield* oneOperand();
  yield* pipeline();
  for (const [shape, size] of Object.entries(SHAPES)) {
    const [fast, slow] = await race([size, 10 * size].map((size) => comparisonOf(shape, size)));
    const detail = `${fast.toFixed(1)} to ${slow.toFixed(1)} ms`;
    yield { name: `${shape}, time at ten times the size`, value: slow / fast, unit: "×", limit: 13, detail };
  }
}

/**
 * Gives the middle one of some instructions its first operand twice.
 * @param {string} text
 * @param {string} opcode
 */
function withOneOperandChanged(text, opcode) {
  const all = [...text.matchAll(new RegExp(`(= ${opcode} \\S+ (\\S+)) (?!\\2\\s)\\S+`, "g"))];
  const { 0: whole, 1: start, 2: first, index } = all[all.length >> 1] ?? fail(`an input has no ${opcode} to change`);
  return `${text.slice(0, index)}${start} ${first}${text.slice(index + whole.length)}`;
}

/** @returns {AsyncGenerator<Row>} */
async function* oneOperand() {
  const [before, text, after] = [inputPath("BENCH_SHADER"), scratchPath("changed.spvasm"), scratchPath("changed.spv")];
  const listing = native("spirv-dis", "--raw-id", before);
  writeFileSync(text, withOneOperandChanged(listing, "OpFMul"));
  const version = `spv${/; Version: (\S+)/.exec(listing)?.[1]}`;
  native("spirv-as", "--preserve-numeric-ids", "--target-env", version, text, "-o", after);
  const inputs = [before, after].map((path) => readFileSync(path));
  const findChange = async (/** @type {number | undefined} */ runs) => {
    const { stages } = await throughline.compare(inputs, { runs });
    if (stages[1].changes.length !== 1) fail(`one operand gave ${stages[1].changes.length} changes`);
  };
  const [ours, theirs, judged] = await race([
    () => findChange(0),
    () => native("sh", "-c", 'spirv-diff "$0" "$1" >"$2"', before, after, devNull),
    () => findChange(undefined),
  ]);
  const detail = `compare ${ours.toFixed(1)} ms, spirv-diff ${theirs.toFixed(1)} ms`;
  yield { name: "the shader with one operand changed", value: ours / theirs, unit: "×", limit: 2, detail };
  yield { name: "the same, with its behaviour", value: judged, unit: "ms" };
  yield { name: "the same, peak memory", value: probe("--compare", before, after).memory / 1e6, unit: "MB" };
}

/** @returns {AsyncGenerator<Row>} */
async function* pipeline() {
  const path = scratchPath("pipeline.log");
  const print = () =>
    native("sh", "-c", 'spirv-opt -O --print-all "$0" -o "$1" 2>"$2"', inputPath("BENCH_SHADER"), devNull, path);
  print();
  const log = readFileSync(path, "utf8");
  const [ours, theirs] = await race([
    async () => {
      const { stages } = await throughline.compare([log]);
      if (stages.some(({ behaviour }) => behaviour !== "same")) fail("a stage of the pipeline was not the same");
    },
    print,
  ]);
  const detail = `compare ${ours.toFixed(0)} ms, spirv-opt ${theirs.toFixed(0)} ms`;
  yield { name: "the shader's pipeline, with its behaviour", value: ours / theirs, unit: "×", limit: 5, detail };

  // From the second copy on, one stage undoes the whole pipeline. That costs more than any pass, but only once.
  const [once, twice, often] = [1, 2, 4].map((copies) => {
    writeFileSync(path, log.repeat(copies));
    return probe("--compare", path).memory;
  });
  yield { name: "the same, peak memory", value: once / 1e6, unit: "MB", detail: `${megabytes(log.length)} MB of text` };
  yield {
    name: "memory for each further byte of log",
    value: (often - twice) / (2 * log.length),
    unit: "×",
    detail: `${megabytes(twice)} to ${megabytes(often)} MB, for two copies and four`,
  };
}

/**
 * A call that compares a shape with an edit of it, on a fixed number of inputs.
 * @param {string} shape
 * @param {number} size
 */
function comparisonOf(shape, size) {
  const text = native("python3", "-B", inputPath("BENCH_SHAPES"), shape, String(size));
  const at = text.lastIndexOf("OpIAdd");
  const inputs = [text, `${text.slice(0, at)}OpISub${text.slice(at + "OpIAdd".length)}`];
  return async () => {
    const { stages } = await throughline.compare(inputs, { runs: 4 });
    if (stages[1].changes.length !== 1) fail(`one opcode gave ${stages[1].changes.length} changes in ${shape}`);
  };
}
