// The assembly's gutter of bars: one for each construct that a line is in.

import type { Extension } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import { html } from "../dom.ts";
import { overview } from "../state.ts";
import { count } from "../wording.ts";
import { changed, watch } from "./watch.ts";

/** Deeper nesting is given as a number. */
const MOST_BARS = 6;

class Depth extends GutterMarker {
  constructor(readonly depth: number) {
    super();
  }

  override eq(other: Depth): boolean {
    return other.depth === this.depth;
  }

  override toDOM(): Node {
    const attributes = { "data-depth": this.depth, title: `Inside ${count(this.depth, "construct")}` };
    if (this.depth > MOST_BARS) return html("div", { class: "depth-number", ...attributes }, String(this.depth));
    const bars = html("div", { class: "depth-bars", ...attributes });
    bars.style.setProperty("--depth", String(this.depth));
    return bars;
  }
}

export function nestingGutter(): Extension {
  const nesting = watch(computed(() => overview.value?.outline.nesting));
  return [
    nesting,
    gutter({
      class: "nesting-gutter",
      lineMarker({ state }, { from }) {
        const depth = state.field(nesting)?.[state.doc.lineAt(from).number - 1];
        return depth ? new Depth(depth) : null;
      },
      lineMarkerChange: (update) => changed(update, nesting),
    }),
  ];
}
