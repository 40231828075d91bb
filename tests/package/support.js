// What the package's tests share. They test what is in dist, as a user has it.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { gunzipSync } from "node:zlib";
import { root } from "../../scripts/shell.js";

export { root };
export const COMMAND = join(root, "dist/throughline.cjs");

/** `%sum` leaves `loop_1` by two exits. */
export const SAMPLE = readFileSync(join(root, "tests/examples/multi-exit.spvasm"), "utf8");
export const SAMPLE_IR = readFileSync(join(root, "tests/examples/multi-exit.ir"), "utf8");
export const BROKEN = SAMPLE.replace("%int %sum", "%int %nowhere");
/** The sample with `%sum` passed through the variable `%total`. */
export const WITH_VARIABLE = SAMPLE.replace("%true =", "%pointer = OpTypePointer Function %int\n%true =")
  .replace("%entry = OpLabel", "$&\n%total = OpVariable %pointer Function")
  .replace("OpSelectionMerge", "OpStore %total %sum\n$&")
  .replace("OpCopyObject %int %sum", "OpLoad %int %total");

/** What `spirv-opt -O --print-all` of SPIRV-Tools 2026.4 prints for tests/comparisons/miscompiled.comp. */
export const PIPELINE = gunzipSync(readFileSync(join(root, "tests/comparisons/miscompiled.log.gz"))).toString();

/** The two modules of a diff in tests/comparisons. */
export function comparedSides(name) {
  const diff = readFileSync(join(root, `tests/comparisons/${name}.diff`), "utf8");
  return [/^\+.*\n/gm, /^-.*\n/gm].map((other) => diff.replace(other, "").replace(/^./gm, ""));
}

/** The sample with `count` more instructions. */
export function longModule(count) {
  const lines = Array.from({ length: count }, (_, index) => `%v${index} = OpIAdd %int %copy %int_1\n`);
  return SAMPLE.replace("OpReturn", `${lines.join("")}$&`);
}

/** The line and column at which `word` first stands in `text`. */
export function positionOf(text, word) {
  const lines = text.slice(0, text.indexOf(word)).split("\n");
  return { line: lines.length, column: lines.at(-1).length + 1 };
}

/** A folder outside the checkout that holds `files`, and is removed when the process ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "throughline-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function spawned(program, args, options) {
  return spawnSync(program, args, { encoding: "utf8", maxBuffer: Infinity, ...options });
}

/** What a program prints. It must succeed. */
export function outputOf(program, args, options) {
  const { status, stdout, stderr, error } = spawned(program, args, options);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** Compares with a file in tests/package/surface, or rewrites the file if UPDATE_EXPECT is set. */
export function assertSnapshot(name, actual) {
  const path = join(import.meta.dirname, "surface", name);
  if (process.env.UPDATE_EXPECT) writeFileSync(path, actual);
  assert.equal(actual, readFileSync(path, "utf8"));
}

/** Starts `throughline --open`, and gives the address that it prints. The end of the test stops it. */
export async function opened(t, args, { command = COMMAND, cwd, env } = {}) {
  const options = {
    cwd,
    env: { ...process.env, PORT: "0", BROWSER: "none", ...env },
    stdio: ["ignore", "pipe", "ignore"],
  };
  const child = spawn(process.execPath, [command, "--open", ...args], options);
  t.after(() => child.kill());
  for await (const line of createInterface(child.stdout)) return new URL(line.split(" ").at(-1));
  assert.fail("the command printed no address");
}
