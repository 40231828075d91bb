// Checks that each derivative that spirv-lint warns of gets a warning, or is of a kind on which spirv-lint is wrong:
// `node .ci/lint.js SHARED`. docs/dataflow.md explains the kinds.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assemble, disassemble, read } from "spirv-throughline";

const corpus = join(process.argv[2], "corpus");
const DERIVATIVE = /Op(?:DPd[xy]|Fwidth|Image\w*ImplicitLod|ImageQueryLod)/;

const [header, ...rows] = readFileSync(join(corpus, "MANIFEST.tsv"), "utf8").trim().split("\n");
const validColumn = header.split("\t").indexOf("valid");
const paths = rows
  .map((row) => row.split("\t"))
  .flatMap((row) => (row[validColumn] === "yes" && !row[0].startsWith("kernel/") ? row[0] : []));

/** The block that each line of an assembly is in. */
function blocksOf(assembly) {
  let block;
  return assembly.split("\n").map((line) => (block = /(%\w+) = OpLabel/.exec(line)?.[1] ?? block));
}

/** By the load that spirv-lint's explanation ends at. */
function kindOf(warning, assembly, isEndless) {
  const definitionOf = (id) => new RegExp(`^ *${id} = (.*)`, "m").exec(assembly)?.[1] ?? "";
  if (isEndless) return assembly.includes("BuiltIn FrontFacing") ? "FrontFacing" : undefined;
  const load = /divergent definition\s+(%\d+) = OpLoad/.exec(warning);
  let pointer = load && definitionOf(load[1]).split(" ")[2];
  while (definitionOf(pointer).includes("AccessChain")) pointer = definitionOf(pointer).split(" ")[2];
  if (assembly.includes(`OpDecorate ${pointer} BuiltIn FrontFacing`)) return "FrontFacing";
  return /^OpVariable \S+ (Function|StorageBuffer)/.exec(definitionOf(pointer))?.[1];
}

const tally = { modules: 0, both: 0, "only Throughline": 0 };
const unexplained = [];
for (const path of paths) {
  const bytes = readFileSync(join(corpus, path));
  if (!path.endsWith(".spv") && !DERIVATIVE.test(bytes.toString())) continue;
  const binary = path.endsWith(".spv") ? bytes : (await assemble(bytes.toString())).binary;
  const { assembly } = await disassemble(binary, { rawIds: true });
  if (!DERIVATIVE.test(assembly)) continue;
  tally.modules++;
  // It has printed a warning by the time that it sets out to explain that, which may never end.
  const { stdout, error } = spawnSync("spirv-lint", ["-"], { input: binary, encoding: "utf8", timeout: 10_000 });
  if (!["ETIMEDOUT", "ENOBUFS"].includes(error?.code)) assert.ifError(error);
  const { diagnostics } = await read(assembly, { uniformity: true });
  const blocks = blocksOf(assembly);
  const ours = diagnostics.filter(({ code }) => code === "divergent-derivative").map(({ line }) => blocks[line - 1]);
  const theirs = stdout.split("derivative with divergent control flow").slice(1);
  for (const warning of theirs) {
    const at = ours.indexOf(`%${/(\d+)]?\n/.exec(warning)[1]}`);
    if (at >= 0) ours.splice(at, 1);
    const kind = at >= 0 ? "both" : kindOf(warning, assembly, error !== undefined);
    if (kind) tally[kind] = (tally[kind] ?? 0) + 1;
    else unexplained.push(`${path}:${warning}`);
  }
  tally["only Throughline"] += ours.length;
}
console.log(tally);
assert.deepEqual(unexplained, []);
assert.notEqual(tally.both, 0);
