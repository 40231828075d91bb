// Runs the wasm off the main thread. It keeps the latest analysis and answers questions about it.

import { expose } from "comlink";
import { type Analysis, analyze, assemble, guarded, type Outline, type Position } from "../../package/engine.ts";
import { type Options, type Overview, overviewOf } from "./overview.ts";

const EMPTY = new Uint32Array();
const NO_OUTLINE: Outline = {
  disassembled: false,
  functions: [],
  twins: EMPTY,
  nesting: EMPTY,
  constructs: EMPTY,
  debugRuns: EMPTY,
  blockLabels: EMPTY,
  faulty: [],
  promotable: 0,
  sourceVariables: [],
};

let latest: Analysis | undefined;

function ask<Answer>(question: (analysis: Analysis) => Answer): Answer | undefined {
  const analysis = latest;
  return analysis && guarded(() => question(analysis));
}

const engine = {
  async analyze(input: string | Uint8Array, options: Options, selectedId: string | undefined): Promise<Overview> {
    latest?.free();
    latest = undefined;
    const { reading, analysis } = await analyze(input, options);
    latest = analysis;
    const outline = ask((analysis) => analysis.outline()) ?? NO_OUTLINE;
    return {
      ...overviewOf(reading, outline),
      assembly: typeof input !== "string" || outline.disassembled ? reading.assembly : undefined,
      route: selectedId === undefined ? undefined : engine.route(selectedId),
    };
  },
  inspect: (position: Position) => ask((analysis) => analysis.inspect(position)),
  route: (id: string) => ask((analysis) => analysis.route(id)),
  find: (query: string) => ask((analysis) => analysis.find(query)),
  hover: (line: number, column: number) => ask((analysis) => analysis.hover(line, column)),
  completions: (line: number, column: number) => ask((analysis) => analysis.completions(line, column)),
  idAt: (position: Position) => ask((analysis) => analysis.idAt(position)),
  references: (id: string) => ask((analysis) => analysis.references(id)),
  graph: (functionIndex: number) => ask((analysis) => analysis.graph(functionIndex)),
  assemble: (text: string) => assemble(text, { preserveNumericIds: true }),
};

export type Engine = typeof engine;

expose(engine);
