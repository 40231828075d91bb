// How time and memory grow with the input, and that memory stays put from one read to the next.

import { spawnSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, root } from "../shell.js";
import { inputPath, native, probe, readValid, scratchPath, throughline, writeValid } from "./subjects.js";
import { race } from "./timing.js";

/** @import { Row } from "./report.js" */

/** The smaller size of each shape. Constructs may nest only 1,023 deep. */
export const SHAPES = {
  straight: 1500,
  ifs: 1500,
  breaks: 1500,
  nested: 100,
  cases: 1500,
  escaping: 1500,
  functions: 1500,
};

/** @type {import("../../web/package/index.ts").Pass[][]} */
const PIPELINES = [[], ["inline", "promote-vars", "remove-dead", "robustness"]];

const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);

/** @returns {AsyncGenerator<Row>} */
export async function* shapes() {
  for (const [shape, size] of Object.entries(SHAPES)) {
    const small = await sample(shape, size);
    const large = await sample(shape, 10 * size);
    const limit = Math.max(13, (1.3 * large.printed) / small.printed);
    const [fast, slow] = await race([() => readValid(small.text), () => readValid(large.text)]);
    const times = `${fast.toFixed(1)} to ${slow.toFixed(1)} ms`;
    yield { name: `${shape}, time`, value: slow / fast, unit: "×", limit, detail: times };
    for (const passes of PIPELINES) {
      const [fast, slow] = await race(
        [small, large].map(
          ({ text }) =>
            () =>
              writeValid(text, { passes }),
        ),
      );
      const name = `${shape}, written${passes.length > 0 ? ` after ${passes.join(",")}` : ""}`;
      yield { name, value: slow / fast, unit: "×", limit: 13, detail: `${fast.toFixed(1)} to ${slow.toFixed(1)} ms` };
    }
    const sizes = `${megabytes(small.memory)} to ${megabytes(large.memory)} MB`;
    yield { name: `${shape}, memory`, value: large.memory / small.memory, unit: "×", limit, detail: sizes };
  }
  const [fast, slow] = await race([1500, 15_000].map(routeOfArray));
  const detail = `${fast.toFixed(1)} to ${slow.toFixed(1)} ms`;
  yield { name: "stores to an array, time of a route", value: slow / fast, unit: "×", limit: 13, detail };
}

/**
 * Makes a module with one conditional store to each element of an array, and gives a call for the route of its load.
 * @param {number} size
 */
function routeOfArray(size) {
  const each = (/** @type {(n: number) => string} */ line) =>
    Array.from({ length: size }, (_, n) => line(n)).join("\n");
  const store = (/** @type {number} */ n) => `OpBranchConditional %p %a${n} %m${n}\n%a${n} = OpLabel
    %q${n} = OpAccessChain %to_int %v %k${n}\nOpStore %q${n} %k1\nOpBranch %m${n}\n%m${n} = OpLabel`;
  const text = `OpCapability Kernel\n%void = OpTypeVoid\n%bool = OpTypeBool\n%int = OpTypeInt 32 0
    ${each((n) => `%k${n} = OpConstant %int ${n}`)}\n%size = OpConstant %int ${size}\n%array = OpTypeArray %int %size
    %to_array = OpTypePointer Function %array\n%to_int = OpTypePointer Function %int\n%fn = OpTypeFunction %void %bool
    %f = OpFunction %void None %fn\n%p = OpFunctionParameter %bool\n%entry = OpLabel\n%v = OpVariable %to_array Function
    ${each(store)}\n%whole = OpLoad %array %v\nOpReturn\nOpFunctionEnd`;
  return async () => {
    const { origins } = await throughline.route(text, "%whole");
    if (origins.filter(({ role }) => role === "store").length !== size) fail("a route lacks some of its stores");
  };
}

/**
 * @param {string} shape
 * @param {number} size
 */
export function shapeText(shape, size) {
  return native("python3", "-B", inputPath("BENCH_SHAPES"), shape, String(size));
}

/**
 * @param {string} shape
 * @param {number} size
 */
async function sample(shape, size) {
  const text = shapeText(shape, size);
  const path = scratchPath(`${shape}-${size}.spvasm`);
  writeFileSync(path, text);
  return { text, printed: (await readValid(text)).ir.length, memory: probe(path).memory };
}

/** @returns {Generator<Row>} */
export function* memory() {
  const shader = inputPath("BENCH_SHADER");
  const { memory, growth } = probe(inputPath("BENCH_LIBCLC"), shader, "1000");
  yield { name: "peak on libclc", value: memory / 1e6, unit: "MB", limit: 150 };
  yield { name: "growth in 1,000 more reads of the shader", value: growth / 1e6, unit: "MB", limit: 0 };
  // What libclc leaves free would hide a small leak.
  const alone = probe(shader, shader, "1000");
  const detail = `from ${megabytes(alone.memory)} MB`;
  yield { name: "the same, with no libclc before them", value: alone.growth / 1e6, unit: "MB", detail };
}

/**
 * The command's whole process, on dense code that branches. An element of these shapes has about so many bytes.
 * @returns {Generator<Row>}
 */
export function* commandMemory() {
  const bare = peakMemory("--eval", "");
  for (const [shape, bytes] of Object.entries({ ifs: 120, breaks: 64 })) {
    for (const mebibytes of [3, 30]) {
      const [text, binary] = ["spvasm", "spv"].map((extension) => scratchPath(`${shape}-${mebibytes}MiB.${extension}`));
      const count = Math.round((mebibytes << 20) / bytes);
      writeFileSync(text, shapeText(shape, count));
      native("spirv-as", text, "-o", binary);
      // The same code is about twice as long as text.
      writeFileSync(text, shapeText(shape, Math.round(count / 2.1)));
      for (const [form, path] of Object.entries({ binary, text })) {
        const [size, peak] = [statSync(path).size, peakMemory(join(root, "dist/throughline.cjs"), path) - bare];
        const detail = `${megabytes(peak)} MB for ${megabytes(size)} MB, beyond Node's own ${megabytes(bare)} MB`;
        yield { name: `${shape}, ${mebibytes} MiB, ${form}`, value: peak / size, unit: "×", limit: 30, detail };
      }
    }
  }
}

/**
 * The most resident memory that Node has when it is run with these arguments, in bytes.
 * @param {string[]} args
 */
function peakMemory(...args) {
  const report = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
  const { status, stderr } = spawnSync(process.execPath, ["--import", report, ...args], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  return status === 0 ? 1024 * Number(stderr) : fail(stderr);
}
