// Between a run's images, `{ size, texels }`, and the browser's.

import type { DataForm, Value } from "../../package/engine.ts";
import { field } from "./data.ts";

/** The longest side of an image that is taken in. It is that of the picture, and still fits a link. */
const LONGEST_SIDE = 128;
const THUMBNAIL_SIDE = 48;

export function toByte(component: number): number {
  return Math.round(Math.min(Math.max(component || 0, 0), 1) * 255);
}

export function sizeOfImage(image: Value): number[] {
  return (field(image, "size") as number[] | undefined) ?? [];
}

/** Paints the first layer, without its alpha. Integers are shown from 0 to the greatest of them. */
export function paintImage(canvas: HTMLCanvasElement, image: Value, texel: DataForm): void {
  const [fullWidth = 1, fullHeight = 1] = sizeOfImage(image);
  const texels = (field(image, "texels") ?? []) as number[][];
  const [width, height] = [fullWidth, fullHeight].map((side) => Math.min(side, THUMBNAIL_SIDE));
  const shown = Array.from({ length: width * height }, (_, at) => {
    const [x, y] = [((at % width) * fullWidth) / width, (Math.floor(at / width) * fullHeight) / height];
    return texels[Math.floor(y) * fullWidth + Math.floor(x)]?.slice(0, 3).map(Number) ?? [];
  });
  const scale = texel.kind === "float" ? 1 : Math.max(1, ...shown.flat());
  paint(canvas, width, height, (at) => [...[0, 1, 2].map((part) => toByte(shown[at][part] / scale)), 255]);
}

/** `colour` gives the four bytes of each pixel, row by row. */
export function paint(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  colour: (at: number) => number[],
): void {
  const pixels = new ImageData(width, height);
  const { data } = pixels;
  for (let at = 0; at < width * height; at++) {
    const bytes = colour(at);
    for (let part = 0; part < 4; part++) data[at * 4 + part] = bytes[part];
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")!.putImageData(pixels, 0, 0);
}

/** Gives each of the layers the same texels. Rejects if the browser cannot decode the file. */
export async function imageOfFile(file: Blob, texel: DataForm, layers: number) {
  const bitmap = await createImageBitmap(file);
  const longest = Math.max(bitmap.width, bitmap.height);
  const scale = Math.min(1, LONGEST_SIDE / Math.ceil(Math.sqrt(layers)) / longest);
  // The faces of a cube are square.
  const sides = layers % 6 === 0 ? [longest, longest] : [bitmap.width, bitmap.height];
  const [width, height] = sides.map((side) => Math.max(1, Math.round(side * scale)));
  const context = new OffscreenCanvas(width, height).getContext("2d")!;
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  const { data } = context.getImageData(0, 0, width, height);
  const component = (byte: number): number => (texel.kind === "float" ? Math.round((byte * 1000) / 255) / 1000 : byte);
  const layer = Array.from({ length: width * height }, (_, at) =>
    Array.from(data.subarray(at * 4, at * 4 + 4), component),
  );
  return {
    image: { size: [width, height, layers], texels: Array.from({ length: layers }, () => layer).flat() },
    isScaled: scale < 1,
  };
}
