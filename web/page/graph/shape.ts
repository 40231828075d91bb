// What a layout is asked and what it answers: sizes and structure in, coordinates out.

import type { Graph } from "../../package/engine.ts";
import { clip } from "../wording.ts";

export interface Point {
  x: number;
  y: number;
}

/** Placed by its centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface Shape {
  blocks: { width: number; height: number; construct: number | undefined }[];
  edges: { from: number; to: number; kind: Graph["edges"][number]["kind"]; labelWidth: number }[];
  /** For each construct, the one that holds it. */
  parents: (number | undefined)[];
}

export interface Layout {
  width: number;
  height: number;
  blocks: Box[];
  edges: { points: Point[]; label: Point }[];
  /** A construct that holds no block has no box. */
  constructs: (Box | undefined)[];
}

/** Widths of a character in the block's and the edge's monospaced font. */
const BLOCK_CHARACTER = 7.3;
const EDGE_CHARACTER = 6.1;

export const blockTitle = ({ id }: Graph["blocks"][number]): string => clip(id, 28);
export const edgeTitle = ({ label }: Graph["edges"][number]): string => clip(label, 16);

export function shapeOf({ blocks, edges, constructs }: Graph): Shape {
  return {
    blocks: blocks.map((block) => ({
      width: Math.max(blockTitle(block).length * BLOCK_CHARACTER + 28, 64),
      height: 28,
      construct: block.construct,
    })),
    edges: edges.map((edge) => {
      const { from, to, kind } = edge;
      return { from, to, kind, labelWidth: edgeTitle(edge).length * EDGE_CHARACTER };
    }),
    parents: constructs.map(({ parent }) => parent),
  };
}
