import { type Diagnostic, type Place, type Reading, assemble, disassemble, read } from "spirv-throughline";

const { binary } = await assemble("OpCapability Shader", { version: "1.3", preserveNumericIds: true });
const { assembly } = await disassemble(binary.buffer, { rawIds: true });
const reading: Reading = await read(assembly, { names: "source", passes: ["promote-vars"] });

export const errors: Diagnostic[] = reading.diagnostics.filter(({ severity }) => severity === "error");
export const exits: Place[] = reading.traces.flatMap(({ hops }) => hops.flatMap(({ exits }) => exits));
export const links: Uint32Array = reading.links;

// @ts-expect-error There is no such pass.
await read(binary, { passes: ["inline"] });
// @ts-expect-error A binary is not a text.
await assemble(binary);
// @ts-expect-error A removed instruction has no range in the IR.
exits.map(({ ir }) => ir.line);
