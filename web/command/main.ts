#!/usr/bin/env node
// The `throughline` command. It ends with 0, with 1 if an input is invalid, or with 2 if the call is wrong.

import { version } from "../../package.json";
import { analyze, listRunIn, routeIn, runIn } from "../package/engine.ts";
import type { RunOptions } from "../package/options.ts";
import { type Call, WrongCall, parseCall } from "./arguments.ts";
import { compareFiles } from "./compare.ts";
import { type Told, formatDiagnostics } from "./diagnostics.ts";
import { emitFile } from "./emit.ts";
import { causeOf, nameOf, readerOf, readInput } from "./files.ts";
import { HELP, USAGE } from "./help.ts";
import { jsonLine } from "./json.ts";
import { print } from "./print.ts";
import { colourIr, formatRoute, markDivergent } from "./results.ts";
import { formatRun, runOptionsOf } from "./run.ts";
import { Output, escaped } from "./terminal.ts";

const INVALID_INPUT = 1;
const WRONG_CALL = 2;

const out = new Output(process.stdout);
const err = new Output(process.stderr);
let status = 0;

async function main(): Promise<void> {
  const call = await checkedCall();
  if (!call) return;
  if (call.help) await out.write(HELP);
  else if (call.version) await out.write(`throughline ${version}\n`);
  else if (call.open) await open(call);
  else if (call.compare) status = (await compareFiles(call, out, err)) ? 0 : INVALID_INPUT;
  else if (call.emit) status = (await emitFile(call, call.emit, out, err)) ? 0 : INVALID_INPUT;
  else {
    const run = call.run && (await runOptionsOf(call.run));
    const shown = call.json || call.trace !== undefined || call.options.uniformity ? resultFor : irOf;
    for (const file of call.files) {
      const result = await (run ? runFile(file, call, run) : shown(file, call)).catch(complain);
      if (result !== undefined && !(await out.writeAll(result))) break;
    }
  }
}

/** Reads an empty module, so that the crate refuses a wrong option before any file is opened. */
async function checkedCall(): Promise<Call | undefined> {
  try {
    const call = parseCall(process.argv.slice(2));
    const { names, passes, view } = call.options;
    if (names !== undefined || view !== undefined || passes) (await analyze("", call.options)).analysis?.free();
    return call;
  } catch (error) {
    await complain(error);
    await err.write(`${USAGE}\nRun throughline --help for the options.\n`);
  }
}

/** Prints a file's diagnostics, and gives what goes to standard output, in chunks. */
async function resultFor(file: string, { files, options, trace, slice, seen, json }: Call): Promise<Iterable<string>> {
  const name = escaped(nameOf(file));
  const analyzed = await analyze(await readInput(file), options, { traces: json });
  const asked = trace === undefined ? undefined : await routeIn(analyzed, trace, seen, slice);
  analyzed.analysis?.free();

  const { reading } = analyzed;
  const route = asked?.steps.length ? asked : undefined;
  const diagnostics = (asked ?? reading).diagnostics.filter(({ code }) => code !== "no-such-value");
  await tell(name, { ...reading, diagnostics });
  const missing = asked?.diagnostics.find(({ code }) => code === "no-such-value");
  if (missing && reading.ok) {
    throw new WrongCall(slice ? `${nameOf(file)}: ${missing.message}` : `${nameOf(file)} has no value ${trace}`);
  }

  if (json) {
    const traces = reading.traces.filter(({ id }) => trace === undefined || id === route?.id);
    return jsonLine({ file: nameOf(file), ...reading, traces, route });
  }
  const heading = headingOf(name, files);
  if (trace !== undefined) return [heading, route ? formatRoute(name, route, out.paint) : ""];
  const ir = markDivergent(reading);
  return [heading, out.coloured ? colourIr(ir, out.paint) : ir];
}

/** As `resultFor`, where nothing but the IR is asked for. */
async function irOf(file: string, { files, options }: Call): Promise<Iterable<string>> {
  const name = escaped(nameOf(file));
  const printed = await print(await readInput(file), options);
  await tell(name, printed);
  return (function* () {
    yield headingOf(name, files);
    for (const chunk of printed.chunks) yield out.coloured ? colourIr(chunk, out.paint) : chunk;
  })();
}

/** Prints a file's diagnostics. An error among them sets the exit status. */
async function tell(name: string, told: Told): Promise<void> {
  if (told.diagnostics.some(({ severity }) => severity === "error")) status ||= INVALID_INPUT;
  await err.write(formatDiagnostics(name, told, err.paint));
}

function headingOf(name: string, files: string[]): string {
  return files.length > 1 ? `${out.paint("bold", `# ${name}`)}\n` : "";
}

/** As `resultFor`, for a run. */
async function runFile(file: string, { files, options, json }: Call, run: RunOptions): Promise<Iterable<string>> {
  const name = escaped(nameOf(file));
  const analyzed = await analyze(await readInput(file), options, { traces: false });
  const ran = await (json ? runIn : listRunIn)(analyzed, run).finally(() => analyzed.analysis?.free());

  await tell(name, { ...analyzed.reading, diagnostics: ran.diagnostics });
  if (!("summary" in ran)) return jsonLine({ file: nameOf(file), ...ran });
  return [headingOf(name, files), formatRun(ran, out.paint)];
}

async function open({ files, options }: Call): Promise<void> {
  // Loading Node's HTTP server would slow every other call.
  const { openInBrowser, serve } = await import("./serve.ts");
  const modules = await Promise.all(files.map(async (file) => ({ name: nameOf(file), read: await readerOf(file) })));
  const address = await serve(modules, options);
  await out.write(`Serving the playground at ${address}\n`);
  await err.write("Press Ctrl+C to stop.\n");
  if (process.stdout.isTTY || process.env.BROWSER) openInBrowser(address);
}

async function complain(error: unknown): Promise<undefined> {
  status = WRONG_CALL;
  await err.write(`throughline: ${err.paint("red", "error:")} ${escaped(causeOf(error))}\n`);
}

void main()
  .catch(complain)
  .finally(() => (process.exitCode = status));
