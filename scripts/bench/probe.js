// Measures what only a new process can show: the first read's time, and how far the wasm's memory grows.
//
//   node probe.js FILE [OTHER COUNT]    reads FILE once, then OTHER that many times
//   node probe.js --compare FILE...     compares the files

import { readFileSync } from "node:fs";

/**
 * @typedef {object} Probe
 * @property {number} milliseconds From before the import to the first reading.
 * @property {number} memory The bytes of wasm memory after that. It never shrinks, so this is its peak.
 * @property {number} growth The bytes that it grew by in the further reads.
 */

/** @type {WebAssembly.Memory[]} */
const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  /** @param {ConstructorParameters<typeof WebAssembly.Instance>} args */
  constructor(...args) {
    super(...args);
    memories.push(/** @type {WebAssembly.Memory} */ (this.exports.memory));
  }
};

const compares = process.argv[2] === "--compare";
const [file, other, count = "0"] = process.argv.slice(compares ? 3 : 2);
const inputs = (compares ? process.argv.slice(3) : [file]).map((path) => readFileSync(path));

const start = performance.now();
/** @type {typeof import("../../web/package/index.ts")} */
const { compare, read } = await import(new URL("../../dist/index.js", import.meta.url).href);
const { ok } = compares ? (await compare(inputs)).stages[0] : await read(inputs[0]);
const milliseconds = performance.now() - start;
if (!ok) throw new Error(`${file} was refused`);

const memory = memories[0].buffer.byteLength;
for (let done = 0; done < Number(count); done++) await read(readFileSync(other));
console.log(JSON.stringify({ milliseconds, memory, growth: memories[0].buffer.byteLength - memory }));
