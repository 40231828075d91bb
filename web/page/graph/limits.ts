// Tells a graph that is too large before any work goes into it. Past these limits a layout takes many seconds.

import type { Graph } from "../../package/engine.ts";
import { count } from "../wording.ts";

const LIMITS = { blocks: 300, edges: 700, depth: 24, rowsCrossed: 15_000 };

export function refusalOfBlocks(blocks: number): string | undefined {
  return refusal(blocks, LIMITS.blocks, `it has ${count(blocks, "block")}`);
}

export function refusalOf(graph: Graph): string | undefined {
  const [edges, depth, rows] = [graph.edges.length, depthOf(graph), rowsCrossed(graph)];
  return (
    refusal(edges, LIMITS.edges, `it has ${count(edges, "edge")}`) ??
    refusal(depth, LIMITS.depth, `its constructs nest ${depth} deep`) ??
    refusal(rows, LIMITS.rowsCrossed, `its edges cross ${count(rows, "row")} of blocks in all`)
  );
}

function refusal(size: number, limit: number, fact: string): string | undefined {
  if (size <= limit) return undefined;
  return `This function is too large to lay out: ${fact}, and the limit is ${limit.toLocaleString("en")}.`;
}

function depthOf({ constructs }: Graph): number {
  const depths: number[] = [];
  for (const { parent } of constructs) depths.push(parent === undefined ? 1 : depths[parent] + 1);
  return Math.max(0, ...depths);
}

/** The layout's cost follows this, as it places a point wherever an edge crosses a row. The rows are an estimate. */
function rowsCrossed({ blocks, edges }: Graph): number {
  const rows = blocks.map(() => 0);
  for (const { from, to, kind } of edges.toSorted((a, b) => a.from - b.from)) {
    if (kind !== "back") rows[to] = Math.max(rows[to], rows[from] + 1);
  }
  return edges.reduce((sum, { from, to }) => sum + Math.abs(rows[to] - rows[from]), 0);
}
