import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assemble, disassemble, read, run, write } from "spirv-throughline";
import { BROKEN, COMMAND, SAMPLE, SAMPLE_IR, WITH_VARIABLE, folderWith, root, spawned } from "./support.js";

const CALLS = readFileSync(join(root, "tests/passes/inline-early-return.spvasm"), "utf8");
const TWO_OUTPUTS = CALLS.replace('"main" %in %out', "$& %other")
  .replace("OpDecorate %in Flat", "$&\nOpDecorate %other Location 1")
  .replace("%action =", "%other = OpVariable %output Output\n$&")
  .replace("OpStore %out %second", "$&\n%square = OpIMul %uint %x %x\nOpStore %other %square");
const cwd = folderWith({ "a.spvasm": SAMPLE, "broken.spvasm": BROKEN, "calls.spvasm": CALLS, "old.spv": "old" });

const throughline = (args, options) => spawned(process.execPath, [COMMAND, ...args], { cwd, ...options });
const onTerminal = (args, input) =>
  spawned(process.execPath, ["--import", "data:text/javascript,process.stdout.isTTY=true", COMMAND, ...args], {
    cwd,
    input,
  });
const assemblyOf = async (input, options) => (await disassemble((await write(input, options)).binary)).assembly;

test("write gives a binary that reads as the same IR, after the passes", async () => {
  const { ok, binary, diagnostics } = await write(SAMPLE);
  assert.deepEqual([ok, diagnostics, (await read(binary)).ir], [true, [], SAMPLE_IR]);
  assert.match(await assemblyOf(WITH_VARIABLE), /OpVariable/);
  assert.doesNotMatch(await assemblyOf(WITH_VARIABLE, { passes: ["promote-vars"] }), /OpVariable/);
});

test("write keeps the numbers of a binary's ids, and takes the version of a text that states none", async () => {
  const { binary } = await assemble(SAMPLE.replaceAll("%sum", "%900"), { preserveNumericIds: true });
  assert.match(await assemblyOf(binary), /%900 = OpIAdd/);
  assert.match(await assemblyOf(CALLS, { version: "1.2" }), /; Version: 1\.2/);
});

test("a module with errors, or a piece of one, is not written", async () => {
  const failure = async (text) => {
    const { ok, binary, diagnostics } = await write(text);
    return [ok, binary.length, diagnostics[0].code];
  };
  assert.deepEqual(await failure(BROKEN), [false, 0, "undefined-id"]);
  assert.deepEqual(await failure("%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpReturn"), [
    false,
    0,
    "missing-declarations",
  ]);
  await assert.rejects(write(SAMPLE, { passes: ["nope"] }), /unknown pass "nope"/);
  await assert.rejects(write(SAMPLE, { names: "tint" }), /unknown option "names"/);
});

test("extract keeps a function as it is, and drops its callers' code", async () => {
  const { binary } = await write(TWO_OUTPUTS, { extract: "%limit" });
  const { assembly } = await disassemble(binary);
  assert.equal(assembly.match(/OpFunctionCall/g).length, 1);
  assert.match(assembly, /OpUGreaterThan[^]*OpIAdd/);
  assert.doesNotMatch(assembly, /OpIMul|OpVariable/);
  assert.equal((await write(CALLS, { extract: "%nothing" })).diagnostics[0].code, "no-such-value");
});

test("extract keeps what one output depends on, and it computes the same", async () => {
  const inputs = { "location 0": 1 };
  for (const [extract, key, value, gone] of [
    ["%out", "location 0", 4, /OpIMul/],
    ["%other", "location 1", 1, /OpFunctionCall|OpIAdd/],
  ]) {
    const { binary } = await write(TWO_OUTPUTS, { extract });
    assert.doesNotMatch((await disassemble(binary)).assembly, gone);
    assert.deepEqual((await run(binary, { inputs })).outputs, { [key]: value });
  }
});

test("the command writes a binary or assembly, to standard output or to a file", async () => {
  const binary = Buffer.from((await write(CALLS, { passes: ["inline"] })).binary);
  const call = ["calls.spvasm", "--passes", "inline"];
  assert.deepEqual(throughline([...call, "--emit", "binary"], { encoding: "buffer" }).stdout, binary);
  assert.equal(throughline([...call, "-o", "new.spv"]).status, 0);
  assert.deepEqual(readFileSync(join(cwd, "new.spv")), binary);
  assert.match(throughline([...call, "--emit", "assembly"]).stdout, /%double = OpIAdd %uint %x %x/);
  assert.match(throughline(["calls.spvasm", "--extract", "limit", "--names", "source"]).stdout, /call %limit, undef/);
});

test("when the command cannot write, a file that exists stays as it was", () => {
  const { status, stderr } = throughline(["broken.spvasm", "-o", "old.spv"]);
  assert.equal(status, 1);
  assert.match(stderr, /broken\.spvasm:32:34: error: nothing defines %nowhere/);
  assert.equal(throughline(["calls.spvasm", "--extract", "%nothing", "-o", "old.spv"]).status, 2);
  assert.equal(readFileSync(join(cwd, "old.spv"), "utf8"), "old");
  assert.equal(throughline(["broken.spvasm", "-o", "none.spv"]).status, 1);
  assert.ok(!existsSync(join(cwd, "none.spv")));
});

test("a wrong call to write is status 2, with its cause", () => {
  for (const [args, cause] of [
    [["--emit", "glsl"], /--emit takes binary or assembly/],
    [["-o", "a.out"], /needs --emit/],
    [["-o", "no/folder.spv"], /cannot write no\/folder\.spv: no such file/],
    [["--emit", "binary", "--json"], /not go with/],
    [["--emit", "binary", "calls.spvasm"], /one file/],
  ]) {
    const { status, stderr } = throughline(["a.spvasm", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test("a terminal gets no binary, and no control character from a module's strings", () => {
  const { status, stdout, stderr } = onTerminal(["a.spvasm", "--emit", "binary"]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /not written to a terminal/);
  const named = CALLS.replace("OpDecorate %in Flat", 'OpName %x "\x1b[2J"\n$&');
  assert.match(onTerminal(["-", "--emit", "assembly"], named).stdout, /OpName %x "\\u\{1b\}\[2J"/);
});
