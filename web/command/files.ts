// Reads the files that the command is given.

import { createReadStream, fstatSync } from "node:fs";
import { stat } from "node:fs/promises";
import { getSystemErrorMap } from "node:util";
import { INPUT_LIMIT } from "../package/input.ts";
import { WrongCall } from "./arguments.ts";

export function nameOf(file: string): string {
  return file === "-" ? "<stdin>" : file;
}

/** Stops just past the limit, so that a huge file or an endless pipe is refused at once. */
export async function readInput(file: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream = file === "-" ? standardInput() : createReadStream(file, { highWaterMark: await chunkSize(file) });
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > INPUT_LIMIT) break;
    }
  } catch (error) {
    throw new WrongCall(`cannot read ${nameOf(file)}: ${causeOf(error)}`);
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** A file is read in one chunk, which then needs no copy. A pipe has no size. */
async function chunkSize(file: string): Promise<number> {
  return Math.min(Math.max((await stat(file)).size, 1 << 20), INPUT_LIMIT + 1);
}

/** Node gives an empty stream for a folder, which would pass for an empty module. */
function standardInput(): NodeJS.ReadableStream {
  return fstatSync(0).isDirectory() ? createReadStream("", { fd: 0 }) : process.stdin;
}

/** Reads a file now, and gives what reads it again. A pipe has nothing to give a second time, so its bytes are kept. */
export async function readerOf(file: string): Promise<() => Promise<Uint8Array>> {
  const bytes = await readInput(file);
  return file !== "-" && (await stat(file)).isFile() ? () => readInput(file) : () => Promise.resolve(bytes);
}

/** The system's own words for a failed call, such as "no such file or directory". */
export function causeOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
