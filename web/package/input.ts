// Turns what a caller hands over into one of the two things that the crate takes: a text or a binary.

import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

/** A module's bytes or words. */
export type Bytes = Uint8Array | Uint32Array | ArrayBuffer;

/** The crate has the same limit. Checking it here too spares the wasm a copy that its memory would never give back. */
export const INPUT_LIMIT = 64 << 20;

const MAGIC = 0x07230203;

/** The class of a value. Unlike `instanceof`, it holds for values from another realm, such as a test runner's. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/**
 * The bytes as they are at the call, whatever the caller does with them later. Past the limit they are not copied, since
 * only their length counts. `wanted` opens the error for a value of any other type.
 */
export function bytesOf(bytes: Bytes, wanted: string): Uint8Array {
  const kind = kindOf(bytes);
  if (!["Uint8Array", "Uint32Array", "ArrayBuffer"].includes(kind)) throw new TypeError(`${wanted}, not ${kind}`);
  const view = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  return view.length > INPUT_LIMIT ? view : view.slice();
}

/** What the crate is given for a caller's input. */
export function sourceOf(input: string | Bytes): string | Uint8Array {
  if (typeof input === "string") return input;
  return textOrBinary(bytesOf(input, "the input must be a string, a Uint8Array, a Uint32Array or an ArrayBuffer"));
}

/** A source as the two arguments that a function of the crate has for it. */
export function textAndBytes(source: string | Uint8Array): [string | undefined, Uint8Array] {
  return typeof source === "string" ? [source, new Uint8Array()] : [undefined, source];
}

/**
 * Bytes are a binary if they start with the magic number or are no text, and the crate then says what is wrong. Past the
 * limit they are not decoded.
 */
export function textOrBinary(bytes: Uint8Array): string | Uint8Array {
  if (bytes.length > INPUT_LIMIT || startsWithMagic(bytes)) return bytes;
  const text = legacyHookDecode(bytes);
  return text.includes("\0") ? bytes : text;
}

function startsWithMagic(bytes: Uint8Array): boolean {
  if (bytes.length < 4) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return view.getUint32(0, true) === MAGIC || view.getUint32(0, false) === MAGIC;
}
