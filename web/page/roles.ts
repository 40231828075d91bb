// How each role in a route looks and reads. Its shape tells it from the others without its colour.

import type { Role } from "../package/engine.ts";
import { svg } from "./dom.ts";

export type Glyph = Role | "missed" | "error" | "warning" | "note";

const disc = (radius: number): string =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;

/** Outlines around the origin, most important first: where glyphs meet on a line, the first is drawn. */
const SHAPES: Record<Glyph, string> = {
  error: `${disc(5.5)}M-.8-3.2h1.6v4h-1.6zM-.8 1.8h1.6v1.5h-1.6z`,
  warning: "M0-5.5l6 10.5h-12zM-.7-1.8h1.4v3.3h-1.4zM-.7 2.4h1.4v1.4h-1.4z",
  definition: disc(5),
  undef: "M-4.8-3.2l1.6-1.6 3.2 3.2 3.2-3.2 1.6 1.6-3.2 3.2 3.2 3.2-1.6 1.6-3.2-3.2-3.2 3.2-1.6-1.6 3.2-3.2z",
  store: "M-5.5-4h11l-5.5 9z",
  origin: "M-5.8-4.2h11.6l-5.8 9.7zM-2.7-2.4h5.4l-2.7 4.5z",
  arrival: disc(5.5) + disc(3.8) + disc(2),
  exit: "M0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z",
  load: "M-5.5 4h11l-5.5-9z",
  use: "M-4-4h8v8h-8z",
  missed: "M0-5.5l5.5 5.5-5.5 5.5-5.5-5.5zM0-3.6l3.6 3.6-3.6 3.6-3.6-3.6z",
  note: disc(4) + disc(2.5),
};

const ORDER = Object.keys(SHAPES);

export function byImportance(a: Glyph, b: Glyph): number {
  return ORDER.indexOf(a) - ORDER.indexOf(b);
}

/** The glyph as part of a drawing, centred on a point. */
export function glyphAt(glyph: Glyph, x: number, y: number): SVGElement {
  return svg("path", { class: "glyph", "data-role": glyph, d: SHAPES[glyph], transform: `translate(${x} ${y})` });
}

/** The glyph as part of a line of text. */
export function glyphIcon(glyph: Glyph): SVGElement {
  return svg("svg", { class: "glyph-icon", viewBox: "-7 -7 14 14", "aria-hidden": "true" }, glyphAt(glyph, 0, 0));
}
