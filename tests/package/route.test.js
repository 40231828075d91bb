// `route`, and the command's `--trace`, which gives the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assemble, read, route } from "spirv-throughline";
import { BROKEN, COMMAND, SAMPLE, WITH_VARIABLE, positionOf, spawned } from "./support.js";

const throughline = (input, ...args) => spawned(process.execPath, [COMMAND, "-", ...args], { input });
const roles = (steps) => steps.map(({ role }) => role).join(" ");
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a route's places are in the texts that read gives, for a text and for a binary", async () => {
  const binary = (await assemble(SAMPLE)).binary;
  for (const input of [SAMPLE, binary]) {
    const { ir, traces } = await read(input);
    const { ok, steps } = await route(input, traces[0].id);
    assert.deepEqual([ok, roles(steps)], [true, "definition exit exit arrival use"]);
    assert.match(ir.split("\n")[steps[1].place.ir.line - 1], /exit_loop %3/);
    assert.deepEqual(steps[1].place, traces[0].hops[0].exits[0]);
  }
});

test("a load's route has its stores, and each of those the id of a route of its own", async () => {
  const { origins } = await route(WITH_VARIABLE, "%copy");
  assert.equal(origins[0].route, `store:${positionOf(WITH_VARIABLE, "OpStore").line}`);
  assert.equal(roles((await route(WITH_VARIABLE, origins[0].route)).steps), "definition load");
  const followed = await route(WITH_VARIABLE, "%copy", { passes: ["promote-vars"] });
  assert.equal(roles(followed.origins), "store exit exit arrival");
});

test("route resolves whatever the input holds, and rejects a wrong call", async () => {
  const missing = await route(SAMPLE, "%nothing");
  assert.deepEqual([missing.ok, codes(missing), missing.steps], [false, ["no-such-value"], []]);
  const broken = await route(BROKEN, "%sum");
  assert.deepEqual([broken.ok, codes(broken), roles(broken.steps)], [false, ["undefined-id"], "definition"]);
  assert.deepEqual(codes(await route(new Uint8Array(65 << 20), "%sum")), ["input-too-large"]);
  await assert.rejects(route(SAMPLE, 3), /the id must be a string/);
  await assert.rejects(route(SAMPLE, "%sum", { name: "source" }), /unknown option "name"/);
  await assert.rejects(route(SAMPLE, "%sum", null), /must be an object/);
});

test("--json with --trace has the route, though a load has no trace", async () => {
  const json = JSON.parse(throughline(WITH_VARIABLE, "--json", "--trace", "%copy").stdout);
  assert.deepEqual([json.traces, json.route], [[], await route(WITH_VARIABLE, "%copy")]);
});

test("--trace takes a name that the IR prints, in either naming", () => {
  const { stdout } = throughline(SAMPLE, "--trace", "%sum");
  for (const name of ["%sum_1", "%2", "%3"]) {
    const traced = throughline(SAMPLE, "--trace", name);
    assert.deepEqual([traced.status, traced.stdout, traced.stderr], [0, stdout, ""], name);
  }
});

test("--trace names both readings of a number that is also an id of the assembly", () => {
  const input = SAMPLE.replace("%copy", "%3");
  const { status, stdout, stderr } = throughline(input, "--trace", "%3");
  assert.deepEqual([status, stdout.split(":")[0]], [0, "%3"]);
  assert.match(stderr, /warning: .*assembly's %3, on line 32.*%3 of the IR.*%sum on line 20 \[ambiguous-name]/);
  assert.equal(throughline(input, "--trace", "%3", "--names", "source").stderr, "");
});
