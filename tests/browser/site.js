// Serves the built site under a sub-path while a file's tests run, and waits for what it shows.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const BASE = "/some/path/";
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

const site = sirv(fileURLToPath(new URL("../../dist/site", import.meta.url)));
const server = createServer((request, response) => {
  if (!request.url.startsWith(BASE)) return response.writeHead(404).end();
  request.url = request.url.slice(BASE.length - 1);
  site(request, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close());

export const address = `http://127.0.0.1:${server.address().port}${BASE}`;

/** Waits until `read` gives the expected value, or a text that matches the expected pattern. */
export async function becomes(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(25)) {
    const actual = await read();
    try {
      return check(actual, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
