// The part of an analysis that the page keeps. The rest stays in the worker until it is asked for.

import type { Diagnostic, ModuleSummary, Outline, Pane, Reading, Route, Trace } from "../../package/engine.ts";

export interface Overview {
  ok: boolean;
  ir: string;
  /** For each line of the IR that opens a brace, the line that closes it. Line 1 is at index 0. */
  closingLines: Uint32Array;
  links: Uint32Array;
  diagnostics: Diagnostic[];
  modules: ModuleSummary[];
  outline: Outline;
  /** Four numbers for each divergent value or control: its line, column and end column, and 1 if a quad may differ. */
  divergent: Record<Pane, Uint32Array>;
  /** Those that cross exits come first. */
  crossings: Crossing[];
  /** The route of the selected value, so that its marks change together with the text. */
  route: Route | undefined;
}

/** A trace, cut down to one line of a list. */
export interface Crossing {
  id: string;
  /** The variable of the source that it stands for, where the module has debug info. */
  sourceName: string | undefined;
  line: number;
  exits: number;
  /** The first few controls that receive it. */
  controls: string[];
  variable: { stores: number; loads: number } | undefined;
}

export function overviewOf(reading: Reading, outline: Outline): Omit<Overview, "route"> {
  const { ok, ir, links, diagnostics, traces, modules = [] } = reading;
  const sourceNames = new Map(outline.sourceVariables);
  const crossings = traces.map((trace) => crossingOf(trace, sourceNames.get(trace.id)));
  const divergent = { assembly: divergentIn(reading, "assembly"), ir: divergentIn(reading, "ir") };
  crossings.sort((a, b) => Number(b.exits > 0) - Number(a.exits > 0));
  return { ok, ir, links, diagnostics, modules, outline, closingLines: matchBraces(ir), crossings, divergent };
}

function divergentIn({ divergent = [] }: Reading, pane: Pane): Uint32Array {
  const numbers = divergent.flatMap(({ within, place: { [pane]: range } }) =>
    range ? [range.line, range.column, range.endColumn, Number(within === "quad")] : [],
  );
  return Uint32Array.from(numbers);
}

function crossingOf({ id, definition, hops, stores, loads }: Trace, sourceName: string | undefined): Crossing {
  return {
    id,
    sourceName,
    line: definition.assembly.line,
    exits: hops.reduce((sum, hop) => sum + hop.exits.length, 0),
    controls: [...new Set(hops.map((hop) => hop.control))].slice(0, 6),
    variable: stores && loads && { stores: stores.length, loads: loads.length },
  };
}

function matchBraces(ir: string): Uint32Array {
  const lines = ir.split("\n");
  const closing = new Uint32Array(lines.length);
  const open: number[] = [];
  lines.forEach((line, index) => {
    const code = line.trimStart();
    if (code.startsWith("#")) return;
    if (open.length > 0 && code.startsWith("}")) closing[open.pop()!] = index + 1;
    if (code.endsWith("{") || code.includes("{  #")) open.push(index);
  });
  return closing;
}
