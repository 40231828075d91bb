// Checks the built package on the shared modules, in wasm, where the stack is small: `node .ci/corpus.js SHARED`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { read, run } from "spirv-throughline";

const shared = process.argv[2];
const bytesOf = (...path) => readFileSync(join(shared, ...path));
const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");

function modulesIn(folder) {
  const names = readdirSync(join(shared, folder)).filter((name) => name.endsWith(".spvasm"));
  assert.notEqual(names.length, 0, `${folder} has no modules`);
  return names.map((name) => join(folder, name));
}

test("each example prints its IR byte for byte", async () => {
  for (const path of modulesIn("examples")) {
    const { ir } = await read(bytesOf(path));
    assert.equal(ir, bytesOf(path.replace(/spvasm$/, "ir")).toString(), path);
  }
  for (const path of modulesIn("examples/extra")) assert.deepEqual(errorsOf(await read(bytesOf(path))), [], path);
});

test("each invalid module has an error on a marked line", async () => {
  for (const path of modulesIn("invalid")) {
    const reading = await read(bytesOf(path));
    const lines = reading.assembly.split("\n");
    const marked = errorsOf(reading).filter(({ line }) => lines[line - 1].includes("<- here"));
    assert.notEqual(marked.length, 0, path);
  }
});

test("no valid module of the corpus gets an error, and none traps, with and without promote-vars", async () => {
  const [header, ...rows] = bytesOf("corpus/MANIFEST.tsv").toString().trim().split("\n");
  const validColumn = header.split("\t").indexOf("valid");
  const faults = [];
  for (const row of rows.map((row) => row.split("\t"))) {
    for (const passes of [[], ["promote-vars"]]) {
      const errors = errorsOf(await read(bytesOf("corpus", row[0]), { passes }));
      const fault = errors.find(({ code }) => row[validColumn] === "yes" || code === "internal-error");
      if (fault) faults.push(`${row[0]} [${passes}]: ${fault.message}`);
    }
  }
  assert.notEqual(validColumn, -1);
  assert.deepEqual(faults, []);
});

test("no module of the corpus traps when it is run, and 95% of those with a stage that is modelled run", async () => {
  const rows = bytesOf("corpus/MANIFEST.tsv").toString().trim().split("\n").slice(1);
  let [tried, refused] = [0, 0];
  for (const [path] of rows.map((row) => row.split("\t"))) {
    const { entry, diagnostics } = await run(bytesOf("corpus", path), { maxSteps: 20_000 });
    const codes = diagnostics.map(({ code }) => code);
    assert.ok(!codes.includes("internal-error"), path);
    if (entry !== "") tried++;
    if (entry !== "" && codes.includes("cannot-run")) refused++;
  }
  assert.ok(tried > rows.length / 2 && refused <= 0.05 * tried, `${refused} of ${tried} cannot be run`);
});

for (const shape of ["straight", "ifs", "breaks", "nested", "cases", "escaping", "functions"]) {
  const size = shape === "nested" ? "1000" : "15000";
  test(`the shape ${shape} is read and run at ${size}`, async () => {
    const text = execFileSync("python3", [join(shared, "kit/shapes.py"), shape, size], { maxBuffer: Infinity });
    for (const passes of [[], ["promote-vars"]]) assert.deepEqual(errorsOf(await read(text, { passes })), []);
    assert.deepEqual(errorsOf(await run(text)), []);
  });
}
