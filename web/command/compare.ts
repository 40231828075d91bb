// `--compare`: reads the files, and prints the comparison and the errors of its first invalid stage.

import { compare } from "../package/compare.ts";
import { analyze } from "../package/engine.ts";
import { type Call, WrongCall } from "./arguments.ts";
import { Report } from "./comparison.ts";
import { formatDiagnostics } from "./diagnostics.ts";
import { nameOf, readInput } from "./files.ts";
import { jsonLine } from "./json.ts";
import { runOptionsOf } from "./run.ts";
import { type Output, escaped } from "./terminal.ts";

/** Resolves to whether every stage is valid and behaves as the one before it. */
export async function compareFiles({ files, run, runs, json }: Call, out: Output, err: Output): Promise<boolean> {
  const options = { ...(run && (await runOptionsOf(run))), runs };
  const inputs = [];
  for (const file of files) inputs.push({ name: nameOf(file), input: await readInput(file) });
  const comparison = await compare(inputs, options);
  const { stages } = comparison;
  const withCode = (...codes: string[]) =>
    stages.flatMap(({ diagnostics }) => diagnostics).find(({ code }) => codes.includes(code));
  const errors = stages[0].diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 1 && withCode("nothing-to-compare")) {
    throw new WrongCall(`${inputs[0].name} holds one module: name another to compare it with`);
  }
  const misfit = withCode("bad-input", "no-entry");
  if (misfit) throw new WrongCall(misfit.message);

  const names = inputs.map(({ name }) => escaped(name));
  const report = new Report(stages, names, out.paint);
  await out.writeAll(json ? jsonLine(comparison) : report.lines());
  const invalid = stages.find(({ ok }) => !ok);
  if (invalid) {
    const { reading, analysis } = await analyze(inputs[invalid.input - 1].input, { module: invalid.module });
    analysis?.free();
    const diagnostics = invalid.diagnostics.filter(({ severity }) => severity === "error");
    await err.write(formatDiagnostics(names[invalid.input - 1], { ...reading, diagnostics }, err.paint));
  }
  return comparison.ok;
}
