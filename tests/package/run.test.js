// `run` and `--run`. What instructions mean is tested in the crate; here the wasm repeats the drivers' cases.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "spirv-throughline";
import { BROKEN, COMMAND, folderWith, root, spawned } from "./support.js";

const bytesOf = (path) => readFileSync(join(root, "tests/runs", path));
const VERTEX = bytesOf("worked/vertex.spv");
const cwd = folderWith({
  "vertex.spv": VERTEX,
  "discard.spv": bytesOf("worked/discard.spv"),
  "endless.spvasm": bytesOf("worked/endless.spvasm"),
  "inputs.json": JSON.stringify({ seed: 5, inputs: { position: [1, 2] } }),
  "bare.json": JSON.stringify({ position: [1, 2] }),
  "cut.json": '{"inputs": ',
});

function throughline(args, input) {
  const { status, stdout, stderr } = spawned(process.execPath, [COMMAND, ...args], { cwd, input });
  return { status, stdout, stderr };
}

test("a run in wasm gives what real drivers gave", async () => {
  const files = readdirSync(join(root, "tests/runs/recorded")).filter((name) => name.endsWith(".jsonl"));
  const lines = files.flatMap((name) => bytesOf(`recorded/${name}`).toString().trim().split("\n"));
  assert.ok(lines.length > 20);
  for (const line of lines) {
    const { module, run: options, outputs } = JSON.parse(line);
    const ran = await run(bytesOf(module), options);
    assert.deepEqual(ran.diagnostics, [], module);
    for (const [key, wanted] of Object.entries(outputs)) {
      const got = [ran.outputs[key]].flat(Infinity);
      const isClose = (at) => {
        const slack = Number.isInteger(wanted[at]) && Number.isInteger(Number(got[at])) ? 0 : 5e-4;
        return got[at] !== null && Math.abs(got[at] - wanted[at]) <= slack * Math.max(1, Math.abs(wanted[at]));
      };
      assert.deepEqual(
        got.map((scalar, at) => (isClose(at) ? wanted[at] : scalar)),
        wanted,
        `${module}, ${key}`,
      );
    }
  }
});

test("a run is plain data, and its inputs repeat it", async () => {
  const first = await run(VERTEX, { seed: 3, passes: ["promote-vars"] });
  assert.deepEqual(structuredClone(first), first);
  assert.deepEqual(Object.keys(first), ["ok", "entry", "inputs", "outputs", "discarded", "steps", "diagnostics"]);
  assert.deepEqual((await run(VERTEX, { inputs: JSON.parse(JSON.stringify(first.inputs)) })).outputs, first.outputs);
});

test("a typed array is a list, a BigInt an integer, and NaN comes back as a string", async () => {
  const { outputs } = await run(VERTEX, { inputs: { position: new Float32Array([NaN, 2]), gl_VertexIndex: 9n } });
  assert.deepEqual([outputs["location 1"], outputs["location 2 component 1"]], [["NaN", null, 2], 9]);
});

test("it resolves for a broken module and for inputs that do not fit", async () => {
  for (const [input, options, code] of [
    [BROKEN, {}, "undefined-id"],
    [VERTEX, { inputs: { position: [1] } }, "bad-input"],
    [VERTEX, { inputs: JSON.parse('{"__proto__": 1}') }, "bad-input"],
    [VERTEX, { entry: "other" }, "no-entry"],
    [VERTEX, { maxSteps: 2 }, "too-many-steps"],
  ]) {
    const { ok, diagnostics } = await run(input, options);
    assert.deepEqual([ok, diagnostics[0].code], [false, code]);
  }
});

test("it rejects on a wrong call, and the next call works", async () => {
  const circle = [];
  circle.push(circle);
  for (const [options, message] of [
    [null, /must be an object/],
    [{ sead: 1 }, /unknown option "sead"; the options are entry, /],
    [{ subgroupSize: 3 }, /a power of two/],
    [{ workgroups: [0] }, /whole numbers from 1/],
    [{ passes: ["nothing"] }, /promote-vars/],
    [{ inputs: { position: () => 1 } }, /cannot be a function/],
    [{ inputs: { position: circle } }, /nests more than/],
  ]) {
    await assert.rejects(run(VERTEX, options), { name: "TypeError", message });
  }
  assert.ok((await run(VERTEX)).ok);
});

test("--run --json prints what run gives, and --seed overrides the file", async () => {
  const { status, stdout } = throughline(["vertex.spv", "--run", "--inputs", "inputs.json", "--seed", "7", "--json"]);
  const ran = await run(VERTEX, { seed: 7, inputs: { position: [1, 2] } });
  assert.deepEqual([status, JSON.parse(stdout)], [0, { file: "vertex.spv", ...ran }]);
});

test("--json keeps the sign of a zero", () => {
  const { stdout } = throughline(["vertex.spv", "--run", "--inputs=-", "--json"], '{"inputs": {"position": [-0, 0]}}');
  assert.deepEqual(JSON.parse(stdout).outputs["location 1"], [-0, null, 0]);
});

test("--run says how the run ended", () => {
  const discarded = throughline(["discard.spv", "--run", "--inputs=-"], '{"inputs": {"alpha": 0}}');
  assert.match(discarded.stdout, /^main discarded its fragment after \d+ steps\.\n/);
  const { status, stdout, stderr } = throughline(["endless.spvasm", "--run", "--inputs=-"], '{"maxSteps": 50}');
  assert.equal(status, 1);
  assert.match(stderr, /^endless.spvasm:\d+:1: error: .* of the loop at %outer.*\n +\d+ \| OpLoopMerge %done/);
  assert.match(stdout, /^%spin was stopped after 50 steps.*Outputs\n {2}argument 0 {2}count {2}1\n$/s);
});

test("a wrong flag or file of options is a wrong call", () => {
  for (const [args, message] of [
    [["--seed", "1"], /--seed needs --compare or --run/],
    [["--run", "--seed", "x"], /--seed takes a number/],
    [["--run", "--trace", "%1"], /does not go with/],
    [["--run", "--inputs", "missing.json"], /cannot read missing.json/],
    [["--run", "--inputs", "cut.json"], /cut.json: not JSON/],
    [["--run", "--inputs", "bare.json"], /bare.json: unknown option "position".*goes under inputs/],
  ]) {
    const { status, stdout, stderr } = throughline(["vertex.spv", ...args]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});
