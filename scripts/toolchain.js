// Finds a Rust toolchain that can build for wasm, or sets one up outside the checkout.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, fail, output, succeeds } from "./shell.js";

export const TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

/** An environment in which `cargo` and `rustc` have the wasm target. */
export function wasmEnvironment() {
  const own = process.env;
  const prefix = join(cache, `rust-${CONDA_RUST}`);
  const conda = { ...own, PATH: [join(prefix, "bin"), own.PATH].join(delimiter) };
  if (hasTarget(own)) return own;
  if (hasTarget(conda)) return conda;

  console.error(`Setting up Rust's ${TARGET} target`);
  if (succeeds("rustup", ["target", "add", TARGET], { stdio: "ignore" }) && hasTarget(own)) return own;

  console.error(`rustup could not add it, so trying conda-forge's Rust ${CONDA_RUST} in ${prefix}`);
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
  if (succeeds("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]) && hasTarget(conda)) {
    return conda;
  }
  return fail(
    `building Throughline needs Rust with the ${TARGET} target. Either\n` +
      `  install Rust from https://rustup.rs and run \`rustup target add ${TARGET}\`, or\n` +
      "  put micromamba on PATH, and the build will fetch Rust from conda-forge.",
  );
}

/**
 * An environment in which there is a `cargo`: the user's own, or else the one that built the wasm.
 * @returns {NodeJS.ProcessEnv}
 */
export function hostEnvironment() {
  return { ...(output("cargo", ["--version"]) ? process.env : wasmEnvironment()) };
}

/** @param {NodeJS.ProcessEnv} env */
function hasTarget(env) {
  const libraries = output("rustc", ["--print", "target-libdir", "--target", TARGET], env);
  return libraries !== undefined && existsSync(libraries);
}
