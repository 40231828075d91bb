import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import sirv from "sirv";
import * as vite from "vite";
import { chromiumPath } from "../../../scripts/browsers.js";
import { SAMPLE, SAMPLE_IR, outputOf, root } from "../support.js";
import { assertEveryJob, packed, projectWith } from "./support.js";

/** A page that reads the sample itself and in a worker, importing the package as `specifier`. */
const site = (folder, specifier) => ({
  [`${folder}/index.html`]: '<!doctype html><script type="module" src="./main.js"></script>',
  [`${folder}/main.js`]: `
    import { read } from "${specifier}";
    const text = ${JSON.stringify(SAMPLE)};
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = async ({ data }) => (globalThis.irs = [data.ir, (await read(text)).ir]);
    worker.postMessage(text);`,
  [`${folder}/worker.js`]: `
    import { read } from "${specifier}";
    onmessage = async ({ data }) => postMessage(await read(data));`,
});

const tarball = packed();
const cwd = projectWith(tarball, {
  ...site("plain", "/node_modules/spirv-throughline/dist/index.js"),
  ...site("bundled", "spirv-throughline"),
  "thread.js": `
    import { readFileSync } from "node:fs";
    import { Worker, isMainThread, parentPort } from "node:worker_threads";
    import { read } from "spirv-throughline";
    if (isMainThread) new Worker(new URL(import.meta.url)).on("message", ({ ir }) => process.stdout.write(ir));
    else parentPort.postMessage(await read(readFileSync("shader.spvasm")));`,
  "consumer.ts": readFileSync(join(import.meta.dirname, "consumer.ts")),
});
const tool = (name, args, options) => outputOf(join(root, "node_modules/.bin", name), args, { cwd, ...options });

async function serving(t, folder) {
  const server = createServer(sirv(folder, { dev: true })).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function assertReadsInBrowser(address) {
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  try {
    const page = await browser.newPage();
    await page.goto(address);
    const irs = await page.waitForFunction(() => globalThis.irs);
    assert.deepEqual(await irs.jsonValue(), [SAMPLE_IR, SAMPLE_IR]);
  } finally {
    await browser.close();
  }
}

test("the tarball brings no other package, and does every job", async (t) => {
  assert.deepEqual(
    readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith(".")),
    ["spirv-throughline"],
  );
  await assertEveryJob(t, cwd);
});

test("it works in a Node worker", () => {
  assert.equal(outputOf(process.execPath, ["thread.js"], { cwd }), SAMPLE_IR);
});

test("it works from a plain script and its worker", async (t) => {
  await assertReadsInBrowser(`${await serving(t, cwd)}/plain/`);
});

test("it works in a Vite build and its worker, with no settings and no warning", async (t) => {
  const customLogger = vite.createLogger("warn");
  await vite.build({ root: join(cwd, "bundled"), configFile: false, logLevel: "warn", customLogger });
  assert.equal(customLogger.hasWarned, false);
  await assertReadsInBrowser(await serving(t, join(cwd, "bundled/dist")));
});

test("it works under Vite's development server", async (t) => {
  const server = await vite.createServer({
    root: cwd,
    configFile: false,
    logLevel: "warn",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await server.listen();
  await assertReadsInBrowser(`${server.resolvedUrls.local[0]}bundled/`);
});

test("a strict TypeScript project compiles against it, with no types of Node or the DOM", () => {
  const strict = [
    "--strict",
    "--exactOptionalPropertyTypes",
    "--noUncheckedIndexedAccess",
    "--noEmit",
    "--lib",
    "es2022",
  ];
  for (const module of ["nodenext", "preserve"])
    assert.equal(tool("tsc", [...strict, "--module", module, "consumer.ts"]), "");
});

test("publint and attw find nothing", () => {
  assert.match(tool("publint", ["run", tarball, "--strict"]), /All good/);
  assert.ok(tool("attw", [tarball, "--profile", "esm-only"]).includes("spirv-throughline"));
});
