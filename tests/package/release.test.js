// A script written against release 0.1.0, with the answers that it got. It never changes, and imports no test's helpers.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { assemble, disassemble, read } from "spirv-throughline";

const manifest = createRequire(import.meta.url).resolve("spirv-throughline/package.json");
const command = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.throughline);
const cwd = join(import.meta.dirname, "../release/modules");
const textOf = (name) => readFileSync(join(cwd, name), "utf8");
const throughline = (args, input) => spawnSync(process.execPath, [command, ...args], { cwd, input, encoding: "utf8" });

const TEXT = textOf("multi-exit.spvasm");
const IR = textOf("multi-exit.answers").replace(/^.*?\n\n/s, "");
const BROKEN = TEXT.replace("OpBranch %after", "OpBranch %body");

const textAt = (text, { line, column, endLine, endColumn }) =>
  line === endLine && text.split("\n")[line - 1].slice(column - 1, endColumn - 1);

test("read ties the two texts", async () => {
  const { ok, assembly, ir, diagnostics, traces, links } = await read(TEXT, { names: "source", passes: [] });
  assert.deepEqual([ok, assembly, diagnostics, traces.length], [true, TEXT, [], 1]);
  const [{ id, definition, hops, uses, stores, loads }] = traces;
  const [{ control, exits, arrives, into }] = hops;
  assert.deepEqual([id, control, into, stores, loads], ["%sum", "loop_1", undefined, undefined, undefined]);
  assert.deepEqual(
    [definition, ...exits, arrives, ...uses].map((place) => [place.assembly.line, textAt(ir, place.ir)]),
    [
      [20, "%sum"],
      [24, "%sum"],
      [26, "%sum"],
      [20, "%sum_1"],
      [32, "%sum_1"],
    ],
  );
  assert.equal(textAt(assembly, definition.assembly), "%sum");
  assert.ok(links instanceof Uint32Array);
  assert.equal(links[definition.ir.line - 1], 20);
});

test("read takes a text, bytes, words or a buffer", async () => {
  const { binary } = await assemble(TEXT);
  const { buffer } = binary.slice();
  for (const input of [TEXT, Buffer.from(TEXT), binary, new Uint32Array(buffer), buffer]) {
    assert.equal((await read(input)).ir, IR);
  }
  assert.equal((await read(TEXT, { names: "tint", passes: undefined })).ir, IR);
});

test("a promoted variable has stores and loads, and hops into itself", async () => {
  const text = textOf("loop-with-several-exits.spvasm");
  const { traces } = await read(text, { passes: ["promote-vars"] });
  const { id, stores, loads } = traces.find((trace) => trace.stores);
  assert.match(text.split("\n")[stores[0].assembly.line - 1], /OpStore/);
  assert.match(text.split("\n")[loads[0].assembly.line - 1], /OpLoad/);
  assert.ok(traces.some(({ hops }) => hops.some(({ into }) => into === id)));
});

test("a bad branch has a place, an edge and a related place", async () => {
  const { ok, diagnostics } = await read(BROKEN);
  const [{ severity, code, message, edge, related }] = diagnostics;
  assert.deepEqual([ok, severity, code], [false, "error", "back-edge-to-non-loop"]);
  assert.deepEqual([edge.from, edge.to], ["%left", "%body"]);
  assert.deepEqual([textAt(BROKEN, diagnostics[0]), textAt(BROKEN, related[0])], ["%body", "%body"]);
  assert.match(message, /%left/);
  assert.match(related[0].message, /%body/);
});

test("assemble and disassemble", async () => {
  const { ok, binary, diagnostics } = await assemble("%7 = OpTypeFloat 32", {
    version: "1.3",
    preserveNumericIds: true,
  });
  const words = [...new Uint32Array(binary.slice().buffer)];
  assert.deepEqual([ok, diagnostics, words[1], words.slice(5)], [true, [], 0x10300, [0x30016, 7, 32]]);
  assert.match((await disassemble(binary)).assembly, /%float = OpTypeFloat 32\n$/);
  const raw = await disassemble(binary, { rawIds: true });
  assert.deepEqual([raw.ok, raw.diagnostics], [true, []]);
  assert.match(raw.assembly, /%7 = OpTypeFloat 32\n$/);
  const refused = await assemble("OpNoSuchThing");
  assert.deepEqual([refused.ok, refused.binary.length, refused.diagnostics[0].severity], [false, 0, "error"]);
});

test("a wrong call rejects with a TypeError", async () => {
  await assert.rejects(read(7), TypeError);
  await assert.rejects(read(TEXT, { passes: ["no-such-pass"] }), TypeError);
  await assert.rejects(assemble(TEXT, { version: "9.9" }), TypeError);
  await assert.rejects(disassemble(TEXT), TypeError);
});

test("the command's options and exit statuses", async () => {
  const file = "multi-exit.spvasm";
  assert.equal(throughline([file]).stdout, IR);
  assert.equal(throughline(["-", file], TEXT).stdout, `# <stdin>\n${IR}# ${file}\n${IR}`);
  const variables = "loop-with-several-exits.spvasm";
  const { ir } = await read(textOf(variables), { names: "source", passes: ["promote-vars"] });
  assert.equal(throughline([variables, "--names", "source", "--passes", "promote-vars"]).stdout, ir);
  assert.match(throughline([file, "--trace", "%sum"]).stdout, /multi-exit\.spvasm:24:\d+:/);
  for (const flag of ["-h", "--help"]) assert.match(throughline([flag]).stdout, /Usage: throughline/);
  for (const flag of ["-V", "--version"]) assert.match(throughline([flag]).stdout, /^throughline \d+\.\d+\.\d+/);

  const broken = throughline(["-"], BROKEN);
  assert.match(broken.stderr, /^<stdin>:24:25: error: .* \[back-edge-to-non-loop\]$/m);
  const wrong = [["--no-such-flag"], ["no-such-file"], [file, "--trace", "nothing"]].map((args) => throughline(args));
  assert.deepEqual(
    [throughline([file]), broken, ...wrong].map(({ status }) => status),
    [0, 1, 2, 2, 2],
  );
});

test("--json gives a reading, and with --trace only that id's trace", async () => {
  const name = "continue-phis.spvasm";
  const reading = await read(textOf(name));
  const json = JSON.parse(throughline([name, "--json"]).stdout);
  assert.deepEqual([json.file, json.links], [name, [...reading.links]]);
  for (const field of ["ok", "assembly", "ir", "diagnostics", "traces"]) assert.deepEqual(json[field], reading[field]);
  const [first, second] = reading.traces;
  assert.ok(second);
  assert.deepEqual(JSON.parse(throughline([name, "--json", "--trace", first.id]).stdout).traces, [first]);
});

test("--open serves the page", async (t) => {
  const env = { ...process.env, PORT: "0", BROWSER: "none" };
  const child = spawn(process.execPath, [command, "--open", "multi-exit.spvasm"], { cwd, env });
  t.after(() => child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  const response = await fetch(/http:\/\/127\.0\.0\.1:\S+/.exec(line)[0]);
  assert.match(await response.text(), /<title>.*Throughline/);
});
