// Skips a step whose inputs have the same content as when it last finished.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { root } from "./shell.js";

/**
 * @typedef {object} Step
 * @property {string} name
 * @property {string[]} inputs Files and folders, relative to the checkout.
 * @property {string[]} outputs The step runs if one of these is missing.
 * @property {string} [variant] Anything else that the outputs depend on.
 */

/**
 * @param {Step} step
 * @param {() => unknown} make
 */
export async function unlessFresh({ name, inputs, outputs, variant = "" }, make) {
  const hash = createHash("sha256").update(variant);
  for (const file of inputs.flatMap((input) => filesIn(resolve(root, input)))) {
    hash.update(file).update(readFileSync(file));
  }
  const digest = hash.digest("hex");
  const stamp = join(root, "build/stamps", name);
  const complete = [stamp, ...outputs].every((path) => existsSync(resolve(root, path)));
  if (complete && readFileSync(stamp, "utf8") === digest) return;

  console.error(`Making the ${name}`);
  rmSync(stamp, { force: true });
  await make();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
