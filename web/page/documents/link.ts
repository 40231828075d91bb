// A document as the fragment of a URL: `v2=`, then its JSON, deflated, in base64url.

import { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
import { fromJson, NewerFormat, type Stored, toJson, VERSION } from "./format.ts";

const PREFIX = `v${VERSION}=`;

/** Characters of a fragment. Browsers take more, but little that carries a link does. */
const LINK_LIMIT = 128 * 1024;
/** Bytes of JSON. Deflate can pack a thousand into one, and no real module comes near that. */
const JSON_LIMIT = 8 * 1024 * 1024;

export function isLink(fragment: string): boolean {
  return /^v\d+=/.test(fragment);
}

/** Resolves to nothing if the module is too large for a link. */
export async function encodeLink(stored: Stored): Promise<string | undefined> {
  const json = new Blob([toJson(stored)]);
  if (json.size > JSON_LIMIT) return undefined;
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  if (PREFIX.length + (deflated.byteLength * 4) / 3 > LINK_LIMIT) return undefined;
  return PREFIX + toBase64url(new Uint8Array(deflated));
}

/** Rejects if the link is damaged, too large or of a later version. */
export async function decodeLink(fragment: string): Promise<Stored> {
  if (parseInt(fragment.slice(1)) > VERSION) throw new NewerFormat();
  if (fragment.length > LINK_LIMIT) throw new RangeError("the link is too long");
  const base64 = fragment.slice(fragment.indexOf("=") + 1);
  const deflated = Uint8Array.from(fromBase64url(base64, { padding: "both" }));
  const json = inPieces(deflated).pipeThrough(new DecompressionStream("deflate")).pipeThrough(upTo(JSON_LIMIT));
  return fromJson(await new Response(json).text()).stored;
}

/** A browser inflates each piece whole, so small pieces let the limit act before the memory is spent. */
function inPieces(bytes: Uint8Array<ArrayBuffer>): ReadableStream<BufferSource> {
  return new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += 1024) controller.enqueue(bytes.subarray(at, at + 1024));
      controller.close();
    },
  });
}

function upTo(limit: number): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(piece, controller) {
      size += piece.length;
      if (size > limit) throw new RangeError("the link holds too much");
      controller.enqueue(piece);
    },
  });
}
