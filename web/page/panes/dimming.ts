// Tints the lines that a slice holds, and dims the others.

import type { Extension } from "@codemirror/state";
import { computed } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { slice } from "../state.ts";
import { lineDecoration } from "./marks.ts";
import { drawnLines } from "./positions.ts";
import { decorate, watch } from "./watch.ts";

export function dimming(pane: Pane): Extension {
  const held = computed(() => slice.value && new Set(slice.value[pane]));
  return decorate(watch(held), (lines, view) => {
    if (!lines) return [];
    const [first, last] = drawnLines(view);
    const drawn = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    return drawn.map((line) => lineDecoration(view, line, { class: lines.has(line) ? "in-slice" : "dimmed" }));
  });
}
