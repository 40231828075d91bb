// A warm `run` beside the same work in plain JavaScript, and how its time grows with the module.

import { deepEqual } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { fail } from "../shell.js";
import { SHAPES, shapeText } from "./growth.js";
import { pictureOf } from "./picture.js";
import { inputPath, native, scratchPath, throughline } from "./subjects.js";
import { race } from "./timing.js";

/** @import { Row } from "./report.js" */

const ROWS = 64;

/** @param {Parameters<typeof throughline.run>} call */
async function runValid(...call) {
  const run = await throughline.run(...call);
  return run.ok ? run : fail(`a benchmark input did not run: ${run.diagnostics[0].message}`);
}

/** @returns {AsyncGenerator<Row>} */
export async function* runs() {
  const source = inputPath("BENCH_ORBITS");
  const compiled = scratchPath("orbits.spv");
  native("glslang", "-V", source, "-o", compiled);
  const binary = readFileSync(compiled);
  /** @type {{ orbits: (rows: number) => Uint32Array }} */
  const { orbits } = await import(pathToFileURL(source.replace(/comp$/, "mjs")).href);

  const ran = () => runValid(binary, { inputs: { work: { rows: ROWS } } });
  const { outputs, steps } = await ran();
  deepEqual(outputs["binding 0.0"], [ROWS, [...orbits(ROWS)]]);
  const [ours, plain] = await race([ran, () => orbits(ROWS)]);
  const detail = `${ours.toFixed(1)} ms for ${steps} steps, JavaScript ${plain.toFixed(2)} ms`;
  yield { name: "orbits.comp, beside orbits.mjs", value: ours / plain, unit: "×", limit: 50, detail };

  native("glslang", "-V", inputPath("BENCH_LIGHTS"), "-o", compiled);
  const lights = readFileSync(compiled);
  const [drawn, once] = await race([() => pictureOf(lights), ran]);
  const times = `${drawn.toFixed(1)} ms, orbits.comp ${once.toFixed(1)} ms`;
  yield {
    name: "a 128 × 128 picture of lights.frag, beside that",
    value: drawn / once,
    unit: "×",
    limit: 3,
    detail: times,
  };

  for (const [shape, size] of Object.entries(SHAPES)) {
    const texts = [size, 10 * size].map((size) => shapeText(shape, size));
    const [fast, slow] = await race(texts.map((text) => () => runValid(text)));
    const detail = `${fast.toFixed(1)} to ${slow.toFixed(1)} ms`;
    yield { name: `${shape}, at ten times the size`, value: slow / fast, unit: "×", limit: 13, detail };
  }
}
