// Runs cargo, and shows its progress in place of its line for each crate.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fail, root } from "./shell.js";

const STATUS = /^ +(Compiling|Downloading|Downloaded|Updating|Locking|Blocking|Finished|Running) /;

/** How often progress is told, in milliseconds: in place on a terminal, and as a line in a log. */
const INTERVAL = process.stderr.isTTY ? 1000 : 20_000;

/**
 * Warnings and errors are shown at the end. An error ends the script.
 * @param {string} title
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
export async function cargo(title, args, env) {
  const child = spawn("cargo", ["--color=never", ...args], { cwd: root, env, stdio: ["ignore", "ignore", "pipe"] });
  const start = Date.now();
  /** @type {string[]} */
  const messages = [];
  let activity = "";
  createInterface(child.stderr).on("line", (line) => {
    if (STATUS.test(line)) activity = line.trim().split(" ", 2).join(" ").toLowerCase();
    else messages.push(line);
  });

  const tell = (/** @type {string} */ state) => {
    const line = `  ${title}: ${Math.round((Date.now() - start) / 1000)} s, ${state}`;
    process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${line}` : `${line}\n`);
  };
  // Cargo says when a crate begins and not when it ends, so each activity is told once.
  const timer = setInterval(() => {
    tell(activity || "working");
    activity = "";
  }, INTERVAL);
  const [status] = await once(child, "close");
  clearInterval(timer);
  tell(status === 0 ? "done" : "failed");
  if (process.stderr.isTTY) process.stderr.write("\n");
  if (messages.length > 0) console.error(messages.join("\n"));
  if (status !== 0) fail(`\`cargo ${args.join(" ")}\` failed`);
}
