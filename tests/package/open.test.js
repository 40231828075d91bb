import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { COMMAND, SAMPLE, folderWith, opened, spawned } from "./support.js";

const cwd = folderWith({ "shaders/a b&c.spvasm": SAMPLE, "other.txt": "not to be served" });
const FILE = "shaders/a b&c.spvasm";

/** Sends the path as it is, where `fetch` would tidy it. */
async function statusOf({ hostname, port }, path, options) {
  const [response] = await once(request({ hostname, port, path, agent: false, ...options }).end(), "response");
  response.resume();
  return response.statusCode;
}

test("--open serves the site and the file, and names both in the address", async (t) => {
  const address = await opened(t, [FILE, "--names", "tint", "--passes", "promote-vars"], { cwd });
  assert.equal(address.hostname, "127.0.0.1");
  assert.equal(address.hash, "#open=a%20b%26c.spvasm&names=tint&passes=promote-vars");
  assert.match(await (await fetch(address)).text(), /<title>.*Throughline/);
  assert.equal(await (await fetch(new URL("module", address))).text(), SAMPLE);
});

test("--open serves several files to compare, by their paths if their names are alike", async (t) => {
  const cwd = folderWith({ "old/a.spvasm": SAMPLE, "new/a.spvasm": "; new" });
  const address = await opened(t, ["--compare", "old/a.spvasm", "new/a.spvasm"], { cwd });
  assert.equal(address.hash, "#open=old%2Fa.spvasm&open=new%2Fa.spvasm");
  assert.equal(await (await fetch(new URL("module-2", address))).text(), "; new");
  assert.equal(await statusOf(address, "/module-3"), 404);
});

test("--open serves nothing else", async (t) => {
  const address = await opened(t, [FILE], { cwd });
  for (const path of ["/other.txt", "/../index.js", "/%2e%2e/index.js", "/..%2findex.js", "/module/..", "/%"]) {
    assert.equal(await statusOf(address, path), 404, path);
  }
  assert.equal(await statusOf(address, "/module", { method: "POST" }), 405);
  for (const host of ["site.invalid", "127.0.0.1.invalid"]) {
    assert.equal(await statusOf(address, "/module", { headers: { host } }), 403, host);
  }
  assert.equal(await statusOf(address, "/module", { headers: { host: `localhost:${address.port}` } }), 200);
});

test("--open serves the file as it is now, and names the chosen module", async (t) => {
  const cwd = folderWith({ "two.spvasm": SAMPLE + SAMPLE });
  const address = await opened(t, ["two.spvasm", "--module", "2"], { cwd });
  assert.match(address.hash, /&module=2/);
  writeFileSync(join(cwd, "two.spvasm"), "; changed");
  assert.equal(await (await fetch(new URL("module", address))).text(), "; changed");
});

test("--open refuses a range that ends before it starts, and serves on", async (t) => {
  const address = await opened(t, [FILE], { cwd });
  const statuses = { "bytes=50-10": 416, "bytes=10-50": 206, "bytes=99999999-": 416, "bytes=-": 200, "lines=1-2": 200 };
  for (const [range, status] of Object.entries(statuses)) {
    assert.equal(await statusOf(address, "/", { headers: { range } }), status, range);
  }
});

test("--open with no file serves the site alone", async (t) => {
  const address = await opened(t, []);
  assert.deepEqual([address.hash, await statusOf(address, "/"), await statusOf(address, "/module")], ["", 200, 404]);
});

test("a PORT that is taken or is no port is a wrong call", async (t) => {
  const { port } = await opened(t, []);
  for (const [PORT, message] of [
    [port, /already in use/],
    ["http", /PORT must be/],
    ["65536", /PORT must be/],
  ]) {
    const { status, stderr } = spawned(process.execPath, [COMMAND, "--open"], { env: { PORT } });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
