// Installs the package as a user does, and checks that it does its main job there.

import assert from "node:assert/strict";
import { join } from "node:path";
import { SAMPLE, SAMPLE_IR, folderWith, opened, outputOf, root } from "../support.js";

/** A tarball of what is built. */
export function packed() {
  const folder = folderWith();
  const [{ filename }] = JSON.parse(outputOf("npm", ["pack", "--json", "--pack-destination", folder], { cwd: root }));
  return join(folder, filename);
}

/** A new project that holds `files`, the sample as shader.spvasm, and the package from `source`. */
export function projectWith(source, files) {
  const cwd = folderWith({ "package.json": '{ "type": "module" }', "shader.spvasm": SAMPLE, ...files });
  outputOf("npm", ["install", "--no-audit", "--no-fund", source], { cwd });
  return cwd;
}

export async function assertMainJob(t, cwd) {
  const script = `
    import { readFileSync } from "node:fs";
    import { read } from "spirv-throughline";
    process.stdout.write((await read(readFileSync("shader.spvasm"))).ir);`;
  assert.equal(outputOf(process.execPath, ["--input-type=module", "--eval", script], { cwd }), SAMPLE_IR);

  const command = join(cwd, "node_modules/.bin/throughline");
  assert.equal(outputOf(command, ["shader.spvasm"], { cwd }), SAMPLE_IR);
  const address = await opened(t, ["shader.spvasm"], { command, cwd });
  assert.match(await (await fetch(address)).text(), /<title>.*Throughline/);
}
