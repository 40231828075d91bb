// `--compare`: a line for each stage that did something, and the details of the first that went wrong.

import { compare } from "../package/compare.ts";
import { type Change, type Stage, analyze } from "../package/engine.ts";
import { type Call, WrongCall } from "./arguments.ts";
import { formatDiagnostics } from "./diagnostics.ts";
import { nameOf, readInput } from "./files.ts";
import { jsonLine } from "./json.ts";
import { type Output, type Paint, escaped } from "./terminal.ts";

/** How many changes of a pipeline's stage are listed. Two modules get them all. */
const LISTED = 20;

/** Resolves to whether every stage is valid and behaves as the one before it. */
export async function compareFiles({ files, json }: Call, out: Output, err: Output): Promise<boolean> {
  const inputs = [];
  for (const file of files) inputs.push({ name: nameOf(file), input: await readInput(file) });
  const comparison = await compare(inputs);
  const { stages } = comparison;
  const errors = stages[0].diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length === 1 && errors[0].code === "nothing-to-compare") {
    throw new WrongCall(`${inputs[0].name} holds one module: name another to compare it with`);
  }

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

class Report {
  constructor(
    private readonly stages: Stage[],
    private readonly files: string[],
    private readonly paint: Paint,
  ) {}

  *lines(): Generator<string> {
    const { stages } = this;
    const culprit = stages.find(({ ok, behaviour }) => !ok || behaviour === "different");
    if (stages.length > 2) yield* this.table();
    const told = stages.length > 2 ? [culprit] : stages.filter((stage, index) => index > 0 || !stage.ok);
    for (const stage of told) {
      if (stage) yield* this.details(stage, stages.length > 2 ? LISTED : Infinity);
      else yield `${this.conclusion()}\n`;
    }
  }

  private *table(): Generator<string> {
    const { stages, paint } = this;
    const shown = [...stages.entries()].filter(
      ([, { ok, changes, behaviour }]) => !ok || changes.length > 0 || behaviour !== "same",
    );
    const widest = (text: (stage: Stage) => string) =>
      shown.reduce((most, [, stage]) => Math.max(most, text(stage).length), 0);
    const changes = (stage: Stage) => (stage.since === undefined ? "" : counted(stage.changes.length, "change"));
    const [nameWidth, changesWidth] = [widest(({ name }) => name), widest(changes)];
    for (const [index, stage] of shown) {
      const number = paint("dim", String(index + 1).padStart(String(stages.length).length));
      yield `${number}  ${stage.name.padEnd(nameWidth)}  ${changes(stage).padStart(changesWidth)}  ${this.verdict(stage)}\n`;
    }
    const idle = stages.length - 1 - shown.filter(([index]) => index > 0).length;
    if (idle > 0) yield paint("dim", `${idle} of ${stages.length} stages changed nothing.`) + "\n";
    yield "\n";
  }

  private verdict(stage: Stage): string {
    if (!stage.ok) return this.paint("red", "invalid");
    if (stage.behaviour === "different") return this.paint("red", "different");
    const word = stage.behaviour === "same" ? "same" : this.paint("yellow", "unknown");
    return `${word}${this.paint("dim", `: ${stage.reason}`)}`;
  }

  private conclusion(): string {
    const unknown = this.stages.filter(({ behaviour }) => behaviour === "unknown").length;
    const but = unknown > 0 ? `, but the behaviour of ${counted(unknown, "stage")} is unknown` : "";
    return `No stage is invalid, and no run showed a difference${but}.`;
  }

  private *details(stage: Stage, most: number): Generator<string> {
    yield `${this.headline(stage)}\n`;
    if (stage.changes.length === 0) return;
    yield `\n${this.paint("bold", counted(stage.changes.length, "change"))}\n`;
    const listed = stage.changes.slice(0, most);
    const places = listed.map((change) => this.placeOf(stage, change));
    const width = places.reduce((widest, place) => Math.max(widest, place.length), 0);
    for (const [index, { message }] of listed.entries()) {
      yield `  ${this.paint("dim", places[index].padEnd(width))} ${message}\n`;
    }
    if (stage.changes.length > most) yield `  and ${stage.changes.length - most} more, which --json lists\n`;
  }

  private headline(stage: Stage): string {
    const name = this.stages.length > 2 ? `${stage.name} (stage ${this.stages.indexOf(stage) + 1})` : stage.name;
    if (!stage.ok) return this.paint("red", `${name} is invalid.`);
    if (stage.behaviour === "different") return this.paint("red", `${name} changes the behaviour.`);
    if (stage.behaviour === "unknown") return `The behaviour of ${name} is unknown: ${stage.reason}.`;
    return `${name} behaves the same: ${stage.reason}.`;
  }

  /** In the form that editors and terminals link. What is gone has only its place in the earlier stage. */
  private placeOf(stage: Stage, { before, after }: Change): string {
    const [range, holder] = after ? [after, stage] : [before, this.stages[(stage.since ?? 1) - 1]];
    return `${this.files[(range ? holder : stage).input - 1]}:${range ? `${range.line}:` : ""}`;
  }
}

function counted(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
