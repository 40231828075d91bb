import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { assemble, disassemble, read } from "spirv-throughline";
import { BROKEN, SAMPLE, SAMPLE_IR, WITH_VARIABLE, longModule, outputOf, positionOf, root } from "./support.js";

const { binary } = await assemble(SAMPLE);
const textAt = (text, { line, column, endColumn }) => text.split("\n")[line - 1].slice(column - 1, endColumn - 1);
const wordAt = (bytes, index) => Buffer.from(bytes).readUint32LE(4 * index);

test("read gives the IR, and a trace whose places hold the value", async () => {
  const { ok, assembly, ir, diagnostics, traces } = await read(SAMPLE);
  assert.deepEqual({ ok, assembly, ir, diagnostics }, { ok: true, assembly: SAMPLE, ir: SAMPLE_IR, diagnostics: [] });
  assert.equal(traces.length, 1);
  const [{ id, definition, hops, uses }] = traces;
  assert.equal(id, "%sum");
  assert.equal(textAt(assembly, definition.assembly), "%sum");
  assert.equal(textAt(ir, definition.ir), "%3");
  assert.deepEqual(
    hops.map(({ control, exits, arrives }) => [
      control,
      exits.map((exit) => textAt(ir, exit.ir)),
      textAt(ir, arrives.ir),
    ]),
    [["loop_1", ["%3", "%3"], "%2"]],
  );
  assert.deepEqual(
    uses.map((use) => textAt(assembly, use.assembly)),
    ["%sum"],
  );
});

test("links has an assembly line for each line of the IR", async () => {
  const { ir, links } = await read(SAMPLE);
  assert.ok(links instanceof Uint32Array);
  assert.equal(links.length, ir.trimEnd().split("\n").length);
  assert.equal(links[positionOf(ir, "spirv.add").line - 1], positionOf(SAMPLE, "OpIAdd").line);
});

test("a reading is plain data that outlives later calls", async () => {
  const reading = await read(SAMPLE);
  const copy = structuredClone(reading);
  await read(longModule(20_000));
  assert.deepEqual(reading, copy);
});

test("calls may overlap", async () => {
  const readings = await Promise.all([SAMPLE, BROKEN, binary].map((input) => read(input)));
  assert.deepEqual(
    readings.map(({ ok }) => ok),
    [true, false, true],
  );
});

test("names and passes change the IR", async () => {
  assert.match((await read(SAMPLE, { names: "source" })).ir, /exit_loop %sum/);
  assert.deepEqual((await read(WITH_VARIABLE, { names: undefined, passes: undefined })).traces, []);
  const { traces } = await read(WITH_VARIABLE, { passes: ["promote-vars"] });
  const { stores, loads } = traces.find(({ id }) => id === "%total");
  assert.deepEqual([stores.length, loads.length], [1, 1]);
});

test("every kind of input gives the same IR", async () => {
  const padded = new Uint8Array([0, ...binary, 0]);
  const inputs = {
    Uint8Array: binary,
    Buffer: Buffer.from(binary),
    ArrayBuffer: binary.buffer,
    Uint32Array: new Uint32Array(binary.buffer),
    "part of a buffer, not aligned": padded.subarray(1, -1),
    "big-endian": Buffer.from(binary).swap32(),
    "another realm's array": runInNewContext("Uint8Array.from(binary)", { binary }),
    "UTF-8": Buffer.from(SAMPLE),
    "UTF-16LE": Buffer.from(`\ufeff${SAMPLE}`, "utf16le"),
    "UTF-16BE": Buffer.from(`\ufeff${SAMPLE}`, "utf16le").swap16(),
  };
  for (const [name, input] of Object.entries(inputs)) assert.equal((await read(input)).ir, SAMPLE_IR, name);
});

test("each pasted form gives the clean file's IR from its bytes", async () => {
  const folder = join(root, "tests/pasted");
  const clean = await read(readFileSync(join(folder, "clean.spvasm")));
  const names = readdirSync(folder).filter((name) => name.includes(".") && name !== "README.md");
  assert.ok(clean.ok && names.length > 20);
  for (const name of names) {
    const { ok, ir } = await read(readFileSync(join(folder, name)));
    assert.deepEqual({ ok, ir }, { ok: true, ir: clean.ir }, name);
  }
});

test("a fault is a diagnostic at its place, in UTF-16 columns, and the text is kept", async () => {
  const text = BROKEN.replace("%copy =", '%name = OpString "😀é" %copy =');
  for (const input of [BROKEN, text]) {
    const { ok, assembly, diagnostics } = await read(input);
    const { severity, line, column } = diagnostics.find(({ code }) => code === "undefined-id");
    assert.deepEqual({ ok, assembly, severity }, { ok: false, assembly: input, severity: "error" });
    assert.deepEqual({ line, column }, positionOf(input, "%nowhere"));
  }
});

test("read resolves whatever the input holds", async () => {
  const cuts = Array.from({ length: 20 }, (_, length) => binary.subarray(0, length));
  for (const input of ["", "\0", "\ud800", "%", binary.subarray(0, -2), Uint8Array.of(0xff, 0xfe, 1), ...cuts]) {
    const { ok, diagnostics } = await read(input);
    assert.equal(ok, false);
    assert.equal(diagnostics[0].severity, "error");
    assert.notEqual(diagnostics[0].code, "internal-error");
  }
});

test("assemble and disassemble undo each other", async () => {
  const { ok, assembly } = await disassemble(binary, { rawIds: true });
  assert.ok(ok);
  assert.doesNotMatch(assembly, /%[a-z]/);
  assert.match((await disassemble(binary)).assembly, /%int_1 = OpConstant %int 1/);
  assert.deepEqual((await assemble(assembly, { preserveNumericIds: true })).binary, binary);
});

test("assemble writes the version that it is given, else the text's, else 1.6", async () => {
  const versionOf = async (...call) => wordAt((await assemble(...call)).binary, 1);
  assert.equal(await versionOf(SAMPLE), 0x10600);
  assert.equal(await versionOf(`; Version: 1.2\n${SAMPLE}`), 0x10200);
  assert.equal(await versionOf(`; Version: 1.2\n${SAMPLE}`, { version: "1.3" }), 0x10300);
});

test("assemble keeps numeric ids only on request", async () => {
  const idOf = async (options) => wordAt((await assemble("%42 = OpTypeVoid", options)).binary, 6);
  assert.deepEqual([await idOf(), await idOf({ preserveNumericIds: true })], [1, 42]);
});

test("assemble and disassemble answer bad input with diagnostics", async () => {
  for (const { ok, diagnostics } of [await assemble("OpNothing"), await disassemble(binary.subarray(0, 26))]) {
    assert.deepEqual([ok, diagnostics[0].severity], [false, "error"]);
  }
});

test("a wrong call rejects with a TypeError that says what is right", async () => {
  const calls = [
    [() => read(), /a string, a Uint8Array.*not Undefined/],
    [() => read([3, 2, 35, 7]), /not Array/],
    [() => read(new Float32Array(5)), /not Float32Array/],
    [() => read(SAMPLE, null), /options must be an object/],
    [() => read(SAMPLE, { name: "tint" }), /unknown option "name".*names, passes/],
    [() => read(SAMPLE, { names: 1 }), /"names" must be a string/],
    [() => read(SAMPLE, { names: "short" }), /short.*tint.*source/],
    [() => read(SAMPLE, { passes: "promote-vars" }), /"passes" must be an array/],
    [() => read(binary, { passes: ["unroll"] }), /unroll.*promote-vars/],
    [() => assemble(binary), /must be a string/],
    [() => assemble(SAMPLE, { version: 1.3 }), /"version" must be a string/],
    [() => assemble(SAMPLE, { version: "1.9" }), /1\.9.*1\.6/],
    [() => disassemble(SAMPLE), /not String/],
    [() => disassemble(binary, { rawIds: "yes" }), /"rawIds" must be a boolean/],
  ];
  for (const [call, message] of calls) await assert.rejects(call, { name: "TypeError", message });
  assert.equal((await read(SAMPLE)).ir, SAMPLE_IR);
});

/** Runs a script in a Node whose wasm memory cannot grow past 8 MiB, and gives the JSON that it prints. */
function withLittleMemory(script) {
  const imports = `
    import { assemble, disassemble, read } from "spirv-throughline";
    import { SAMPLE, longModule } from "./tests/package/support.js";
    const print = (value) => console.log(JSON.stringify(value));`;
  const args = ["--wasm-max-mem-pages=128", "--input-type=module", "--eval", imports + script];
  return JSON.parse(outputOf(process.execPath, args, { cwd: root }));
}

test("input past 64 MiB is refused without entering the wasm", () => {
  const answers = withLittleMemory(`
    const bytes = new Uint8Array(2 ** 26 + 1), text = " ".repeat(2 ** 26 + 1);
    const answers = await Promise.all([read(bytes), read(text), assemble(text), disassemble(bytes)]);
    print(answers.map(({ ok, diagnostics }) => [ok, ...diagnostics.map(({ code }) => code)]));`);
  assert.deepEqual(answers, Array(4).fill([false, "input-too-large"]));
});

test("a trap is a diagnostic that keeps the text, and harms no call before or after it", () => {
  const { trapped, kept, irs } = withLittleMemory(`
    const text = longModule(100_000);
    const [before, failed, after] = await Promise.all([read(SAMPLE), read(text), read(SAMPLE)]);
    await read(text);
    const irs = [before.ir, after.ir, (await read(SAMPLE)).ir];
    print({ trapped: [failed.ok, failed.diagnostics[0].code], kept: failed.assembly === text, irs });`);
  assert.deepEqual(
    { trapped, kept, irs },
    { trapped: [false, "internal-error"], kept: true, irs: Array(3).fill(SAMPLE_IR) },
  );
});

test("the compact view has the same traces, at places of its own", async () => {
  const { ir, traces } = await read(SAMPLE, { names: "source", view: "compact" });
  assert.equal(textAt(ir, traces[0].hops[0].exits[0].ir), "%sum");
  assert.match(ir, /exit loop_1 \(%sum\)/);
  await assert.rejects(read(SAMPLE, { view: "short" }), /unknown view "short"; the known ones are: tint, compact/);
  await assert.rejects(read(SAMPLE, { sourceLines: 1 }), /"sourceLines" must be a boolean/);
});
