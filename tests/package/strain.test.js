// The package and the command on input that is large, changing or hostile to a terminal.

import assert from "node:assert/strict";
import { closeSync, openSync } from "node:fs";
import { test } from "node:test";
import { assemble, disassemble, read } from "spirv-throughline";
import { COMMAND, SAMPLE, SAMPLE_IR, folderWith, outputOf, spawned } from "./support.js";

const { binary } = await assemble(SAMPLE);

test("a call takes its input at once, so the caller may reuse or transfer the bytes", async () => {
  const { assembly } = await disassemble(binary);
  for (const spoil of [(bytes) => bytes.fill(0), ({ buffer }) => structuredClone(buffer, { transfer: [buffer] })]) {
    const bytes = binary.slice();
    const calls = [read(bytes), disassemble(bytes.buffer)];
    spoil(bytes);
    const [reading, disassembled] = await Promise.all(calls);
    assert.deepEqual([reading.ir, disassembled.assembly], [SAMPLE_IR, assembly]);
  }
});

test("--json is written in pieces, which together are the reading", async () => {
  // Strings of 8 million characters stand in for those that no string can hold.
  const limited = `data:text/javascript,
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (text, done) => text.length < 8e6 && write(text, done);`;
  const input = `; ${"😀\x1b".repeat(2 ** 20)}\n${SAMPLE}`;
  const line = outputOf(process.execPath, ["--import", limited, COMMAND, "--json", "-"], { input });
  const reading = await read(input);
  assert.deepEqual(JSON.parse(line), { file: "<stdin>", ...reading, links: [...reading.links] });
});

test("printing the IR makes no traces", () => {
  // Each of the uses would be three objects of a trace, and together they would not fit in the heap.
  const uses = Array.from(
    { length: 8 },
    (_, at) => `%use${at} = OpCompositeConstruct %list ${"%sum ".repeat(60_000)}\n`,
  );
  const input = SAMPLE.replace("%true =", "%n = OpConstant %int 60000\n%list = OpTypeArray %int %n\n$&").replace(
    "OpReturn",
    `${uses.join("")}$&`,
  );
  assert.match(outputOf(process.execPath, ["--max-old-space-size=40", COMMAND, "-"], { input }), /exit_loop/);
});

test("no mark of direction reaches the terminal, in the IR, a message, an excerpt or JSON", () => {
  const marks = "\u061c\u200e\u200f\u202a\u202e\u2066\u2069";
  const named = SAMPLE.replace("%void =", `OpDecorate %sum UserSemantic "${marks}"\nOpName %sum "a${marks}"\n$&`);
  for (const input of [named, SAMPLE.replace("OpIAdd", `OpIAdd${marks}`)]) {
    for (const flags of [[], ["--json"]]) {
      const { stdout, stderr } = spawned(process.execPath, [COMMAND, "-", ...flags], { input });
      assert.doesNotMatch(stdout + stderr, /\p{Bidi_Control}/u);
      assert.match(stdout + stderr, /\\u\{?200f/);
    }
  }
});

test("a folder on standard input is a wrong call", { skip: process.platform === "win32" }, () => {
  const folder = openSync(folderWith());
  const { status, stderr } = spawned(process.execPath, [COMMAND, "-"], { stdio: [folder, "pipe", "pipe"] });
  closeSync(folder);
  assert.equal(status, 2);
  assert.match(stderr, /cannot read <stdin>: .*directory/);
});
