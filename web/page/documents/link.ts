// A snapshot as the fragment of a URL: `v1=`, then its JSON, deflated, in base64url.

import { deserialize, NewerFormat, serialize, type Snapshot } from "./snapshot.ts";

const PREFIX = "v1=";

/** Characters of a fragment. Browsers take more, but little that carries a link does. */
const LINK_LIMIT = 128 * 1024;
/** Bytes of JSON. Deflate can pack a thousand into one, and no real module comes near that. */
const JSON_LIMIT = 8 * 1024 * 1024;

export function isLink(fragment: string): boolean {
  return /^v\d+=/.test(fragment);
}

/** Resolves to nothing if the module is too large for a link. */
export async function encodeLink(snapshot: Snapshot): Promise<string | undefined> {
  const json = new Blob([serialize(snapshot)]);
  if (json.size > JSON_LIMIT) return undefined;
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  if (PREFIX.length + (deflated.byteLength * 4) / 3 > LINK_LIMIT) return undefined;
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Rejects if the link is damaged, too large or of a later version. */
export async function decodeLink(fragment: string): Promise<Snapshot> {
  if (!fragment.startsWith(PREFIX)) throw new NewerFormat();
  if (fragment.length > LINK_LIMIT) throw new RangeError("the link is too long");
  const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const deflated = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const json = inPieces(deflated).pipeThrough(new DecompressionStream("deflate")).pipeThrough(upTo(JSON_LIMIT));
  return deserialize(await new Response(json).text()).snapshot;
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
