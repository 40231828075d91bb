// Compiles the crate to wasm, and writes it with its bindings and their types to build/wasm.

import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.js";
import { cargo } from "./cargo.js";
import { cache, output, run } from "./shell.js";
import { TARGET, wasmEnvironment } from "./toolchain.js";

/** The TypeScript sources import the bindings from here. */
export const BINDINGS = "build/wasm";
export const WASM = `${BINDINGS}/throughline_bg.wasm`;

/** What rustc uses by default, and SIMD. The bindings generator drops the section that would tell wasm-opt. */
const FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

/**
 * @param {object} mode
 * @param {boolean} mode.quick Leaves out most optimization.
 * @param {boolean} mode.names Keeps the names of functions, for stack traces and profiles.
 */
export async function buildWasm({ quick, names }) {
  const env = wasmEnvironment();
  const sources = ["crate/src", "crate/build", "crate/Cargo.toml", "Cargo.toml", "Cargo.lock"];
  const inputs = [...sources, "scripts/bindgen", "scripts/build-wasm.js", "package-lock.json"];
  const variant = `${quick} ${names} ${output("rustc", ["--version"], env)}`;
  await unlessFresh({ name: "wasm", inputs, outputs: [WASM], variant }, async () => {
    await bind(await compile(quick ? "wasm-quick" : "wasm", env), names || !quick, env);
    if (!quick) optimize(names);
  });
}

/**
 * @param {string} profile
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<string>} The path of the wasm file.
 */
async function compile(profile, env) {
  // Panic messages hold the paths of source files, which must not tell where the wasm was built.
  const flags = [
    `--remap-path-prefix=${env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
    `--remap-path-prefix=${output("rustc", ["--print", "sysroot"], env)}=rust`,
    "-Ctarget-feature=+simd128",
    // Most of the code is seldom run, so only small functions and those marked #[inline] are inlined.
    ...(profile === "wasm" ? ["-Cllvm-args=-inline-threshold=75 -inlinehint-threshold=325 -unroll-threshold=40"] : []),
  ];
  // Cargo optimizes across crates only if a cdylib is all that it makes.
  const library = ["-p", "spirv-throughline", "--lib", "--crate-type", "cdylib", "--all-features"];
  const target = ["--target", TARGET, "--profile", profile, "--target-dir", "target"];
  await cargo("Compiling the crate", ["rustc", ...library, ...target], {
    ...env,
    CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f"),
  });
  return join("target", TARGET, profile, "spirv_throughline.wasm");
}

/**
 * @param {string} compiled
 * @param {boolean} names
 * @param {NodeJS.ProcessEnv} env
 */
async function bind(compiled, names, env) {
  const tool = ["-p", "throughline-bindgen", "--profile", "tool", "--target-dir", join(cache, "target")];
  const args = [compiled, BINDINGS, ...(names ? ["--names"] : [])];
  await cargo("Generating the bindings", ["run", ...tool, "--", ...args], env);
}

/** @param {boolean} names */
function optimize(names) {
  console.error("  Optimizing");
  // Higher levels take longer and gain nothing. Instances of one generic function compress well as neighbours.
  const passes = ["-O1", "--reorder-functions-by-name", names ? "--debuginfo" : "--strip-debug"];
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  run(process.execPath, ["node_modules/binaryen/bin/wasm-opt", ...features, ...passes, WASM, "-o", WASM]);
}
