// What a slice and uniformity add to a `read`, and how they grow with the input.

import { fail } from "../shell.js";
import { SHAPES, shapeText } from "./growth.js";
import { contentOf, inputPath, readValid, throughline } from "./subjects.js";
import { race } from "./timing.js";

/** @import { Row } from "./report.js" */

/** @returns {AsyncGenerator<Row>} */
export async function* dataflow() {
  const shader = contentOf(inputPath("BENCH_SHADER"));
  const output = /(%\w+) = OpVariable \S+ Output/.exec((await readValid(shader)).assembly)?.[1];
  if (!output) return fail("BENCH_SHADER has no output to slice");
  const [plain, sliced, uniform] = await race([
    () => readValid(shader),
    () => slice(shader, output),
    () => readValid(shader, { uniformity: true }),
  ]);
  for (const [name, time] of Object.entries({ "a slice of its output": sliced, uniformity: uniform })) {
    const detail = `read ${plain.toFixed(1)} ms, with that ${time.toFixed(1)} ms`;
    yield { name: `shader, what ${name} adds`, value: time / plain - 1, unit: "×", limit: 1, detail };
  }

  for (const [shape, size] of Object.entries(SHAPES)) {
    const texts = [size, 10 * size].map((each) => shapeText(shape, each));
    const times = await race([
      ...texts.map((text) => () => slice(text, "%last")),
      ...texts.map((text) => () => readValid(text, { uniformity: true })),
    ]);
    for (const [name, [fast, slow]] of Object.entries({ slice: times.slice(0, 2), uniformity: times.slice(2) })) {
      const detail = `${fast.toFixed(1)} to ${slow.toFixed(1)} ms`;
      yield { name: `${shape}, ${name} at ten times the size`, value: slow / fast, unit: "×", limit: 13, detail };
    }
  }
}

/**
 * @param {string | Uint8Array} input
 * @param {string} id
 */
async function slice(input, id) {
  const { steps } = await throughline.route(input, id, { slice: "backward" });
  if (steps.length < 2) fail(`the slice of ${id} is empty`);
}
