// The state of one side's editor: its rows, and the marks of what differs, of the findings and of the route.

import { defaultKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Range as Ranged } from "@codemirror/state";
import {
  type Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import { computed, signal } from "@preact/signals-core";
import type { Arrow } from "../panes/lanes.ts";
import { lineDecoration, type Mark, rangeDecoration, tracing } from "../panes/marks.ts";
import { positionOf } from "../panes/positions.ts";
import { railOf } from "../panes/rail.ts";
import { rulerOf } from "../panes/ruler.ts";
import { searching } from "../panes/search.ts";
import { assemblyColours, irColours } from "../panes/syntax.ts";
import { decorate, watch } from "../panes/watch.ts";
import { currentFinding, findings } from "./findings.ts";
import { folding } from "./folds.ts";
import { follow, routeOn } from "./followed.ts";
import type { Layout, Side } from "./layout.ts";
import { isLayingOut } from "./shown.ts";
import { series } from "./stages.ts";

export const SIDE_NAMES = ["Before", "After"];

export function stateOf(layout: Layout, side: Side): EditorState {
  const { text, lines } = layout.spread.pages[side];
  const route = computed(() => routeMarks(layout, side));
  const margin = computed(() => route.value.concat(faultMarks(side)));
  const widest = String(lines.findLast(Boolean) ?? 0);
  return EditorState.create({
    doc: text,
    extensions: [
      EditorView.contentAttributes.of({ "aria-label": SIDE_NAMES[side], tabindex: "0", inputmode: "none" }),
      EditorState.readOnly.of(true),
      EditorView.domEventHandlers({ beforeinput: () => true }),
      // The gutter takes its width from a number past the last row.
      lineNumbers({ formatNumber: (row) => (row > lines.length ? widest : String(lines[row - 1] || "")) }),
      layout.pane === "ir" ? irColours : assemblyColours,
      folding(layout),
      differences(layout, side),
      decorate(watch(currentFinding), (finding, view) =>
        finding?.rows[side] ? [lineDecoration(view, finding.rows[side], { class: "line-found" })] : [],
      ),
      tracing(route),
      railOf(
        margin,
        computed(() => arrows(layout, side)),
      ),
      rulerOf(margin),
      EditorView.updateListener.of((update) => void selectAtCursor(layout, side, update)),
      highlightSpecialChars(),
      searching(),
      keymap.of([...searchKeymap, ...defaultKeymap]),
    ],
  });
}

export function routeMarks(layout: Layout, side: Side): Mark[] {
  const { origins = [], steps = [] } = routeOn(side) ?? {};
  return origins.concat(steps).flatMap(({ role, place }) => {
    const range = layout.placed(side, place[layout.pane]);
    return range ? { glyph: role, range } : [];
  });
}

function faultMarks(side: Side): Mark[] {
  const rows = findings.value.flatMap(({ isFault, rows }) => (isFault && rows[side]) || []);
  return rows.map((line) => ({ glyph: "error", range: { line, column: 1, endLine: line, endColumn: 1 } }));
}

function arrows(layout: Layout, side: Side): Arrow[] {
  const all = (layout.pane === "ir" && routeOn(side)?.arrows) || [];
  const moved = all.map(({ from, to, role }) => ({ from: layout.rowOf(side, from), to: layout.rowOf(side, to), role }));
  return moved.filter(({ from, to }) => from && to);
}

function differences(layout: Layout, side: Side): Extension {
  const { lines, words } = layout.spread.pages[side];
  return decorate(watch(signal(undefined)), (_, view) => {
    const decorations: Ranged<Decoration>[] = [];
    const drawn = new Set(view.viewportLineBlocks.map(({ from }) => view.state.doc.lineAt(from).number));
    for (const row of drawn) {
      const tint = layout.incidental.has(row) ? "line-incidental" : "line-differs";
      const kind = lines[row - 1] ? layout.differing.has(row) && tint : "line-absent";
      if (kind) decorations.push(lineDecoration(view, row, { class: kind }));
    }
    for (let at = 0; at < words.length; at += 3) {
      if (!drawn.has(words[at])) continue;
      const [line, column, endColumn] = words.subarray(at, at + 3);
      decorations.push(...rangeDecoration(view, { line, column, endLine: line, endColumn }, "word-differs"));
    }
    return decorations;
  });
}

async function selectAtCursor(layout: Layout, side: Side, { view, state, transactions }: ViewUpdate): Promise<void> {
  const { from, to } = state.selection.main;
  if (!transactions.some((transaction) => transaction.isUserEvent("select"))) return;
  const { line: row, column } = positionOf(state.doc, from);
  const line = layout.spread.pages[side].lines[row - 1];
  if (!line || state.doc.line(row).to < to || isLayingOut.peek()) return;
  const id = await series.peek()?.ask((viewer) => viewer.selects(side, { pane: layout.pane, line, column }));
  if (view.state.selection === state.selection) follow(side, id);
}
