import type { Diagnostic, Place, Reading } from "spirv-throughline";
import { assemble, compare, disassemble, read, route, run, write } from "spirv-throughline";

const { binary } = await assemble("OpCapability Shader", { version: "1.3", preserveNumericIds: true });
const { assembly } = await disassemble(binary.buffer, { rawIds: true });
const reading: Reading = await read(assembly, { names: "source", passes: ["promote-vars"] });

export const errors: Diagnostic[] = reading.diagnostics.filter(({ severity }) => severity === "error");
export const exits: Place[] = reading.traces.flatMap(({ hops }) => hops.flatMap(({ exits }) => exits));
export const links: Uint32Array = reading.links;

const written = await write(assembly, { passes: ["inline"], extract: "%main" });
export const inputs: string[] | undefined = (await route(assembly, "%color.x", { slice: "backward" })).inputs;
export const steps: number = (await run(binary, { seed: 1, inputs: { "location 0": [0.5, 1] } })).steps;
export const cause: string | undefined = (await compare([binary, written.binary])).stages[1]?.difference?.cause
  ?.message;

// @ts-expect-error There is no such pass.
await read(binary, { passes: ["unroll"] });
// @ts-expect-error A binary is not a text.
await assemble(binary);
// @ts-expect-error A removed instruction has no range in the IR.
exits.map(({ ir }) => ir.line);
