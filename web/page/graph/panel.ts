// The graph beside the panes: the current function's, kept in step with the text, the cursor and the route.

import { effect, signal, untracked } from "@preact/signals-core";
import type { FunctionSummary, Graph, Range } from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import { byId, fill, onClick } from "../dom.ts";
import { visit } from "../navigation.ts";
import { isMissed, run } from "../run/shown.ts";
import {
  currentFunction,
  currentLines,
  graphIsOpen,
  hoveredLines,
  NO_LINES,
  overview,
  steps,
  twinsOf,
} from "../state.ts";
import { clip, count, reason } from "../wording.ts";
import { Camera, ZOOM_STEP } from "./camera.ts";
import { cancelLayout, layOut } from "./layout.ts";
import { refusalOf, refusalOfBlocks } from "./limits.ts";
import { Picture } from "./picture.ts";
import { type Layout, shapeOf } from "./shape.ts";

const frame = byId("graph-frame");
const scene = frame.querySelector("g")!;
const camera = new Camera(frame, scene);
const picture = signal<Picture | undefined>();

/** Most edits leave the graph's shape alone, and need no new layout. */
let laidOut: { shape: string; layout: Layout } | undefined;
let requests = 0;

export function setUpGraph(): void {
  onClick("toggle-graph", () => (graphIsOpen.value = !graphIsOpen.value));
  onClick("close-graph", () => {
    graphIsOpen.value = false;
    byId("toggle-graph").focus();
  });
  onClick("zoom-in", () => camera.zoom(ZOOM_STEP));
  onClick("zoom-out", () => camera.zoom(1 / ZOOM_STEP));
  onClick("zoom-fit", () => camera.fit());
  new ResizeObserver(() => camera.isMoved || camera.fit()).observe(frame);

  effect(() => {
    byId("toggle-graph").ariaPressed = String(graphIsOpen.value);
    byId("graph-pane").hidden = !graphIsOpen.value;
    const index = currentFunction.value;
    const summary = overview.value?.outline.functions[index];
    const isWanted = graphIsOpen.value && overview.value !== undefined;
    untracked(() => {
      requests++;
      cancelLayout();
      byId("graph-name").textContent = clip(summary?.id ?? "", 80);
      if (isWanted) void show(index, summary);
      else say("");
    });
  });
  effect(() => fill(scene, picture.value?.element));
  effect(() => picture.value?.light(steps.value.filter((step) => !isMissed(step))));
  effect(() => picture.value?.count(run.summary.value?.counts));
  effect(() => picture.value?.mark("hovered", picture.value.blockAt(hoveredLines.value.assembly)));
  effect(() => {
    const block = picture.value?.blockAt(currentLines.value.assembly) ?? -1;
    picture.value?.mark("current", block);
    if (block >= 0) camera.reveal(picture.value!.layout.blocks[block]);
  });

  frame.addEventListener("click", ({ target }) => {
    const range = rangeOf(target as Element);
    if (range) visit({ assembly: range });
  });
  frame.addEventListener("pointerover", ({ target }) => {
    const range = rangeOf(target as Element);
    hoveredLines.value = range ? twinsOf("assembly", range.line) : NO_LINES;
  });
  frame.addEventListener("pointerleave", () => (hoveredLines.value = NO_LINES));
}

/** A block stands for its label, and an edge for the operand that names its target. */
function rangeOf(target: Element): Range | undefined {
  const { block, edge } = target.closest<SVGElement>("[data-block], [data-edge]")?.dataset ?? {};
  const graph = picture.value?.graph;
  if (!graph || (block ?? edge) === undefined) return undefined;
  return (block === undefined ? graph.edges[Number(edge)] : graph.blocks[Number(block)]).assembly;
}

async function show(index: number, summary: FunctionSummary | undefined): Promise<void> {
  const mine = requests;
  if (!summary) return say("The module has no function.");
  const tooManyBlocks = refusalOfBlocks(summary.blocks);
  if (tooManyBlocks) return say(tooManyBlocks);
  const graph = await ask((engine) => engine.graph(index));
  if (mine !== requests) return;
  if (!graph?.blocks.length) return say("This function has no blocks.");
  const refusal = refusalOf(graph);
  if (refusal) return say(refusal);
  await draw(graph).catch((error: unknown) => say(`The graph could not be laid out: ${reason(error)}.`));
}

async function draw(graph: Graph): Promise<void> {
  const shape = shapeOf(graph);
  const key = JSON.stringify(shape);
  const isNew = laidOut?.shape !== key || !picture.value;
  if (laidOut?.shape !== key) {
    say(`Laying out ${count(graph.blocks.length, "block")}…`);
    laidOut = { shape: key, layout: await layOut(shape) };
  }
  byId("graph-status").textContent = "";
  picture.value = new Picture(graph, laidOut.layout);
  if (isNew) camera.present(laidOut.layout);
}

function say(message: string): void {
  picture.value = undefined;
  byId("graph-status").textContent = message;
}
