// Runs the examples of the README and of the manual, in a folder that has the package and the files that they name.
//
// In a `js` block, a comment after `console.log(...)` is the line that it prints. In a `console` block, the lines
// after a `$ throughline ...` are what it prints, and a line of `...` stands for any number of lines. What comes
// from spirv-opt is a stored log, since a later version may have lost the fault.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assemble } from "spirv-throughline";
import { BROKEN, COMMAND, PIPELINE, SAMPLE, comparedSides, folderWith, outputOf, root, spawned } from "./support.js";

const { binary } = await assemble(SAMPLE);
const [good, bad] = comparedSides("one-more-iteration");
const cwd = folderWith({
  "good.spvasm": good,
  "bad.spvasm": bad,
  "passes.log": PIPELINE,
  "shader.spvasm": SAMPLE,
  "shader.spv": binary,
  "broken.spvasm": BROKEN,
  "calls.spvasm": readFileSync(join(root, "tests/passes/inline-early-return.spvasm")),
});
mkdirSync(join(cwd, "node_modules"));
symlinkSync(root, join(cwd, "node_modules/spirv-throughline"), "junction");
symlinkSync(join(root, "tests"), join(cwd, "tests"), "junction");

const runners = {
  js(code) {
    const printed = outputOf(process.execPath, ["--input-type=module", "--eval", code], { cwd }).split("\n");
    const promised = [...code.matchAll(/console\.log\(.*\); +\/\/ (.*)/g)].map(([, line]) => line);
    assert.notEqual(promised.length, 0, "the example promises no line");
    assert.deepEqual(
      promised.filter((line) => !printed.includes(line)),
      [],
      printed.join("\n"),
    );
  },
  console(session) {
    for (const entry of session.split(/^\$ /m).slice(1)) {
      const [call, ...shown] = entry.trimEnd().split("\n");
      const args = call.replace(/^(npx |spirv-opt .* \| )?throughline /, "").split(" ");
      const input = call.startsWith("spirv-opt") ? PIPELINE : "";
      const { status, stdout, stderr } = spawned(process.execPath, [COMMAND, ...args], { cwd, input });
      assert.notEqual(status, 2, stderr);
      const lines = shown.map((line) => (line === "..." ? "(.*\n)*" : `${line.replace(/\W/g, "\\$&")}\n`));
      assert.match(stderr + stdout, new RegExp(`^${lines.join("")}$`));
    }
  },
};

for (const page of [
  "README.md",
  "docs/api.md",
  "docs/dataflow.md",
  "docs/run.md",
  "docs/compare.md",
  "docs/passes.md",
]) {
  test(`the examples of ${page}`, async (t) => {
    const blocks = [...readFileSync(join(root, page), "utf8").matchAll(/^```(js|console)\n(.*?)^```/gms)];
    assert.notEqual(blocks.length, 0);
    for (const [, language, code] of blocks) await t.test(code.split("\n")[0], () => runners[language](code));
  });
}

test("docs/api.md names every export of the package", () => {
  const page = readFileSync(join(root, "docs/api.md"), "utf8");
  const declared = readFileSync(join(root, "dist/index.d.ts"), "utf8").matchAll(/^export declare \w+ (\w+)/gm);
  const names = Array.from(declared, ([, name]) => name);
  assert.ok(names.includes("read") && names.includes("Reading"));
  assert.deepEqual(
    names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(page)),
    [],
  );
});

test("each link between the pages leads to a file, and to a heading that it has", () => {
  const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)];
  const anchorsOf = (path) =>
    Array.from(readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) => {
      const prose = readFileSync(join(root, page), "utf8").replace(/^```.*?^```|`[^`\n]*`/gms, "");
      const links = [...prose.matchAll(/\]\((?!https?:)([^#)]*)#?([^)]*)\)/g)];
      const leads = ([, file, anchor]) => {
        const path = file ? join(root, dirname(page), file) : join(root, page);
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
      };
      return links.filter((link) => !leads(link)).map(([link]) => `${page}: ${link}`);
    });
  assert.deepEqual(broken, []);
});
