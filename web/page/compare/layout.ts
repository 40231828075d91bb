// Two stages on the same rows: where a line of either is, and which rows are folded. Rows count from 1, and 0 is none.

import { computed, type Signal, signal } from "@preact/signals-core";
import type { Pane, Range, Spread } from "../../package/engine.ts";

export type Side = 0 | 1;
export const SIDES = [0, 1] as const;

/** The first and the last of some rows. */
export type Stretch = [first: number, last: number];

/** So many rows stay open on each side of one that matters. */
const CONTEXT = 3;
const SHORTEST_FOLD = 4;

export class Layout {
  readonly pane: Pane;
  readonly rowCount: number;
  readonly differing: Set<number>;
  /** The rows of the IR that differ in some words without being a change: they only use or carry what changed. */
  readonly incidental = new Set<number>();
  readonly folds = computed(() => stretchesOf(this.folded.value).filter(([a, b]) => b - a + 1 >= SHORTEST_FOLD));

  /** For each row, whether it may be folded. A row that has been opened stays open. */
  private readonly folded: Signal<Uint8Array>;
  private readonly rowsByLine: Map<number, number>[];

  constructor(
    readonly stages: [before: number, after: number],
    readonly spread: Spread,
  ) {
    this.pane = spread.isIr ? "ir" : "assembly";
    this.rowCount = spread.pages[0].lines.length;
    this.differing = new Set(spread.differing);
    this.rowsByLine = spread.pages.map(({ lines }) => new Map(Array.from(lines, (line, index) => [line, index + 1])));
    const changed = spread.changes.flatMap(({ before, after }) => [this.rowNear(0, before), this.rowNear(1, after)]);
    for (const { words } of spread.isIr ? spread.pages : []) {
      for (let at = 0; at < words.length; at += 3) this.incidental.add(words[at]);
    }
    for (const row of changed) this.incidental.delete(row);
    const rows = [...spread.differing, ...changed.filter(Boolean)];
    // With nothing to look at, all of it would be one fold.
    this.folded = signal(new Uint8Array(this.rowCount).fill(Number(rows.length > 0)));
    this.unfoldAround(rows);
  }

  /** The row of a line of the text that is shown. */
  rowOf(side: Side, line: number): number {
    return this.rowsByLine[side].get(line) ?? 0;
  }

  /** A range of the text that is shown, with rows for its lines. */
  placed(side: Side, range: Range | undefined): Range | undefined {
    const line = range && this.rowOf(side, range.line);
    return line ? { ...range, line, endLine: this.rowOf(side, range.endLine) || line } : undefined;
  }

  /** The row that shows a place of the assembly, or else the nearest line before it. */
  rowNear(side: Side, place: Range | undefined): number {
    const { firstLine, rows } = this.spread.pages[side];
    if (!place || place.line < firstLine) return 0;
    return rows.subarray(0, place.line - firstLine + 1).findLast(Boolean) ?? 0;
  }

  /** Where the first word that differs on a row ends, as a column. */
  firstWordEnd(side: Side, row: number): number | undefined {
    const { words } = this.spread.pages[side];
    const at = words.findIndex((value, index) => index % 3 === 0 && value === row);
    return at < 0 ? undefined : words[at + 2];
  }

  /** The runs of rows that differ. */
  hunks(): Stretch[] {
    return stretchesOf(Uint8Array.from({ length: this.rowCount }, (_, at) => Number(this.differing.has(at + 1))));
  }

  unfoldAround(rows: number[]): void {
    this.unfold(rows.filter(Boolean).map((row) => [row - CONTEXT, row + CONTEXT]));
  }

  unfold(stretches: Stretch[]): void {
    const [was, now] = [this.folded.peek(), this.folded.peek().slice()];
    for (const [first, last] of stretches) now.fill(0, Math.max(first - 1, 0), last);
    if (now.some((isFolded, at) => isFolded !== was[at])) this.folded.value = now;
  }
}

function stretchesOf(flags: Uint8Array): Stretch[] {
  const stretches: Stretch[] = [];
  for (let start = flags.indexOf(1); start >= 0;) {
    const end = flags.indexOf(0, start);
    stretches.push([start + 1, end < 0 ? flags.length : end]);
    start = end < 0 ? -1 : flags.indexOf(1, end);
  }
  return stretches;
}
