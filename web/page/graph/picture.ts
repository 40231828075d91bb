// Draws a laid-out graph, and lights a route and the current block on it.

import type { Graph, GraphBlock, GraphEdge, Role, RunCounts, Step } from "../../package/engine.ts";
import { fill, svg } from "../dom.ts";
import { byImportance, glyphAt } from "../roles.ts";
import { count } from "../wording.ts";
import { blockTitle, type Box, edgeTitle, type Layout, type Point } from "./shape.ts";

const ARROW_LENGTH = 7;

export class Picture {
  readonly element: SVGElement;
  private readonly blocks: SVGElement[];
  private readonly edges: SVGElement[];
  private readonly glyphs = svg("g");

  constructor(
    readonly graph: Graph,
    readonly layout: Layout,
  ) {
    this.blocks = graph.blocks.map((block, index) => drawBlock(block, index, layout.blocks[index]));
    this.edges = graph.edges.map((edge, index) => drawEdge(edge, index, graph, layout.edges[index]));
    const constructs = graph.constructs.flatMap(({ kind }, index) => {
      const box = layout.constructs[index];
      return box ? drawConstruct(kind, box) : [];
    });
    this.element = svg("g", {}, ...constructs, ...this.edges, ...this.blocks, this.glyphs);
  }

  /** The block that holds a line of the assembly, or -1. */
  blockAt(line: number): number {
    return this.graph.blocks.findIndex(
      ({ assembly, missing }) => !missing && assembly.line <= line && line <= assembly.endLine,
    );
  }

  mark(className: string, marked: number): void {
    this.blocks.forEach((block, index) => block.classList.toggle(className, index === marked));
  }

  /** Dims what a run did not reach, and writes on each branch how often it was taken. */
  count(counts: RunCounts | undefined): void {
    const { blocks, edges } = this.graph;
    const reached = new Set(counts?.blocks);
    const taken = new Map(counts?.edges.map(([{ from, to }, times]) => [`${from} ${to}`, times]));
    blocks.forEach(({ id }, index) => this.blocks[index].classList.toggle("idle", !!counts && !reached.has(id)));
    edges.forEach((edge, index) => {
      const isBranch = edge.kind === "branch" || edge.kind === "back";
      const times = isBranch ? taken.get(`${blocks[edge.from].id} ${blocks[edge.to].id}`) : undefined;
      const tally = times !== undefined && svg("tspan", { class: "times" }, ` ×${times}`);
      this.edges[index].classList.toggle("idle", !!counts && (isBranch ? !tally : !reached.has(blocks[edge.from].id)));
      fill(this.edges[index].querySelector("text")!, edgeTitle(edge), tally);
    });
  }

  light(steps: Step[]): void {
    const roles = this.blocks.map(() => new Set<Role>());
    const taken = new Set<string>();
    for (const { role, place, edge } of steps) {
      const block = this.blockAt(place.assembly.line);
      roles[block]?.add(role);
      if (edge && block >= 0) taken.add(`${edge.from} ${edge.to}`);
    }

    const glyphs = roles.flatMap((set, index) => {
      const inOrder = [...set].sort(byImportance);
      const { x, y, width, height } = this.layout.blocks[index];
      if (inOrder.length > 0) this.blocks[index].dataset.role = inOrder[0];
      else delete this.blocks[index].dataset.role;
      return inOrder.map((role, place) => glyphAt(role, x + width / 2 - 3 - place * 12, y + height / 2));
    });
    fill(this.glyphs, ...glyphs);

    this.graph.edges.forEach(({ from, to, kind }, index) => {
      const isTaken = taken.has(`${this.graph.blocks[from].id} ${this.graph.blocks[to].id}`);
      this.edges[index].classList.toggle("lit", isTaken && (kind === "branch" || kind === "back"));
    });
  }
}

function rectangle({ x, y, width, height }: Box, rx: number): SVGElement {
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx });
}

function drawConstruct(kind: string, box: Box): SVGElement {
  const title = svg("text", { x: box.x - box.width / 2 + 7, y: box.y - box.height / 2 + 12 }, kind);
  return svg("g", { class: `construct ${kind}` }, rectangle(box, 9), title);
}

function drawBlock(block: GraphBlock, index: number, box: Box): SVGElement {
  const { id, missing, reachable, instructions, terminator, fault } = block;
  const facts = [count(instructions, "instruction"), terminator || "no terminator", !reachable && "unreachable"];
  const state = missing ? "missing" : reachable ? "" : "unreachable";
  return svg(
    "g",
    { class: `block ${state} ${fault === undefined ? "" : "faulty"}`, "data-block": index },
    svg("title", {}, fault ?? `${id}: ${missing ? "no block of this function" : facts.filter(Boolean).join(", ")}`),
    rectangle(box, 6),
    svg("text", { x: box.x, y: box.y }, blockTitle(block)),
  );
}

function drawEdge(
  edge: GraphEdge,
  index: number,
  graph: Graph,
  { points, label }: Layout["edges"][number],
): SVGElement {
  const { from, to, kind, fault } = edge;
  const { x, y } = edge.label ? label : points[points.length >> 1];
  return svg(
    "g",
    { class: `edge ${kind} ${fault === undefined ? "" : "faulty"}`, "data-edge": index },
    svg("title", {}, fault ?? `${kind} from ${graph.blocks[from].id} to ${graph.blocks[to].id}`),
    ...arrow(points),
    svg("text", { x, y }, edgeTitle(edge)),
  );
}

/** A smooth line that follows the points, a wider one to click on, and its head. */
function arrow(points: Point[]): SVGElement[] {
  const [tip, before] = [points.at(-1)!, points.at(-2)!];
  const angle = Math.atan2(tip.y - before.y, tip.x - before.x);
  const end = { x: tip.x - Math.cos(angle) * ARROW_LENGTH, y: tip.y - Math.sin(angle) * ARROW_LENGTH };
  const curves = points.slice(1, -1).map(({ x, y }, index) => {
    const next = points[index + 2];
    const to = next === tip ? end : { x: (x + next.x) / 2, y: (y + next.y) / 2 };
    return `Q${x} ${y} ${to.x} ${to.y}`;
  });
  const d = `M${points[0].x} ${points[0].y}${curves.join("")}L${end.x} ${end.y}`;
  return [
    svg("path", { class: "target", d }),
    svg("path", { class: "line", d }),
    svg("path", {
      class: "head",
      d: `M0 0l${-ARROW_LENGTH} -3.5v7z`,
      transform: `translate(${tip.x} ${tip.y}) rotate(${(angle * 180) / Math.PI})`,
    }),
  ];
}
