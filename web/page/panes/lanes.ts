// Gathers a route's arrows into bundles, and gives each bundle a lane of the gutter.

import type { Arrow, Role } from "../../package/engine.ts";

export const LANES = 6;

/** Arrows that share one trunk: all the exits to an arrival, or all that a line passes on in one role. */
export interface Bundle {
  role: Role;
  sources: number[];
  targets: number[];
  first: number;
  last: number;
  /** 0 is next to the text. The outermost lane takes all that fit no other. */
  lane: number;
}

export function bundle(arrows: Arrow[]): Bundle[] {
  const bundles = new Map<string, Bundle>();
  for (const { from, to, role } of arrows) {
    if (from === to) continue;
    const converges = role === "arrival";
    const key = `${role} ${converges ? to : from}`;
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
