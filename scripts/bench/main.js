// The benchmark: `npm run bench -- [PART...]`. docs/performance.md gives its method.
//
// A missed target is marked and counted. It fails nothing, because timings depend on what else the machine is doing.

import { cpus } from "node:os";
import { fail } from "../shell.js";
import { compare } from "./compare.js";
import { dataflow } from "./dataflow.js";
import { commandMemory, memory, shapes } from "./growth.js";
import { format, misses } from "./report.js";
import { runs } from "./runs.js";
import { page, size } from "./site.js";
import { speed, stages, start } from "./speed.js";
import { native } from "./subjects.js";

/** @import { Row } from "./report.js" */

/** @type {Record<string, [title: string, rows: () => Iterable<Row> | AsyncIterable<Row>]>} */
const PARTS = {
  speed: ["A warm read, as a share of the time of native SPIRV-Tools", speed],
  stages: ["Where a warm read spends its time", stages],
  start: ["Cold start", start],
  shapes: ["Ten times the input", shapes],
  runs: ["A warm run", runs],
  dataflow: ["Slices and uniformity", dataflow],
  memory: ["Wasm memory", memory],
  process: ["The command's peak memory, as a multiple of its input", commandMemory],
  compare: ["Comparing, as a share of the time of native SPIRV-Tools", compare],
  size: ["Size", size],
  page: ["The page in Chromium", page],
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) fail(`unknown part "${unknown}"; the parts are ${Object.keys(PARTS).join(", ")}`);

const tools = native("spirv-val", "--version").split(" ", 2).join(" ");
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}, ${tools}`);

let missed = 0;
for (const [title, rows] of names.map((name) => PARTS[name])) {
  console.log(`\n${title}`);
  for await (const row of rows()) {
    console.log(format(row));
    if (misses(row)) missed++;
  }
}
console.log(`\nTargets missed: ${missed}`);
