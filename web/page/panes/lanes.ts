// Gathers a route's arrows into bundles, and gives each bundle a lane of the gutter.

import type { Glyph } from "../roles.ts";

const LANES = 6;

export interface Arrow {
  from: number;
  to: number;
  role: Glyph;
}

/** Arrows that share one trunk: those of one role that end at the same line, or that start at the same line. */
export interface Bundle {
  role: Glyph;
  sources: number[];
  targets: number[];
  first: number;
  last: number;
  /** 0 is next to the text. The outermost lane takes all that fit no other. */
  lane: number;
}

export function bundle(arrows: Arrow[]): Bundle[] {
  const sizes = new Map<string, number>();
  for (const key of arrows.flatMap(keysOf)) sizes.set(key, (sizes.get(key) ?? 0) + 1);

  const bundles = new Map<string, Bundle>();
  for (const arrow of arrows.filter(({ from, to }) => from !== to)) {
    const { from, to, role } = arrow;
    const [sameStart, sameEnd] = keysOf(arrow);
    const converges = sizes.get(sameEnd)! > sizes.get(sameStart)!;
    const key = converges ? sameEnd : sameStart;
    const found = bundles.get(key);
    if (found) {
      if (converges) found.sources.push(from);
      else found.targets.push(to);
      found.first = Math.min(found.first, from, to);
      found.last = Math.max(found.last, from, to);
    } else {
      const [first, last] = [Math.min(from, to), Math.max(from, to)];
      bundles.set(key, { role, sources: [from], targets: [to], first, last, lane: 0 });
    }
  }
  return assignLanes([...bundles.values()]);
}

/** The two bundles that an arrow could join. It joins the larger. */
function keysOf({ from, to, role }: Arrow): [string, string] {
  return [`${role} from ${from}`, `${role} to ${to}`];
}

/** Taking bundles by their last line puts an inner one nearer to the text than one around it. */
function assignLanes(bundles: Bundle[]): Bundle[] {
  bundles.sort((a, b) => a.last - b.last || b.first - a.first);
  const takenUntil = new Array<number>(LANES).fill(0);
  for (const bundle of bundles) {
    const free = takenUntil.findIndex((line) => line < bundle.first);
    bundle.lane = free < 0 ? LANES - 1 : free;
    takenUntil[bundle.lane] = bundle.last;
  }
  return bundles;
}
