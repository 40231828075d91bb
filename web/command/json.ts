// Writes JSON a piece at a time, since the whole of it can be longer than a string may be.

import { UNSAFE } from "./terminal.ts";

/** About how many characters a chunk has. */
const CHUNK = 1 << 20;

/** One line of JSON, in which nothing could steer a terminal. A typed array is written as an array. */
export function* jsonLine(value: unknown): Generator<string> {
  let chunk = "";
  for (const piece of piecesOf(value)) {
    chunk += piece;
    if (chunk.length < CHUNK) continue;
    yield harmless(chunk);
    chunk = "";
  }
  yield `${harmless(chunk)}\n`;
}

function harmless(json: string): string {
  return json.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function* piecesOf(value: unknown): Generator<string> {
  if (isSmall(value)) yield JSON.stringify(value) ?? "null";
  else if (typeof value === "number") yield "-0";
  else if (typeof value === "string") yield* stringPieces(value);
  else if (isList(value)) yield* listPieces(value);
  else yield* objectPieces(value as object);
}

function isList(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** Whether a value holds no list, no long string and no -0, whose sign `JSON.stringify` would drop. */
function isSmall(value: unknown): boolean {
  if (Object.is(value, -0)) return false;
  if (typeof value === "string") return value.length <= CHUNK;
  return typeof value !== "object" || value === null || (!isList(value) && Object.values(value).every(isSmall));
}

/** A cut through a surrogate pair gives two escapes, which read back as the pair. */
function* stringPieces(text: string): Generator<string> {
  yield '"';
  for (let start = 0; start < text.length; start += CHUNK) {
    yield JSON.stringify(text.slice(start, start + CHUNK)).slice(1, -1);
  }
  yield '"';
}

function* listPieces(list: Iterable<unknown>): Generator<string> {
  let separator = "";
  yield "[";
  for (const item of list) {
    yield separator;
    yield* piecesOf(item);
    separator = ",";
  }
  yield "]";
}

function* objectPieces(object: object): Generator<string> {
  const members = Object.entries(object).filter(([, member]) => member !== undefined);
  for (const [index, [key, member]] of members.entries()) {
    yield `${index === 0 ? "{" : ","}${JSON.stringify(key)}:`;
    yield* piecesOf(member);
  }
  yield "}";
}
