// The public surface is promised. After a change that is meant, UPDATE_EXPECT=1 rewrites the snapshots.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as exported from "spirv-throughline";
import { COMMAND, assertSnapshot, outputOf, root } from "./support.js";

test("the package exports its functions, and depends on nothing", () => {
  assert.deepEqual(Object.keys(exported), ["assemble", "compare", "disassemble", "read", "route", "run", "write"]);
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies/i.test(key)),
    ["devDependencies"],
  );
});

test("the package's types", () => {
  const types = readFileSync(join(root, "dist/index.d.ts"), "utf8");
  assertSnapshot("package.d.ts", types.replace(/^ *\/\*\*.*?\*\/\n/gms, ""));
});

// TypeScript would merge the two without a word.
test("no two of the crate's types have one name in the bindings", () => {
  const bindings = readFileSync(join(root, "build/wasm/throughline.d.ts"), "utf8");
  const names = [...bindings.matchAll(/^export (?:interface|type|class|enum) (\w+)/gm)].map(([, name]) => name);
  assert.ok(names.includes("Reading"));
  assert.deepEqual(names, [...new Set(names)]);
});

test("the command's options", () => {
  assertSnapshot("command.txt", outputOf(process.execPath, [COMMAND, "--help"]));
});

// Rustdoc's JSON needs a nightly compiler, so this reads the declarations that its pages show.
test("the crate's items", () => {
  const folder = join(root, "target/doc/spirv_throughline");
  rmSync(folder, { recursive: true, force: true });
  outputOf("cargo", ["doc", "--no-deps", "--lib", "--target-dir", "target"], { cwd: root });
  const items = [
    ...readFileSync(join(folder, "all.html"), "utf8").matchAll(/<li><a href="([^"#]+\.html)">(.*?)<\/a>/g),
  ];
  assert.ok(items.length > 0 && readdirSync(folder).includes("fn.read.html"));
  const pages = items.map(
    ([, page, path]) => `// ${plain(path)}\n${declarationsIn(readFileSync(join(folder, page), "utf8"))}`,
  );
  assertSnapshot("crate.txt", pages.sort().join("\n"));
});

test("the wasm holds no path of the machine that built it", () => {
  const wasm = readFileSync(join(root, "dist/throughline.wasm"), "latin1");
  for (const folder of [root, homedir()]) assert.ok(!wasm.includes(`${folder}/`), folder);
});

function declarationsIn(page) {
  const [own] = page.split('<h2 id="blanket-implementations"');
  const [inherent, traits = ""] = own.split(/<h2 id="(?:trait|synthetic)-implementations"(.*)/s);
  const [methods] = inherent.split('<h2 id="deref-methods');
  const matches = (html, pattern) => [...html.matchAll(pattern)].map((match) => plain(match.at(-1)));
  const lines = [
    ...matches(inherent, /<pre class="rust item-decl">(.*?)<\/pre>/gs),
    ...matches(methods, /<h4 class="code-header">(.*?)<\/h4>/gs).map((method) =>
      method.replace(/,\s+\)|(?<=\()\s+/g, (gap) => (gap.endsWith(")") ? ")" : "")).replace(/\s+/g, " "),
    ),
  ];
  // The compiler's other automatic traits come and go with its version.
  const implemented = matches(traits, /<h3 class="code-header">(.*?)<\/h3>/gs)
    .map((header) => /^impl(?:<.*?>)? (.*?) for /s.exec(header)[1])
    .filter((name) => !/Freeze|Unpin|UnwindSafe|Structural/.test(name));
  return [...lines, ...(implemented.length > 0 ? [`implements ${implemented.sort().join(", ")}`] : []), ""].join("\n");
}

function plain(html) {
  const entities = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'" };
  return html
    .replace(/<summary.*?<\/summary>/gs, "")
    .replace(/<\/div>/g, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(lt|gt|amp|quot|#39);/g, (_, name) => entities[name])
    .replace(/\s*ⓘ/g, "")
    .trim();
}
