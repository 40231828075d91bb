// Runs a comparison off the main thread. One such worker judges the stages, while another answers the page's questions.

import { expose } from "comlink";
import { Series } from "../../../build/wasm/throughline.js";
import { compareEach } from "../../package/compare.ts";
import { guarded, type Position, type Stage } from "../../package/engine.ts";
import { ready } from "../../package/instance.ts";
import type { ReadOptions } from "../../package/options.ts";

export interface Input {
  name: string;
  input: string | Uint8Array;
}

let inputs: Input[] = [];
let series: Series | undefined;

/** A trap ends the series, so the next question makes it again. */
function ask<Answer>(question: (series: Series) => Answer): Answer {
  try {
    return guarded(() => question((series ??= split())));
  } catch (error) {
    series = undefined;
    throw error;
  }
}

function split(): Series {
  const made = new Series();
  for (const { name, input } of inputs) {
    if (typeof input === "string") made.addText(name, input);
    else made.addBinary(name, input);
  }
  return made;
}

const service = {
  judge: async (all: Input[], verdict: (stage: Stage) => void) => void (await compareEach(all, {}, verdict)),
  async open(all: Input[]) {
    inputs = all;
    await ready();
    return ask((series) => series.stages());
  },
  show: (before: number, after: number, asIr: boolean, options: ReadOptions) =>
    ask((series) => series.show(before, after, asIr, options)),
  selects: (side: number, position: Position) => ask((series) => series.selects(side, position)),
  route: (side: number, id: string) => ask((series) => series.route(side, id)),
  has: (stage: number, id: string) => ask((series) => series.has(stage, id)),
  follow: (from: number, to: number, id: string) => ask((series) => series.follow(from, to, id)),
};

export type Service = typeof service;

expose(service);
