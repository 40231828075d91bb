// The gutter next to the text: a glyph for each marked line and, in the IR, the arrows that join them.
// It draws the viewport only, with one path for all the arrows of a role.

import type { Extension } from "@codemirror/state";
import { type EditorView, gutter, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Pane } from "../../package/engine.ts";
import { fill, svg } from "../dom.ts";
import { type Glyph, glyphAt } from "../roles.ts";
import { route, slice } from "../state.ts";
import { type Arrow, type Bundle, bundle } from "./lanes.ts";
import { drawnMarks, type Mark, marginMarks, topMarks } from "./marks.ts";
import { drawnLines, lineOf } from "./positions.ts";
import { changed, watch } from "./watch.ts";

// Distances in pixels, from the gutter's right edge.
const GLYPH_X = -9;
const TIP_X = -16;
const FIRST_LANE_X = -32;
const LANE_WIDTH = 7;
const CORNER = 4;
/** Where arrows both enter and leave a line, each keeps this far from its middle. */
const PARTING = 3;

export function rail(pane: Pane): Extension {
  const marks = computed(() => marginMarks(pane));
  return railOf(
    marks,
    computed(() => (pane === "ir" ? routeArrows(marks.value) : [])),
  );
}

export function railOf(marked: ReadonlySignal<Mark[]>, joined: ReadonlySignal<Arrow[]>): Extension {
  const marks = watch(marked);
  const bundles = watch(computed(() => bundle(joined.value)));
  const drawing = ViewPlugin.define((view) => {
    const picture = svg("svg", { class: "rail", "aria-hidden": "true" });
    let isDue = false;
    const redraw = (): void => {
      isDue = false;
      draw(picture, view, view.state.field(marks), view.state.field(bundles));
    };
    return {
      update(update: ViewUpdate) {
        const moved = update.viewportChanged || update.heightChanged;
        if (isDue || !(moved || changed(update, marks) || changed(update, bundles))) return;
        isDue = true;
        // Once the editor has settled its heights, and before the browser paints.
        queueMicrotask(redraw);
      },
    };
  });
  return [marks, bundles, gutter({ class: "rail-gutter" }), drawing];
}

/** An arrow to or from a line that the value never came by in a run is drawn as missed. */
function routeArrows(marks: Mark[]): Arrow[] {
  const top = topMarks(marks, ({ range }) => range.line);
  const isMissed = (line: number): boolean => top.get(line)?.glyph === "missed";
  const all = slice.value ? [] : (route.value?.arrows ?? []);
  return all.map((arrow) => (isMissed(arrow.from) || isMissed(arrow.to) ? { ...arrow, role: "missed" } : arrow));
}

function draw(picture: SVGElement, view: EditorView, marks: Mark[], bundles: Bundle[]): void {
  if (!picture.isConnected) view.dom.querySelector(".cm-gutters")?.append(picture);
  // Coordinates count from the viewport, since a drawing's precision runs out far down a long text.
  const top = view.lineBlockAt(view.viewport.from).top;
  picture.style.top = `${top + view.documentPadding.top}px`;

  const [first, last] = drawnLines(view);
  const middleOf = (line: number): number => {
    const near = lineOf(view.state.doc, Math.min(Math.max(line, first - 1), last + 1));
    return view.lineBlockAt(near.from).top - top + view.defaultLineHeight / 2;
  };
  const drawn = bundles.filter((bundle) => bundle.first <= last && first <= bundle.last);
  const glyphs = topMarks(drawnMarks(marks, view), ({ range }) => middleOf(range.line));
  fill(picture, ...arrows(drawn, middleOf), ...[...glyphs].map(([y, { glyph }]) => glyphAt(glyph, GLYPH_X, y)));
}

function arrows(bundles: Bundle[], middleOf: (line: number) => number): SVGElement[] {
  const left = new Set(bundles.flatMap((bundle) => bundle.sources));
  const entrySide = new Map<number, number>();
  for (const { targets, sources } of bundles) {
    for (const line of targets) if (left.has(line)) entrySide.set(line, Math.sign(sources[0] - line));
  }
  const parting = (line: number): number => PARTING * (entrySide.get(line) ?? 0);

  const paths = new Map<Glyph, Set<string>>();
  for (const { role, sources, targets, lane } of bundles) {
    const starts = new Set(sources.map((line) => middleOf(line) - parting(line)));
    const tips = new Set(targets.map((line) => middleOf(line) + parting(line)));
    const path = bundlePath([...starts], [...tips], FIRST_LANE_X - lane * LANE_WIDTH);
    paths.set(role, (paths.get(role) ?? new Set<string>()).add(path));
  }
  return [...paths].map(([role, path]) => svg("path", { class: "arrow", "data-role": role, d: [...path].join("") }));
}

/** A trunk with a branch to each line. Each branch bends the way that the value flows. */
function bundlePath(starts: number[], tips: number[], x: number): string {
  const ends: number[] = [];
  const branch = (y: number, towards: number): string => {
    const end = y + Math.sign(towards - y) * CORNER;
    ends.push(end);
    return `M${TIP_X} ${y}H${x + CORNER}Q${x} ${y} ${x} ${end}`;
  };
  const branches = [
    ...starts.map((y) => branch(y, tips[0])),
    ...tips.map((y) => `${branch(y, starts[0])}M${TIP_X - 3.5} ${y - 3}l3.5 3l-3.5 3`),
  ];
  return `${branches.join("")}M${x} ${Math.min(...ends)}V${Math.max(...ends)}`;
}
