import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { assemble, read } from "spirv-throughline";
import { BROKEN, COMMAND, SAMPLE, SAMPLE_IR, WITH_VARIABLE } from "./support.js";
import { folderWith, longModule, positionOf, root, spawned } from "./support.js";

const { binary } = await assemble(SAMPLE);
const LONG = longModule(30_000);
const cwd = folderWith({ "a.spvasm": SAMPLE, "a.spv": binary, "broken.spvasm": BROKEN, "long.spvasm": LONG });

function throughline(args, input) {
  const { status, stdout, stderr } = spawned(process.execPath, [COMMAND, ...args], { cwd, input });
  return { status, stdout, stderr };
}

test("it prints the IR of a text, a binary or standard input", () => {
  for (const call of [[["a.spvasm"]], [["a.spv"]], [["-"], SAMPLE], [["-"], binary]]) {
    assert.deepEqual(throughline(...call), { status: 0, stdout: SAMPLE_IR, stderr: "" });
  }
});

test("several files each get a heading, and the worst one gives the status", () => {
  assert.equal(throughline(["a.spvasm", "a.spv"]).stdout, `# a.spvasm\n${SAMPLE_IR}# a.spv\n${SAMPLE_IR}`);
  assert.equal(throughline(["broken.spvasm", "a.spv"]).status, 1);
  const { status, stdout } = throughline(["missing.spv", "broken.spvasm", "a.spv"]);
  assert.equal(status, 2);
  assert.ok(stdout.endsWith(`# a.spv\n${SAMPLE_IR}`));
});

test("--names and --passes are the options of read", async () => {
  const { ir } = await read(WITH_VARIABLE, { names: "source", passes: ["promote-vars"] });
  assert.equal(throughline(["-", "--names", "source", "--passes=promote-vars"], WITH_VARIABLE).stdout, ir);
});

test("a diagnostic has its place, its code, the source line and a caret", async () => {
  const { status, stderr } = throughline(["broken.spvasm"]);
  const [{ line, column, message }] = (await read(BROKEN)).diagnostics;
  assert.equal(status, 1);
  assert.deepEqual(stderr.split("\n"), [
    `broken.spvasm:${line}:${column}: error: ${message} [undefined-id]`,
    `   ${line} |        %copy = OpCopyObject %int %nowhere`,
    "      |                                  ^~~~~~~~",
    "",
  ]);
});

test("related places follow as notes", () => {
  const { stderr } = throughline(["-"], SAMPLE.replace("%copy =", "%sum ="));
  const { line, column } = positionOf(SAMPLE, "%sum =");
  assert.match(stderr, new RegExp(`^<stdin>:${line}:${column}: note: `, "m"));
});

test("the caret stays under its word after tabs, control characters and a long line", () => {
  const before = `OpName %main "${"x".repeat(5000)}\x1b[2J\u202e"\t`;
  const { stderr } = throughline(
    ["-"],
    SAMPLE.replace("%void =", `${before}OpName %nowhere "${"y".repeat(5000)}"\n$&`),
  );
  const [, source, caret] = stderr.split("\n");
  assert.equal(caret.indexOf("^"), source.indexOf("%nowhere"));
  assert.match(source, /\| \.\.\.x+\\u\{1b\}\[2J\\u\{202e\}.*y\.\.\.$/);
  assert.ok(source.length < 250);
});

test("--trace tells a route, each step at its place", () => {
  const { status, stdout } = throughline(["a.spvasm", "--trace", "%sum"]);
  assert.equal(status, 0);
  assert.match(stdout, /^%sum: i32\n.*loop_1/);
  const lines = [...stdout.matchAll(/^ {2}a\.spvasm:(\d+):\d+: +\S/gm)].map(([, line]) => Number(line));
  for (const word of ["%sum =", "OpBranch %after", "%copy ="])
    assert.ok(lines.includes(positionOf(SAMPLE, word).line), word);
  assert.equal(throughline(["a.spvasm", "--trace", "sum"]).stdout, stdout);
});

test("--trace gives the stores that reach a load as its origins", () => {
  const { stdout } = throughline(["-", "--passes", "promote-vars", "--trace", "%copy"], WITH_VARIABLE);
  assert.match(stdout, new RegExp(`Origins\n {2}<stdin>:${positionOf(WITH_VARIABLE, "OpStore").line}:`));
});

test("--json prints each reading on a line", async () => {
  const { status, stdout } = throughline(["--json", "a.spvasm", "broken.spvasm"]);
  const expected = async (file, input) => {
    const reading = await read(input);
    return { file, ...reading, links: [...reading.links] };
  };
  assert.equal(status, 1);
  assert.deepEqual(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
    [await expected("a.spvasm", SAMPLE), await expected("broken.spvasm", BROKEN)],
  );
});

test("--json escapes what could steer a terminal", () => {
  const input = `; \x1b\x9b\u202e\n${SAMPLE}`;
  const { stdout } = throughline(["--json", "-"], input);
  assert.match(stdout, /^[ -~]*\n$/);
  assert.equal(JSON.parse(stdout).assembly, input);
});

test("--version is the package's, and the crate's", () => {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.deepEqual(throughline(["--version"]), { status: 0, stdout: `throughline ${version}\n`, stderr: "" });
  assert.ok(readFileSync(join(root, "crate/Cargo.toml"), "utf8").includes(`\nversion = "${version}"`));
});

test("a wrong call ends with 2 and says why", () => {
  const calls = [
    [[], /no file/],
    [["--colour", "a.spv"], /--colour/],
    [["a.spv", "--names"], /--names/],
    [["a.spv", "--names", "short"], /tint.*source/],
    [["a.spv", "--passes", "promote-vars,unroll"], /unroll.*promote-vars/],
    [["a.spvasm", "--trace", "%nothing"], /a\.spvasm has no value %nothing/],
    [["missing\x1b.spv"], /cannot read missing\\u\{1b\}\.spv: no such file/],
    [["."], /cannot read \.: /],
    [["-", "-"], /only once/],
    [["--open", "--compare", "--runs", "3", "a.spv"], /--runs/],
    [["--open", "--json", "a.spv"], /--json/],
    [["--open", "missing.spv"], /cannot read/],
  ];
  for (const [args, message] of calls) {
    const { status, stdout, stderr } = throughline(args);
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, message);
  }
});

test("endless input is refused", { skip: process.platform === "win32" }, () => {
  const { status, stderr } = throughline(["/dev/zero"]);
  assert.equal(status, 1);
  assert.match(stderr, /input-too-large/);
});

test("long output arrives whole through a pipe", async () => {
  assert.equal(throughline(["long.spvasm"]).stdout, (await read(LONG)).ir);
});

test("it ends quietly when its pipe closes", async () => {
  const child = spawn(process.execPath, [COMMAND, "long.spvasm", "long.spvasm"], { cwd });
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
});

test("it colours a terminal, unless NO_COLOR is set", () => {
  const terminal = "data:text/javascript,process.stdout.isTTY=process.stderr.isTTY=true";
  const onTerminal = (NO_COLOR) =>
    spawned(process.execPath, ["--import", terminal, COMMAND, "broken.spvasm"], { cwd, env: { NO_COLOR } });
  const plain = throughline(["broken.spvasm"]);
  for (const stream of ["stdout", "stderr"]) {
    assert.notEqual(onTerminal("")[stream], plain[stream]);
    assert.equal(stripVTControlCharacters(onTerminal("")[stream]), plain[stream]);
    assert.equal(onTerminal("1")[stream], plain[stream]);
  }
});

test("the help fits a screen, and names every flag that the manual does", () => {
  const help = throughline(["--help"]).stdout;
  const lines = help.trimEnd().split("\n");
  assert.ok(lines.length <= 30 && lines.every((line) => line.length < 80));
  const flagsIn = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][\w-]*/g))].sort();
  const table = readFileSync(join(root, "docs/api.md"), "utf8")
    .match(/^\| `-.*?\| /gm)
    .join();
  assert.deepEqual(flagsIn(help.replace("spirv-opt --print-all", "")), flagsIn(table));
});

test("flags that make no sense together say so", () => {
  for (const [args, message] of [
    [["--run", "--view", "compact"], "--run does not go with --view"],
    [["--compare", "--source-lines"], "--compare does not go with --source-lines"],
    [["-o", "b.spv", "--names", "tint"], "-o does not go with --names"],
    [["--runs", "3"], "--runs needs --compare"],
  ]) {
    const { status, stderr } = throughline(["a.spv", ...args]);
    assert.deepEqual([status, stderr.split("\n")[0]], [2, `throughline: error: ${message}`]);
  }
});
