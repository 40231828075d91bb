// Draws a fragment shader's picture as the page's worker does.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Analysis, initSync } from "../../build/wasm/throughline.js";
import { fail, root } from "../shell.js";

/**
 * From the binary to the colour of each pixel, on the inputs that the page makes up.
 * @param {Uint8Array} binary
 */
export function pictureOf(binary) {
  const analysis = Analysis.ofBinary(binary, { names: "source", passes: [], view: "tint" });
  const session = analysis.session({});
  const task = session.picture("output", "location 0");
  let answer;
  while (!(answer = task.advance()));
  for (const owned of [task, session, analysis]) owned.free();
  const { fault, numbers } = /** @type {import("../../build/wasm/throughline.js").Pixels} */ (answer[0]);
  return fault ? fail(`a benchmark input has no picture: ${fault}`) : numbers;
}

initSync({ module: readFileSync(join(root, "dist/throughline.wasm")) });
