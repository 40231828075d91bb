// A warm `read` beside SPIRV-Tools, the cost of a pass, each stage's share, and the cold start.

import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { Analysis, initSync } from "../../build/wasm/throughline.js";
import { root } from "../shell.js";
import { contentOf, inputPath, native, probe, readValid, scratchPath, writeValid } from "./subjects.js";
import { median, race } from "./timing.js";

/** @import { Row } from "./report.js" */

/** The shader and libclc, each as a binary and as the text that `spirv-dis` makes of it. */
function* modules() {
  for (const [name, binary] of [
    ["shader", inputPath("BENCH_SHADER")],
    ["libclc", inputPath("BENCH_LIBCLC")],
  ]) {
    const text = scratchPath(`${name}.spvasm`);
    native("spirv-dis", binary, "-o", text);
    yield { name: `${name}, binary`, path: binary, binary, peer: "spirv-dis" };
    yield { name: `${name}, text`, path: text, binary, peer: "spirv-as" };
  }
}

/** @returns {AsyncGenerator<Row>} */
export async function* speed() {
  for (const { name, path, binary, peer } of modules()) {
    const content = contentOf(path);
    const [ours, translating, validating] = await race([
      () => readValid(content),
      () => native(peer, path, "-o", devNull),
      () => native("spirv-val", binary),
    ]);
    const detail = `read ${ours.toFixed(1)} ms, ${peer} ${translating.toFixed(1)} ms, spirv-val ${validating.toFixed(1)} ms`;
    yield { name, value: ours / (translating + validating), unit: "×", limit: 0.18, detail };
  }

  for (const { name, path, binary } of modules()) {
    if (path !== binary) continue;
    const content = contentOf(path);
    const [ours, peer] = await race([() => writeValid(content), () => native("spirv-opt", binary, "-o", devNull)]);
    const detail = `write ${ours.toFixed(1)} ms, spirv-opt with no passes ${peer.toFixed(1)} ms`;
    yield { name: `${name}, written`, value: ours / peer, unit: "×", limit: 0.5, detail };
  }

  const shader = contentOf(inputPath("BENCH_SHADER"));
  const [plain, compact, promoted] = await race([
    () => readValid(shader),
    () => readValid(shader, { view: "compact" }),
    () => readValid(shader, { passes: ["promote-vars"] }),
  ]);
  const detail = `read ${plain.toFixed(1)} ms, with the pass ${promoted.toFixed(1)} ms`;
  yield { name: "shader, what promote-vars adds", value: promoted / plain - 1, unit: "×", limit: 1, detail };
  const views = `read ${plain.toFixed(1)} ms, compact ${compact.toFixed(1)} ms`;
  yield {
    name: "shader, the compact view beside Tint's",
    value: compact / plain,
    unit: "×",
    limit: 1.5,
    detail: views,
  };
}

/** @returns {AsyncGenerator<Row>} */
export async function* stages() {
  initSync({ module: readFileSync(join(root, "dist/throughline.wasm")) });
  for (const { name, path } of modules()) {
    const content = contentOf(path);
    /** @type {Map<string, number[]>} */
    const times = new Map();
    const [whole] = await race([
      () => {
        const analysis = typeof content === "string" ? Analysis.ofText(content, {}) : Analysis.ofBinary(content, {});
        analysis.reading(true);
        for (const [stage, time] of analysis.timings()) times.set(stage, [...(times.get(stage) ?? []), time]);
        analysis.free();
      },
    ]);
    const medians = [...times].map(([stage, all]) => ({ stage, time: median(all) }));
    const total = medians.reduce((sum, { time }) => sum + time, 0);
    const shares = medians.map(({ stage, time }) => `${stage} ${Math.round((100 * time) / total)}%`);
    yield { name, value: whole, unit: "ms", detail: shares.join(", ") };
  }
}

/** @returns {AsyncGenerator<Row>} */
export async function* start() {
  const shader = inputPath("BENCH_SHADER");
  const first = median(Array.from({ length: 9 }, () => probe(shader).milliseconds));
  yield { name: "import and first read of the shader", value: first, unit: "ms" };

  const [command, bare] = await race([
    () => native(process.execPath, join(root, "dist/throughline.cjs"), shader),
    () => native(process.execPath, "--eval", ""),
  ]);
  yield { name: "the command on the shader", value: command, unit: "ms", detail: `Node alone ${bare.toFixed(1)} ms` };
}
