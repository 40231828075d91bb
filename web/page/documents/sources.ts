// Makes sources of files and of what was stored. A binary gets its text from the worker.

import { INPUT_LIMIT, textOrBinary } from "../../package/input.ts";
import { call } from "../analysis/client.ts";
import { fileName, reason } from "../wording.ts";
import type { Stored, StoredSource } from "./format.ts";
import type { Snapshot, Source } from "./snapshot.ts";

/** Rejects with the reason if the file gives no text at all. */
export async function sourceOfFile(name: string, file: Blob): Promise<Source> {
  if (file.size > INPUT_LIMIT) throw new Error(`the input is larger than the limit of ${INPUT_LIMIT >> 20} MiB`);
  const content = textOrBinary(new Uint8Array(await file.arrayBuffer()));
  if (content === "") throw new Error("the input is empty");
  return typeof content === "string" ? { name, text: content } : sourceOfBinary(name, content);
}

/** Of several files, the reason names the one that gives no text. */
export function sourcesOfFiles(files: File[]): Promise<Source[]> {
  const source = (file: File): Promise<Source> =>
    sourceOfFile(file.name, file).catch((cause: unknown) => {
      throw files.length > 1 ? new Error(`in ${fileName(file.name)}, ${reason(cause)}`, { cause }) : cause;
    });
  return Promise.all(files.map(source));
}

export async function sourceOfBinary(name: string, binary: Uint8Array): Promise<Source> {
  const { assembly, diagnostics } = await call((engine) => engine.disassemble(binary));
  if (!assembly) throw new Error(diagnostics[0].message);
  // The editor ends every line with \n, and a string in a binary may hold \r.
  const text = assembly.replace(/\r\n?/g, "\n");
  return { name, text, original: { binary, disassembly: text } };
}

export async function restored({ sources, shown, settings }: Stored): Promise<Snapshot> {
  return { sources: await Promise.all(sources.map(restoredSource)), shown, settings };
}

async function restoredSource({ name, text, binary }: StoredSource): Promise<Source> {
  if (text === undefined && binary) return sourceOfBinary(name, binary);
  return { name, text: text ?? "", original: binary && { binary } };
}
