// Slices and uniformity, from the package and the command. The crate's tests hold the analyses to account.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { read, route } from "spirv-throughline";
import { COMMAND, root, spawned } from "./support.js";

const shader = (name) => readFileSync(join(root, `tests/dataflow/${name}.spv`));
const throughline = (name, ...args) => spawned(process.execPath, [COMMAND, "-", ...args], { input: shader(name) });

test("a slice names its inputs or its outputs, and its steps stand in the texts that read gives", async () => {
  const { ir } = await read(shader("components"));
  const { id, inputs, outputs, steps } = await route(shader("components"), "%mixed.z", { slice: "backward" });
  assert.deepEqual([id, inputs.toSorted(), outputs], ["%mixed.z", ["b", "image", "p.gain"], undefined]);
  const lines = steps.slice(1).map(({ place }) => ir.split("\n")[place.ir.line - 1].trim());
  assert.equal(lines.filter((line) => /image_sample|^store %mixed/.test(line)).length, 2);
  assert.equal(lines.filter((line) => /^store/.test(line)).length, 1);
  assert.deepEqual((await route(shader("components"), "partly.w", { slice: true })).inputs, []);
  assert.deepEqual((await route(shader("components"), "p.bias", { slice: "forward" })).outputs, ["partly"]);
  await assert.rejects(route(shader("components"), "%mixed", { slice: "sideways" }), /"slice" must be/);
});

test("--slice and --affects print what route gives", async () => {
  for (const [flag, slice] of Object.entries({ "--slice": "backward", "--affects": "forward" })) {
    const json = JSON.parse(throughline("calls", flag, "%x", "--json").stdout);
    assert.deepEqual(json.route, await route(shader("calls"), "%x", { slice }));
  }
  assert.match(throughline("calls", "--slice", "both.x").stdout, /depends on d\..*\n\nInputs\n.* d, an input\n/);
  assert.match(throughline("calls", "--affects", "a").stdout, /affects (first and early|early and first)\./);
});

test("a component that is not there, or two questions at once, is a wrong call", () => {
  const missing = throughline("calls", "--slice", "%both.z");
  assert.deepEqual([missing.status, missing.stdout], [2, ""]);
  assert.match(missing.stderr, /%both has no component \.z: its type is vec2<f32>/);
  assert.match(throughline("calls", "--slice", "a", "--affects", "a").stderr, /--slice does not go with --affects/);
  assert.match(throughline("calls", "--slice", "a", "--run").stderr, /--run does not go with --slice/);
});

test("uniformity adds warnings and a list, and changes nothing else", async () => {
  const plain = await read(shader("barriers"));
  const { diagnostics, divergent, ...rest } = await read(shader("barriers"), { uniformity: true });
  assert.deepEqual({ ...rest, diagnostics: [] }, plain);
  assert.deepEqual(new Set(diagnostics.map(({ code }) => code)), new Set(["divergent-barrier"]));
  const spelt = ({ ir }) => plain.ir.split("\n")[ir.line - 1].slice(ir.column - 1, ir.endColumn - 1);
  assert.ok(divergent.some(({ name }) => name.startsWith("if_")));
  for (const { name, place } of divergent) assert.equal(spelt(place), name);
  const cause = await route(shader("barriers"), diagnostics[0].route);
  assert.match(cause.origins[0].text, /gl_LocalInvocationID\.x may differ within a workgroup/);
});

test("--uniformity marks the IR and warns, and --trace takes a warning's cause", () => {
  const { status, stdout, stderr } = throughline("derivatives", "--uniformity");
  assert.equal(status, 0);
  assert.match(stdout, /(%\d+):vec2<f32> = load %uv {2}# divergent: \1\n/);
  assert.match(stdout, /load %kind {2}# divergent between quads: /);
  const [, line] = /:(\d+):\d+: warning: .*depends on %uv\.x \[divergent-derivative]/.exec(stderr);
  assert.match(throughline("derivatives", "--trace", `cause:${line}`).stdout, /Origins\n.*The input %uv\.x may differ/);
});

test("--uniformity names only what the compact view shows", () => {
  const lines = throughline("derivatives", "--uniformity", "--view", "compact").stdout.split("\n");
  assert.ok(lines.some((line) => line.endsWith("# divergent")));
  for (const [code, names] of lines.map((line) => line.split(/# divergent[\w ]*: /))) {
    for (const name of names?.split(/, | {2}#.*/) ?? []) assert.ok(code.includes(name), `${code} lacks ${name}`);
  }
});
