// Marks the route, the current line and its twin in a pane's text.

import type { Extension, Range as Ranged } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Pane, Range } from "../../package/engine.ts";
import { byImportance, type Glyph } from "../roles.ts";
import { isMissed } from "../run/shown.ts";
import { currentLines, diagnostics, hoveredLines, remarks, steps, type Twins } from "../state.ts";
import { drawnLines, lineOf, spanOf } from "./positions.ts";
import { decorate, watch } from "./watch.ts";

export interface Mark {
  glyph: Glyph;
  range: Range;
}

/** One line can hold thousands of operands, and each mark is an element. */
const MOST_MARKS = 400;

function routeMarks(pane: Pane): Mark[] {
  return steps.value.flatMap((step) => {
    const range = step.place[pane];
    return range ? { glyph: isMissed(step) ? "missed" : step.role, range } : [];
  });
}

/** All that a pane shows in its gutter and beside its scroll bar: the route, and the assembly's problems. */
export function marginMarks(pane: Pane): Mark[] {
  const problems = pane === "assembly" ? diagnostics.value.filter(({ severity }) => severity !== "note") : [];
  return routeMarks(pane).concat(problems.map((problem) => ({ glyph: problem.severity, range: problem })));
}

/** The most important glyph for each key. */
export function topMarks(marks: Mark[], key: (mark: Mark) => number): Map<number, Mark> {
  const top = new Map<number, Mark>();
  for (const mark of marks) {
    const at = key(mark);
    const rival = top.get(at);
    if (!rival || byImportance(mark.glyph, rival.glyph) < 0) top.set(at, mark);
  }
  return top;
}

export function drawnMarks(marks: Mark[], view: EditorView): Mark[] {
  const [first, last] = drawnLines(view);
  return marks.filter(({ range }) => first <= range.line && range.line <= last);
}

export function textMarks(pane: Pane): Extension {
  return [
    tracing(computed(() => routeMarks(pane))),
    decorate(watch(computed(() => marginMarks(pane))), (marks, view) =>
      [...topMarks(drawnMarks(marks, view), ({ range }) => range.line)].map(([line, { glyph }]) =>
        lineDecoration(view, line, { "data-role": glyph }),
      ),
    ),
    lineClass(currentLines, pane, "line-current"),
    lineClass(hoveredLines, pane, "line-twin"),
    rangeClass(() => remarks.value.target?.place[pane], "exit-target"),
  ];
}

export function tracing(marks: ReadonlySignal<Mark[]>): Extension {
  return decorate(watch(marks), traceDecorations);
}

function traceDecorations(marks: Mark[], view: EditorView): Ranged<Decoration>[] {
  const decorations = new Map<string, Ranged<Decoration>>();
  for (const { glyph, range } of drawnMarks(marks, view)) {
    const { from, to } = spanOf(view.state.doc, range);
    if (from === to || !view.visibleRanges.some((visible) => from <= visible.to && visible.from <= to)) continue;
    decorations.set(`${glyph} ${from}`, Decoration.mark({ attributes: { "data-trace": glyph } }).range(from, to));
    if (decorations.size === MOST_MARKS) break;
  }
  return [...decorations.values()];
}

export function lineDecoration(view: EditorView, line: number, attributes: Record<string, string>): Ranged<Decoration> {
  return Decoration.line({ attributes }).range(lineOf(view.state.doc, line).from);
}

export function rangeDecoration(view: EditorView, range: Range, className: string): Ranged<Decoration>[] {
  const { from, to } = spanOf(view.state.doc, range);
  return from < to ? [Decoration.mark({ class: className }).range(from, to)] : [];
}

function lineClass(source: ReadonlySignal<Twins>, pane: Pane, className: string): Extension {
  return decorate(watch(source), (lines, view) =>
    lines[pane] ? [lineDecoration(view, lines[pane], { class: className })] : [],
  );
}

function rangeClass(source: () => Range | undefined, className: string): Extension {
  return decorate(watch(computed(source)), (range, view) => (range ? rangeDecoration(view, range, className) : []));
}
