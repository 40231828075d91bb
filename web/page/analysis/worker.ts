// Runs the wasm off the main thread. It keeps the latest analysis, and answers questions about it.

import { expose } from "comlink";
import {
  type Analysis,
  type Direction,
  analyze,
  disassemble,
  guarded,
  type Outline,
  type Position,
} from "../../package/engine.ts";
import type { ReadOptions } from "../../package/options.ts";
import { emit } from "../../package/write.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { createRunner } from "./runner.ts";

export interface Request {
  input: string | Uint8Array;
  options: ReadOptions;
  /** The value whose route is to come with the overview. */
  selectedId?: string | undefined;
}

const EMPTY = new Uint32Array();
const NO_OUTLINE: Outline = {
  disassembled: false,
  functions: [],
  hasSource: false,
  twins: EMPTY,
  nesting: EMPTY,
  constructs: EMPTY,
  debugRuns: EMPTY,
  blockLabels: EMPTY,
  divergentLines: EMPTY,
  faulty: [],
  promotable: 0,
  behindCalls: 0,
  sourceVariables: [],
};

let latest: Analysis | undefined;

function ask<Answer>(question: (analysis: Analysis) => Answer): Answer | undefined {
  const analysis = latest;
  return analysis && guarded(() => question(analysis));
}

const runner = createRunner(ask);

const engine = {
  async analyze({ input, options, selectedId }: Request): Promise<Overview> {
    runner.endRun();
    latest?.free();
    latest = undefined;
    const { reading, analysis } = await analyze(input, options);
    latest = analysis;
    return {
      ...overviewOf(reading, ask((analysis) => analysis.outline()) ?? NO_OUTLINE),
      route: selectedId === undefined ? undefined : ask((analysis) => analysis.route(selectedId)),
    };
  },
  disassemble,
  emit,
  ...runner,
  inspect: (position: Position) => ask((analysis) => analysis.inspect(position)),
  remarks: (position: Position) => ask((analysis) => analysis.remarks(position)),
  printed: (name: string) => ask((analysis) => analysis.printed(name)),
  route: (id: string) => ask((analysis) => analysis.route(id)),
  slice: (id: string, component: string, direction: Direction) =>
    ask((analysis) => analysis.slice(id, component, direction)),
  find: (query: string, original?: Uint8Array) => ask((analysis) => analysis.find(query, original)),
  hover: (line: number, column: number) => ask((analysis) => analysis.hover(line, column)),
  irHover: (line: number, column: number) => ask((analysis) => analysis.irHover(line, column)),
  completions: (line: number, column: number) => ask((analysis) => analysis.completions(line, column)),
  idAt: (position: Position) => ask((analysis) => analysis.idAt(position)),
  references: (id: string) => ask((analysis) => analysis.references(id)),
  graph: (functionIndex: number) => ask((analysis) => analysis.graph(functionIndex)),
  assembly: () => ask((analysis) => analysis.plainAssembly()),
  binary: (original?: Uint8Array, version?: string) => ask((analysis) => analysis.binary(original, version)),
};

export type Engine = typeof engine;

expose(engine);
