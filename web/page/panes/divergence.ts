// Tints the values and controls that are divergent, and marks the IR's lines that only some lanes run.

import type { Extension, Range } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import type { Pane } from "../../package/engine.ts";
import { overview } from "../state.ts";
import { lineDecoration } from "./marks.ts";
import { drawnLines, offsetOf } from "./positions.ts";
import { decorate, watch } from "./watch.ts";

const IN_A_QUAD = Decoration.mark({ attributes: { "data-divergent": "quad", title: "Divergent" } });
const BETWEEN_QUADS = Decoration.mark({
  attributes: { "data-divergent": "wider", title: "Divergent, but the same across a quad" },
});

export function divergence(pane: Pane): Extension {
  return decorate(watch(overview), (shown, view) => {
    if (!shown) return [];
    const [first, last] = drawnLines(view);
    const [{ doc }, all] = [view.state, shown.divergent[pane]];
    const decorations = new Map<number, Range<Decoration>>();
    for (let at = 0; at < all.length; at += 4) {
      if (all[at] < first || last < all[at]) continue;
      const [from, to] = [offsetOf(doc, all[at], all[at + 1]), offsetOf(doc, all[at], all[at + 2])];
      // Several values of the IR may stand for one id of the assembly.
      if (from === to || decorations.get(from)?.value === IN_A_QUAD) continue;
      decorations.set(from, (all[at + 3] ? IN_A_QUAD : BETWEEN_QUADS).range(from, to));
    }
    const lines = pane === "ir" ? [...shown.outline.divergentLines.subarray(first - 1, last)] : [];
    const bars = lines.flatMap((within, index) =>
      within ? lineDecoration(view, first + index, { "data-some-lanes": within === 1 ? "quad" : "wider" }) : [],
    );
    return [...decorations.values(), ...bars];
  });
}
