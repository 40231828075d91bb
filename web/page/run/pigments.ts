// Turns the numbers of a picture's pixels into colours, and says what the colours mean.

import type { Pixels } from "../../package/engine.ts";
import { toByte } from "./images.ts";

type Colour = number[];

/** Those of a control's exits, in turn, each with the colour of its shade. They stand on both themes. */
const WAYS: [Colour, Colour][] = [
  [
    [255, 138, 76],
    [168, 24, 84],
  ],
  [
    [38, 204, 180],
    [10, 80, 140],
  ],
  [
    [146, 112, 255],
    [60, 32, 160],
  ],
  [
    [255, 214, 92],
    [170, 110, 20],
  ],
  [
    [244, 96, 168],
    [116, 20, 112],
  ],
  [
    [84, 168, 255],
    [28, 56, 150],
  ],
  [
    [150, 214, 84],
    [24, 104, 64],
  ],
  [
    [200, 204, 220],
    [80, 86, 116],
  ],
];
const WHITE: Colour = [255, 250, 235];
const DEEP: Colour = [16, 12, 40];
/** From the least number to the greatest. */
export const RAMP: Colour[] = [DEEP, [86, 48, 170], [214, 76, 140], [255, 160, 84], [255, 244, 200]];
const CLEAR: Colour = [0, 0, 0, 0];

export interface Painting {
  colour: (at: number) => Colour;
  /** The numbers that the darkest and the lightest colour stand for. */
  range?: [number, number];
}

export function colourOfWay(way: number): Colour {
  return WAYS[way % WAYS.length][0];
}

export function css(colour: Colour): string {
  return `rgb(${colour.join(" ")})`;
}

function mix(from: Colour, to: Colour, share: number): Colour {
  return from.map((part, at) => part + (to[at] - part) * share);
}

function along(stops: Colour[], share: number): Colour {
  const place = share * (stops.length - 1);
  const stop = Math.min(Math.floor(place), stops.length - 2);
  return [...mix(stops[stop], stops[stop + 1], place - stop), 255];
}

function rangeOf(numbers: Iterable<number>): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (Number.isFinite(number)) [least, greatest] = [Math.min(least, number), Math.max(greatest, number)];
  }
  return least <= greatest ? [least, greatest] : [0, 0];
}

function shareOf(number: number, [least, greatest]: [number, number]): number {
  return least === greatest ? 0.5 : Math.min(Math.max((number - least) / (greatest - least), 0), 1);
}

export function numbersAt({ components, numbers }: Pixels, at: number): number[] {
  return Array.from(numbers.subarray(at * components, (at + 1) * components));
}

/** As a screen would show it, without alpha. */
export function asColours(pixels: Pixels): Painting {
  if (pixels.components === 1) return asValues(pixels);
  return { colour: (at) => inChannels(pixels, at, (number) => number) };
}

/** A scalar on a ramp, and a vector's components as red, green and blue, from the least number to the greatest. */
export function asValues(pixels: Pixels): Painting {
  const { components, numbers } = pixels;
  const range = rangeOf(numbers.filter((_, at) => at % components < 3));
  if (components > 1) return { range, colour: (at) => inChannels(pixels, at, (number) => shareOf(number, range)) };
  return { range, colour: (at) => (Number.isNaN(numbers[at]) ? CLEAR : along(RAMP, shareOf(numbers[at], range))) };
}

function inChannels({ components, numbers }: Pixels, at: number, level: (number: number) => number): Colour {
  const red = numbers[at * components];
  const green = numbers[at * components + 1];
  const blue = components > 2 ? numbers[at * components + 2] : 0;
  if (Number.isNaN(red) || Number.isNaN(green) || Number.isNaN(blue)) return CLEAR;
  return [toByte(level(red)), toByte(level(green)), components > 2 ? toByte(level(blue)) : 0, 255];
}

/** Each exit in its colour, darker the more iterations came before it. */
export function asExits({ numbers }: Pixels): Painting {
  const range = rangeOf(numbers.filter((_, at) => at % 2 === 1 && !Number.isNaN(numbers[at - 1])));
  const [least, greatest] = range;
  const ramps = WAYS.map(([colour, shade]) => [mix(colour, WHITE, 0.7), colour, shade, mix(shade, DEEP, 0.85)]);
  // Most pixels leave early, so the first iterations get most of the shades. A few do not need them all.
  const span = greatest - least;
  const depth = (later: number): number =>
    span < 8 ? 1 / 3 + later / 24 : Math.log1p(later / 3) / Math.log1p(span / 3);
  const colour = (at: number): Colour => {
    const [way, iterations] = [numbers[2 * at], numbers[2 * at + 1]];
    return Number.isNaN(way) ? CLEAR : along(ramps[way % ramps.length], depth(iterations - least));
  };
  return { colour, range };
}
