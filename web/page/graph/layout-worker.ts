// Lays a graph out with dagre, off the main thread. It is loaded when the first graph is asked for.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { expose } from "comlink";
import type { Box, Layout, Shape } from "./shape.ts";

/** A branch pulls its blocks into line, and an edge that is only declared hardly pulls at all. */
const WEIGHTS = { branch: 4, back: 1, merge: 1, continue: 1 };

function layOut({ blocks, edges, parents }: Shape): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true, multigraph: true });
  graph.setGraph({ ranksep: 32, nodesep: 20, edgesep: 10, marginx: 16, marginy: 16 });

  blocks.forEach(({ width, height, construct }, index) => {
    graph.setNode(`b${index}`, { width, height });
    for (let child = `b${index}`, at = construct; at !== undefined; child = `c${at}`, at = parents[at]) {
      if (!graph.hasNode(`c${at}`)) graph.setNode(`c${at}`, { width: 0, height: 0 });
      graph.setParent(child, `c${at}`);
    }
  });
  // A back edge is laid out forwards, so that a loop's header stays on top.
  const keys = edges.map(({ from, to, kind, labelWidth }, index) => {
    if (from === to) return undefined;
    const [v, w] = kind === "back" ? [`b${to}`, `b${from}`] : [`b${from}`, `b${to}`];
    const key = { v, w, name: String(index) };
    graph.setEdge(key, { weight: WEIGHTS[kind], width: labelWidth, height: labelWidth ? 10 : 0, labelpos: "c" });
    return key;
  });

  // Nothing else keeps a loop's merge block below the loop's body, rather than beside it.
  const merges = new Map(edges.filter(({ kind }) => kind === "merge").map(({ from, to }) => [from, to]));
  for (const { from, to } of edges.filter(({ kind }) => kind === "back")) {
    const merge = merges.get(to) ?? from;
    if (merge !== from) graph.setEdge({ v: `b${from}`, w: `b${merge}`, name: "unseen" }, { weight: 1 });
  }

  layout(graph, { useDynamic: false });

  const box = (name: string): Box => {
    const { x = 0, y = 0, width, height } = graph.node(name);
    return { x, y, width, height };
  };
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    blocks: blocks.map((_, index) => box(`b${index}`)),
    edges: keys.map((key, index) => {
      if (!key) return selfLoop(box(`b${edges[index].from}`), edges[index].kind === "back" ? 1 : -1);
      const { points = [], x = 0, y = 0 } = graph.edge(key);
      return { points: edges[index].kind === "back" ? points.toReversed() : points, label: { x, y } };
    }),
    constructs: parents.map((_, index) => (graph.hasNode(`c${index}`) ? box(`c${index}`) : undefined)),
  };
}

/** dagre misplaces an edge from a block to itself. This is a small loop on one side of the block. */
function selfLoop({ x, y, width, height }: Box, side: 1 | -1): Layout["edges"][number] {
  const [near, far] = [x + (side * width) / 2, x + side * (width / 2 + 19)];
  const points = [near, far, far, near].map((x, index) => ({ x, y: index < 2 ? y + 8 : y - 8 }));
  return { points, label: { x: far, y: y + height / 2 + 4 } };
}

export type LayOut = typeof layOut;

expose(layOut);
