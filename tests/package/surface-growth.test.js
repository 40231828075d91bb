// Today's surface, which surface.test.js records, may only add to the release's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "./support.js";

/** For each file, what it promises, as a list of facts that each name their item. */
const PROMISES = {
  "crate.txt": (text) =>
    text.split(/^\/\/ /m).flatMap((item) => {
      const [name, ...lines] = item.trim().split("\n");
      const facts = lines.flatMap((line) => /^implements (.*)/.exec(line)?.[1].split(", ") ?? line.trim());
      return facts.map((fact) => `${name}: ${fact}`);
    }),
  "package.d.ts": (text) =>
    text.split(/^export declare /m).flatMap((item) => {
      const [declaration] = item.split("export {");
      const [head, ...facts] = declaration.trim().split(item.startsWith("type ") ? / = | \| |;/ : "\n");
      return [head, ...facts.map((fact) => `${head} ${fact.trim()}`)];
    }),
  // The help's words may change, but not its flags and settings.
  "command.txt": (text) => text.match(/(?<![\w-])--?[a-zA-Z][\w-]*|NO_COLOR|PORT|BROWSER/g),
};

const surface = (folder, name) => readFileSync(join(root, "tests", folder, "surface", name), "utf8");

function lost(name, today) {
  const kept = new Set(PROMISES[name](today));
  return PROMISES[name](surface("release", name)).filter((fact) => !kept.has(fact));
}

for (const name of Object.keys(PROMISES)) {
  test(`${name} has all that the release had`, () => assert.deepEqual(lost(name, surface("package", name)), []));
}

test("a loss is noticed, and a gain is none", () => {
  const edited = (name, from, to) => lost(name, surface("release", name).replace(from, to));
  assert.deepEqual(edited("crate.txt", "    Swizzle,\n", ""), ["ir::Operation: Swizzle,"]);
  assert.deepEqual(edited("crate.txt", "Clone, Debug", "Copy, Debug"), ["AssembleOptions: Clone"]);
  assert.deepEqual(edited("package.d.ts", "into?:", "into:"), ["interface Hop { into?: string;"]);
  assert.deepEqual(edited("package.d.ts", '"promote-vars"', '"inline" | "promote-vars"'), []);
  assert.deepEqual(edited("command.txt", "--json", "--jsonl"), ["--json"]);
});
