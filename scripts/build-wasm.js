// Compiles the crate to wasm and writes it, with its bindings and their types, to build/wasm.

import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.js";
import { cache, output, root, run } from "./shell.js";
import { TARGET, wasmEnvironment } from "./toolchain.js";

export const WASM = "build/wasm/throughline_bg.wasm";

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
  const compiled = compile(quick ? "wasm-quick" : "wasm", env);
  const inputs = [compiled, "scripts/bindgen", "scripts/build-wasm.js", "package-lock.json"];
  await unlessFresh({ name: "bindings", inputs, outputs: [WASM], variant: String(names) }, () => {
    const tool = ["-p", "throughline-bindgen", "--profile", "tool", "--target-dir", join(cache, "target")];
    run("cargo", ["run", ...tool, "--", compiled, "build/wasm", ...(names ? ["--names"] : [])], { env });
    if (quick) return;
    const flags = ["-O2", ...FEATURES.map((feature) => `--enable-${feature}`), ...(names ? ["--debuginfo"] : [])];
    run(process.execPath, ["node_modules/binaryen/bin/wasm-opt", ...flags, WASM, "-o", WASM]);
  });
}

/**
 * @param {string} profile
 * @param {NodeJS.ProcessEnv} env
 * @returns {string} The path of the wasm file.
 */
function compile(profile, env) {
  // Panic messages hold the paths of source files, which must not tell where the wasm was built.
  const flags = [
    `--remap-path-prefix=${root}=throughline`,
    `--remap-path-prefix=${env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
    `--remap-path-prefix=${output("rustc", ["--print", "sysroot"], env)}=rust`,
    "-Ctarget-feature=+simd128",
  ];
  // Cargo optimizes across crates only if a cdylib is all that it makes.
  const library = ["-p", "spirv-throughline", "--lib", "--crate-type", "cdylib", "--features", "wasm"];
  run("cargo", ["rustc", ...library, "--target", TARGET, "--profile", profile, "--target-dir", "target"], {
    env: { ...env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
  });
  return join("target", TARGET, profile, "spirv_throughline.wasm");
}
