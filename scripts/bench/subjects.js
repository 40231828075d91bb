// What the benchmark measures: the built package, its inputs, and the native tools that it is compared with.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { cache, fail, root } from "../shell.js";

/** @type {typeof import("../../web/package/index.ts")} */
export const throughline = await import(pathToFileURL(join(root, "dist/index.js")).href);

const shared = resolve(process.env.THROUGHLINE_SHARED ?? join(root, "../shared"));
const DEFAULTS = {
  BENCH_SHADER: "corpus/unity/unity_webgpu_000002778F740030.fs.spv",
  BENCH_LIBCLC: "corpus/kernel/libclc/spirv64-mesa3d-.spv",
  BENCH_LIGHTS: "faults/lights.frag",
  BENCH_ORBITS: "runs/orbits.comp",
  BENCH_SHAPES: "kit/shapes.py",
};

/** @param {keyof typeof DEFAULTS} setting */
export function inputPath(setting) {
  const path = resolve(process.env[setting] ?? join(shared, DEFAULTS[setting]));
  return existsSync(path) ? path : fail(`${path} does not exist; set ${setting} (see docs/performance.md)`);
}

/** @param {string} name */
export function scratchPath(name) {
  const folder = join(root, "build/bench");
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

/**
 * A file as `read` is given it: a string for assembly, bytes for a binary.
 * @param {string} path
 */
export function contentOf(path) {
  return path.endsWith(".spvasm") ? readFileSync(path, "utf8") : readFileSync(path);
}

/**
 * Reads a valid module. A reading that stopped early would be fast and prove nothing.
 * @param {Parameters<typeof throughline.read>} call
 */
export async function readValid(...call) {
  const reading = await throughline.read(...call);
  return reading.ok ? reading : fail(`a benchmark input was refused: ${reading.diagnostics[0].message}`);
}

/** @param {Parameters<typeof throughline.write>} call */
export async function writeValid(...call) {
  const written = await throughline.write(...call);
  return written.ok ? written : fail(`a benchmark input was not written: ${written.diagnostics[0].message}`);
}

const env = { ...process.env, PATH: [process.env.PATH, join(cache, "spirv-tools/bin")].join(delimiter) };

/**
 * Runs another program to its end, and gives what it printed.
 * @param {string} program
 * @param {string[]} args
 */
export function native(program, ...args) {
  try {
    return execFileSync(program, args, { env, encoding: "utf8", maxBuffer: Infinity });
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    return fail(code === "ENOENT" ? `the benchmark needs ${program} on PATH` : message);
  }
}

/**
 * Runs probe.js on some files in a new process.
 * @param {string[]} args
 * @returns {import("./probe.js").Probe}
 */
export function probe(...args) {
  return JSON.parse(native(process.execPath, join(import.meta.dirname, "probe.js"), ...args));
}
