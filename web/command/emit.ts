// `--emit`, `-o` and `--extract`: writes a module as the passes left it.

import { writeFile } from "node:fs/promises";
import { analyze } from "../package/engine.ts";
import { emit } from "../package/write.ts";
import { type Call, type Emit, WrongCall } from "./arguments.ts";
import { formatDiagnostics } from "./diagnostics.ts";
import { causeOf, nameOf, readInput } from "./files.ts";
import { colourIr } from "./results.ts";
import { type Output, escaped } from "./terminal.ts";

/** Gives whether the module was written. If it was not, a file that exists stays as it was. */
export async function emitFile(
  { files: [file], options }: Call,
  wanted: Emit,
  out: Output,
  err: Output,
): Promise<boolean> {
  const { form, path, extract } = wanted;
  if (form === "binary" && path === undefined && process.stdout.isTTY) {
    throw new WrongCall("a binary is not written to a terminal; name a file with -o, or use --emit assembly");
  }
  const { passes, module, ...display } = options;
  const input = await readInput(file);
  const { result, written, assembly } = await emit(
    input,
    { passes, module, extract },
    { asAssembly: form !== "binary" },
  );
  const missing = result.diagnostics.find(({ code }) => code === "no-such-value");
  if (missing) throw new WrongCall(`${nameOf(file)}: ${missing.message}`);
  await err.write(formatDiagnostics(escaped(nameOf(file)), { assembly, diagnostics: result.diagnostics }, err.paint));
  if (!result.ok) return false;

  if (path !== undefined) await save(path, form === "binary" ? result.binary : written);
  else if (form === "binary") await out.write(result.binary);
  else if (form === "assembly") await out.write(process.stdout.isTTY ? written.replace(/[^\n\t]+/g, escaped) : written);
  else {
    const { reading, analysis } = await analyze(written, display, { traces: false });
    analysis?.free();
    await out.write(out.coloured ? colourIr(reading.ir, out.paint) : reading.ir);
  }
  return true;
}

async function save(path: string, content: string | Uint8Array): Promise<void> {
  try {
    await writeFile(path, content);
  } catch (error) {
    throw new WrongCall(`cannot write ${path}: ${causeOf(error)}`);
  }
}
