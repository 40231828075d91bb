// Installs the package as a user does, and checks that every export and flag works there.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SAMPLE, SAMPLE_IR, folderWith, opened, outputOf, root } from "../support.js";

/** Between them they have every flag. */
const CALLS = [
  ["--view compact --names source --source-lines --uniformity --module 1", /exit loop_1 \(%sum\)/],
  ["--passes remove-dead --json", /^\{(?!.*loop_1).*"ok":true/],
  ["--trace %sum", /both exits carry it/],
  ["--slice %copy", /^%copy.* depends on/m],
  ["--affects %sum", /^%sum.* affects/m],
  ["--run --inputs inputs.json --entry main --seed 2", /^main ran in/],
  ["--emit binary -o shader.spv", /^$/],
  ["shader.spv --compare --runs 2", /nothing changed/],
  ["--extract %main --emit assembly", /OpLoopMerge/],
  ["--version", /\d\.\d/],
];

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

export async function assertEveryJob(t, cwd) {
  const script = `
    import { readFileSync } from "node:fs";
    import { assemble, compare, disassemble, read, route, run, write } from "spirv-throughline";
    const text = readFileSync("shader.spvasm", "utf8");
    const { binary } = await write(text);
    const answers = [assemble(text), disassemble(binary), route(text, "%sum"), run(text), compare([text, binary])];
    process.stdout.write((await read(binary)).ir + (await Promise.all(answers)).map(({ ok }) => ok));`;
  assert.equal(
    outputOf(process.execPath, ["--input-type=module", "--eval", script], { cwd }),
    `${SAMPLE_IR}true,true,true,true,true`,
  );

  const command = join(cwd, "node_modules/.bin/throughline");
  assert.equal(outputOf(command, ["shader.spvasm"], { cwd }), SAMPLE_IR);
  writeFileSync(join(cwd, "inputs.json"), "{}");
  for (const [flags, expected] of CALLS) {
    assert.match(outputOf(command, ["shader.spvasm", ...flags.split(" ")], { cwd }), expected);
  }
  const called = [...CALLS.flatMap(([flags]) => flags.split(" ")), "--open"];
  const listed = outputOf(command, ["--help"]).match(/(?<=^ {2})--[\w-]+/gm);
  assert.deepEqual(
    listed.filter((flag) => !called.includes(flag)),
    [],
  );
  const address = await opened(t, ["shader.spvasm"], { command, cwd });
  assert.match(await (await fetch(address)).text(), /<title>.*Throughline/);
}
