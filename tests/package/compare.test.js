// `compare` and `--compare`. What they find is tested in the crate, and the manual's page in docs.test.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, compare, run } from "spirv-throughline";
import { COMMAND, PIPELINE, comparedSides, folderWith, spawned } from "./support.js";

const [good, bad] = comparedSides("wrong-phi-input");
const [fragment] = comparedSides("now-discards");
const cwd = folderWith({
  "good.spvasm": good,
  "bad.spvasm": bad,
  "broken.spvasm": good.replace("%p_result %sum", "%p_result %nowhere"),
  "fragment.spvasm": fragment,
  "once.json": '{ "inputs": { "io": { "count": 1 } } }',
  "misspelt.json": '{ "inputs": { "oi": 1 } }',
});
const command = (args, input) => spawned(process.execPath, [COMMAND, "--compare", ...args], { cwd, input });

test("a pipeline's stages are named by their passes, and the one that miscompiles is found", async () => {
  const { ok, stages } = await compare([PIPELINE]);
  const different = stages.filter(({ behaviour }) => behaviour !== "same");
  assert.deepEqual([ok, stages.length, different.map(({ name }) => name)], [false, 45, ["ssa-rewrite"]]);

  const [{ since, module, difference }] = different;
  assert.deepEqual(difference.inputs, [{ key: "binding 0.0", name: "work.rounds", value: 1 }]);
  const runs = [since, module].map((module, side) => run(PIPELINE, { ...difference.options[side], module }));
  const outputs = (await Promise.all(runs)).map(({ outputs }) => outputs["binding 0.0"][1]);
  assert.deepEqual(outputs, [20, 16]);

  const lines = PIPELINE.split("\n");
  const { before, after } = difference.cause;
  assert.deepEqual([before.value, after.value, after.id], [20, 16, "%109"]);
  assert.equal(lines[after.range.line - 1], after.text);
  assert.deepEqual([lines[before.exit.line - 1], lines[after.exit.line - 1]], ["OpBranch %39", "OpBranch %39"]);
});

test("a binary has no change from its text, and needs no run", async () => {
  const { ok, stages } = await compare([good, { name: "binary", input: (await assemble(good)).binary }]);
  const { name, changes, behaviour, reason } = stages[1];
  assert.deepEqual([ok, name, changes, behaviour, reason], [true, "binary", [], "same", "nothing changed"]);
});

test("with no runs, the changes are listed and the behaviour is unknown", async () => {
  const { stages } = await compare([good, bad], { runs: 0 });
  assert.deepEqual([stages[1].changes.length, stages[1].behaviour], [1, "unknown"]);
});

test("a wrong call is rejected", async () => {
  await assert.rejects(compare(good), /must be an array/);
  await assert.rejects(compare([]), /at least two/);
  await assert.rejects(compare([good, bad], { runs: -1 }), /"runs" must be a whole number/);
  await assert.rejects(compare([good, bad], { passes: [] }), /unknown option "passes"/);
});

test("the command's status says whether a stage is invalid or different", () => {
  assert.equal(command(["good.spvasm", "good.spvasm"]).status, 0);
  assert.equal(command(["good.spvasm", "bad.spvasm"]).status, 1);
  assert.equal(command(["-"], PIPELINE).status, 1);
  assert.equal(command(["good.spvasm", "bad.spvasm", "--inputs", "once.json"]).status, 0);
  assert.equal(JSON.parse(command(["good.spvasm", "bad.spvasm", "--json"]).stdout).stages[1].behaviour, "different");
});

test("the command asks for a second module, and refuses inputs that fit none", () => {
  const alone = command(["good.spvasm"]);
  assert.deepEqual([alone.status, alone.stdout], [2, ""]);
  assert.match(alone.stderr, /good.spvasm holds one module: name another/);
  const misspelt = command(["good.spvasm", "bad.spvasm", "--inputs", "misspelt.json"]);
  assert.deepEqual([misspelt.status, misspelt.stdout], [2, ""]);
  assert.match(misspelt.stderr, /"oi" is no input of main/);
});

test("an invalid stage and an unrelated one get a plain answer, and the others are judged", () => {
  const { status, stdout, stderr } = command(["good.spvasm", "broken.spvasm", "bad.spvasm", "fragment.spvasm"]);
  assert.equal(status, 1);
  assert.match(stdout, /^2 +broken.spvasm .* invalid$/m);
  assert.match(stdout, /^3 +bad.spvasm +1 change +different from stage 1$/m);
  assert.match(stdout, /^4 +fragment.spvasm +unknown: the two have little in common$/m);
  assert.match(stderr, /^broken.spvasm:\d+:\d+: error: nothing defines %nowhere/);
});
