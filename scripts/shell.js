// What every script needs: the project's folders, and a way to run a program that fails in plain words.

import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "..");

/** Holds what is slow to make and the same for every checkout. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "throughline");

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/**
 * Runs a program in the checkout and tells whether it succeeded. Its output goes to standard error, because
 * `npm pack --json` shares its standard output with the build.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function succeeds(program, args, options) {
  return spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

/**
 * Runs a program, and ends the script if it fails.
 * @param {Parameters<typeof succeeds>} call
 */
export function run(...call) {
  if (!succeeds(...call)) fail(`\`${[call[0], ...call[1]].join(" ")}\` failed`);
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function output(program, args, env) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", env });
  return status === 0 ? stdout.trim() : undefined;
}
