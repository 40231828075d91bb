// Serves the playground on 127.0.0.1: the files of the site, the modules at /module, /module-2 and so on, and nothing else.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { type RequestListener, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import type { ReadOptions } from "../package/options.ts";
import { WrongCall } from "./arguments.ts";
import { causeOf } from "./files.ts";

/** A browser keeps a draft for each port, so the same one is tried first. */
const USUAL_PORT = 7230;

export interface Module {
  name: string;
  /** Called for each request, so that a reload shows the file as it is now. */
  read: () => Promise<Uint8Array>;
}

/** Gives the address of the page. Its fragment tells the page to fetch the modules, and how to read them. */
export async function serve(modules: Module[], options: ReadOptions): Promise<string> {
  const address = `http://127.0.0.1:${await listen(answer(modules))}/`;
  if (modules.length === 0) return address;
  const names = modules.map(({ name }) => basename(name));
  // Files of one name, such as old/a.spv and new/a.spv, go by their paths.
  const opened = new Set(names).size === names.length ? names : modules.map(({ name }) => name);
  const settings = Object.entries({ ...options, passes: options.passes?.join(",") });
  const fields = [...opened.map((name) => ["open", name] as const), ...settings];
  const fragment = fields.flatMap(([key, value]) => (value ? `${key}=${encodeURIComponent(value)}` : []));
  return `${address}#${fragment.join("&")}`;
}

function answer(modules: Module[]): RequestListener {
  const byPath = new Map(modules.map((module, index) => [index === 0 ? "/module" : `/module-${index + 1}`, module]));
  // It lists the site's files once, and answers from that list: no request's path reaches the file system.
  const site = sirv(fileURLToPath(new URL("site", import.meta.url)), { etag: true, extensions: ["html"] });
  return (request, response) => {
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
    // sirv throws on a range that ends before it starts, and misreads other forms. HTTP lets a server ignore those.
    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
    if (!range) delete request.headers.range;
    const module = byPath.get(request.url ?? "");
    // Another site can point its own name at this address, and would then be allowed to read the module.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? "")) response.writeHead(403).end();
    else if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405).end();
    else if (range?.[2] && Number(range[2]) < Number(range[1])) response.writeHead(416).end();
    else if (module) void send(module, response);
    else site(request, response);
  };
}

async function send(module: Module, response: ServerResponse): Promise<void> {
  response.setHeader("Cache-Control", "no-store");
  try {
    const bytes = await module.read();
    response.writeHead(200, { "Content-Type": "application/octet-stream" }).end(bytes);
  } catch (error) {
    response.writeHead(404, { "Content-Type": "text/plain; charset=utf-8" }).end(causeOf(error));
  }
}

async function listen(listener: RequestListener): Promise<number> {
  const on = async (port: number) => {
    const server = createServer(listener).listen(port, "127.0.0.1");
    await once(server, "listening");
    return (server.address() as AddressInfo).port;
  };
  const { PORT } = process.env;
  if (!PORT) return on(USUAL_PORT).catch(() => on(0));
  if (!/^\d+$/.test(PORT) || Number(PORT) > 65535) throw new WrongCall(`PORT must be from 0 to 65535, not "${PORT}"`);
  return on(Number(PORT)).catch((error) => {
    throw new WrongCall(`cannot serve on port ${PORT}: ${causeOf(error)}`);
  });
}

/** Starts BROWSER or the system's own. The address is printed as well, so a failure here needs no word. */
export function openInBrowser(address: string): void {
  const { BROWSER } = process.env;
  if (BROWSER === "none") return;
  const system: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: ["open"],
    win32: ["rundll32", "url.dll,FileProtocolHandler"],
  };
  const [program, ...args] = BROWSER ? [BROWSER] : (system[process.platform] ?? ["xdg-open"]);
  spawn(program, [...args, address], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
