// What a browser downloads, and how the page behaves in it.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { chromiumPath } from "../browsers.js";
import { root } from "../shell.js";
import { measurePage } from "./page.js";
import { inputPath } from "./subjects.js";

/** @import { Row } from "./report.js" */

const site = join(root, "dist/site");
const gzipped = (/** @type {string} */ path) => gzipSync(readFileSync(path)).length / 1e3;

/** @returns {AsyncGenerator<Row>} */
export async function* size() {
  yield { name: "the wasm, gzipped", value: gzipped(join(root, "dist/throughline.wasm")), unit: "kB", limit: 700 };

  const { address, requested, close } = await serve();
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  const tab = await browser.newPage();
  await tab.goto(address, { waitUntil: "networkidle" });
  await tab.waitForSelector("[data-trace]");
  await browser.close();
  close();
  const files = [...requested].map((path) => join(site, path === "/" ? "index.html" : path)).filter(existsSync);
  const value = files.reduce((sum, file) => sum + gzipped(file), 0);
  yield { name: "the page's first load, gzipped", value, unit: "kB", limit: 900, detail: `${files.length} files` };
}

/** @returns {AsyncGenerator<Row>} */
export async function* page() {
  const { address, close } = await serve();
  yield* await measurePage({ address, shader: inputPath("BENCH_SHADER"), libclc: inputPath("BENCH_LIBCLC") });
  close();
}

/** Serves the site, and notes each path that is asked for: a browser does not report all of a worker's requests. */
async function serve() {
  /** @type {Set<string>} */
  const requested = new Set();
  const server = createServer(sirv(site)).listen(0, "127.0.0.1");
  server.on("request", ({ url = "/" }) => requested.add(url));
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { address: `http://127.0.0.1:${port}/`, requested, close: () => server.close() };
}
