// These install the last commit, so they do not see changes that are not committed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SAMPLE, SAMPLE_IR, folderWith, outputOf, root } from "../support.js";
import { assertEveryJob, projectWith } from "./support.js";

const url = pathToFileURL(root).href;
const commit = outputOf("git", ["rev-parse", "HEAD"], { cwd: root }).trim();

test("npm builds a git install, which does every job", async (t) => {
  await assertEveryJob(t, projectWith(`git+${url}#${commit}`));
});

test("a Rust project uses the crate by its git URL, and builds nothing for wasm", () => {
  const cwd = folderWith({
    "Cargo.toml": `
      [package]
      name = "consumer"
      edition = "2024"
      [dependencies]
      spirv-throughline = { git = "${url}", rev = "${commit}" }`,
    "src/shader.spvasm": SAMPLE,
    "src/main.rs": `
      use spirv_throughline::{Input, ReadOptions, read};
      fn main() {
          print!("{}", read(Input::Text(include_str!("shader.spvasm")), &ReadOptions::default()).ir);
      }`,
  });
  assert.equal(outputOf("cargo", ["run", "--quiet"], { cwd }), SAMPLE_IR);
  const built = outputOf("cargo", ["tree", "--prefix", "none"], { cwd });
  assert.match(built, /^spirv-throughline /m);
  assert.doesNotMatch(built, /^(wasm-bindgen|js-sys|web-sys|tsify|serde-wasm-bindgen) /m);
});
