// Compiles the crate to wasm twice, and writes each with its bindings and their types to a folder of build/.
//
// The page and the command ask an analysis for routes, hovers and graphs. `read`, `assemble` and `disassemble` do
// not, so the wasm that other programs embed is built without that code.

import { cpSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessFresh } from "./fresh.js";
import { cache, output, root, run } from "./shell.js";
import { TARGET, wasmEnvironment } from "./toolchain.js";

/** With the queries. The TypeScript sources import this one. */
export const FULL = "build/wasm";
/** Without them. The package's entry is bundled with this one instead. */
export const LEAN = "build/wasm-lean";
export const WASM = "throughline_bg.wasm";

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
 * @param {boolean} mode.quick Leaves out most optimization, and compiles once.
 * @param {boolean} mode.names Keeps the names of functions, for stack traces and profiles.
 */
export async function buildWasm({ quick, names }) {
  const env = wasmEnvironment();
  const sources = ["crate/src", "crate/build", "crate/Cargo.toml", "Cargo.toml", "Cargo.lock"];
  const inputs = [...sources, "scripts/bindgen", "scripts/build-wasm.js", "package-lock.json"];
  const outputs = [join(FULL, WASM), join(LEAN, WASM)];
  const variant = `${quick} ${names} ${output("rustc", ["--version"], env)}`;
  await unlessFresh({ name: "wasm", inputs, outputs, variant }, () => {
    const profile = quick ? "wasm-quick" : "wasm";
    rmSync(join(root, LEAN), { recursive: true, force: true });
    bind(compile(profile, "queries", env), FULL, names, env);
    if (quick) return cpSync(join(root, FULL), join(root, LEAN), { recursive: true });
    bind(compile(profile, "wasm", env), LEAN, names, env);
    shrink(join(LEAN, WASM), names);
  });
}

/**
 * @param {string} profile
 * @param {string} feature
 * @param {NodeJS.ProcessEnv} env
 * @returns {string} The path of the wasm file.
 */
function compile(profile, feature, env) {
  // Panic messages hold the paths of source files, which must not tell where the wasm was built.
  const flags = [
    `--remap-path-prefix=${env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
    `--remap-path-prefix=${output("rustc", ["--print", "sysroot"], env)}=rust`,
    "-Ctarget-feature=+simd128",
    // Even when it optimizes for size, LLVM inlines large functions that are marked #[inline]. This lowers the bar.
    "-Cllvm-args=-inlinehint-threshold=200",
  ];
  // Cargo optimizes across crates only if a cdylib is all that it makes.
  const library = ["-p", "spirv-throughline", "--lib", "--crate-type", "cdylib", "--features", feature];
  run("cargo", ["rustc", ...library, "--target", TARGET, "--profile", profile, "--target-dir", "target"], {
    env: { ...env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
  });
  return join("target", TARGET, profile, "spirv_throughline.wasm");
}

/**
 * @param {string} compiled
 * @param {string} folder
 * @param {boolean} names
 * @param {NodeJS.ProcessEnv} env
 */
function bind(compiled, folder, names, env) {
  const tool = ["-p", "throughline-bindgen", "--profile", "tool", "--target-dir", join(cache, "target")];
  run("cargo", ["run", ...tool, "--", compiled, folder, ...(names ? ["--names"] : [])], { env });
}

/**
 * @param {string} path
 * @param {boolean} names
 */
function shrink(path, names) {
  // Merging large functions into their one caller would make the file compress worse.
  // The second round finds about 1 kB more.
  const passes = ["--one-caller-inline-max-function-size=20", "-Oz", "-Oz", ...(names ? ["--debuginfo"] : [])];
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  run(process.execPath, ["node_modules/binaryen/bin/wasm-opt", ...features, ...passes, path, "-o", path]);
}
