// A comparison as a person reads it: a line for each stage that did something, and the details of the first that went wrong.

import type { Change, Difference, Range, Stage, Value, Witness } from "../package/engine.ts";
import { type Paint, escaped } from "./terminal.ts";

/** How many changes of a pipeline's stage are listed. Two modules get them all. */
const CHANGES = 10;
/** How many inputs of a difference are listed. */
const INPUTS = 12;

export class Report {
  constructor(
    private readonly stages: Stage[],
    private readonly files: string[],
    private readonly paint: Paint,
  ) {}

  *lines(): Generator<string> {
    const { stages } = this;
    if (stages.length <= 2) {
      for (const stage of stages.filter(({ ok }, index) => index > 0 || !ok)) yield* this.details(stage, Infinity);
      return;
    }
    yield* this.table();
    const culprit = stages.find(({ ok, behaviour }) => !ok || behaviour === "different");
    if (culprit) yield* this.details(culprit, CHANGES);
    else yield `${this.conclusion()}\n`;
  }

  private *table(): Generator<string> {
    const { stages, paint } = this;
    const shown = [...stages.entries()].filter(
      ([, { ok, changes, behaviour }]) => !ok || changes.length > 0 || behaviour !== "same",
    );
    const changes = ({ since, changes }: Stage) => {
      if (since === undefined || changes[0]?.kind === "unmatched") return "";
      return counted(changes.length, "change") + (changes.length === 1 ? " " : "");
    };
    const nameWidth = widest(shown.map(([, { name }]) => name));
    const changesWidth = widest(shown.map(([, stage]) => changes(stage)));
    for (const [index, stage] of shown) {
      const number = paint("dim", String(index + 1).padStart(String(stages.length).length));
      const columns = [
        number,
        stage.name.padEnd(nameWidth),
        changes(stage).padStart(changesWidth),
        this.verdict(stage),
      ];
      yield `${columns.join("  ")}\n`;
    }
    const idle = stages.length - 1 - shown.filter(([index]) => index > 0).length;
    const others = shown.length > 0 ? counted(idle, "other stage") : counted(idle, "stage");
    if (idle > 0) yield `${paint("dim", `${others} changed nothing.`)}\n`;
    yield "\n";
  }

  private verdict(stage: Stage): string {
    const { paint } = this;
    if (!stage.ok) return paint("red", "invalid");
    if (stage.behaviour === "different") return paint("red", `different${this.since(stage, " from")}`);
    if (stage.behaviour === "unknown") return `${paint("yellow", "unknown")}${paint("dim", `: ${stage.reason}`)}`;
    return `same${this.since(stage, " as")}${paint("dim", `: ${stage.reason}`)}`;
  }

  /** Nothing, unless the stage is compared with another than the one before it. */
  private since(stage: Stage, word: string): string {
    const isUsual = stage.since === undefined || stage.since === this.stages.indexOf(stage);
    return isUsual ? "" : `${word} stage ${stage.since}`;
  }

  private conclusion(): string {
    const unknown = this.stages.filter(({ behaviour }) => behaviour === "unknown").length;
    const but = unknown > 0 ? `, but the behaviour of ${counted(unknown, "stage")} is unknown` : "";
    return `No stage is invalid, and no run showed a difference${but}.`;
  }

  private *details(stage: Stage, most: number): Generator<string> {
    const { paint } = this;
    yield `${this.headline(stage)}\n`;
    if (stage.difference) yield* this.difference(stage, stage.difference);
    if (
      stage.changes.length === 0 ||
      stage.changes.every(({ before, after, kind }) => kind === "unmatched" && !before && !after)
    )
      return;
    yield `\n${paint("bold", counted(stage.changes.length, "change"))}\n`;
    const listed = stage.changes.slice(0, most);
    const places = listed.map((change) => this.placeOfChange(stage, change));
    const width = widest(places);
    for (const [index, { message }] of listed.entries())
      yield `  ${paint("dim", places[index].padEnd(width))} ${message}\n`;
    if (stage.changes.length > most) yield `  and ${stage.changes.length - most} more, which --json lists\n`;
  }

  private headline(stage: Stage): string {
    const { paint, stages } = this;
    const name = stages.length > 2 ? `${stage.name} (stage ${stages.indexOf(stage) + 1})` : stage.name;
    if (!stage.ok) return paint("red", `${name} is invalid.`);
    if (stage.behaviour === "different") {
      return paint("red", `${name} changes the behaviour${this.since(stage, " of")}: ${stage.reason}.`);
    }
    if (stage.behaviour === "unknown") return `The behaviour of ${name} is unknown: ${stage.reason}.`;
    return `${name} behaves the same: ${stage.reason}.`;
  }

  private *difference(stage: Stage, { kind, inputs, options: [options], cause }: Difference): Generator<string> {
    const { paint } = this;
    const settings = inputs.slice(0, INPUTS).map(({ name, value }) => `${paint("cyan", name)} = ${spelt(value)}`);
    if (inputs.length > INPUTS) settings.push(`and ${inputs.length - INPUTS} more, which --json lists`);
    const circumstances = [
      options.entry !== "main" && `in ${escaped(options.entry)}`,
      options.workgroups.some((count) => count > 1) && `with ${options.workgroups.join(" × ")} workgroups`,
      options.workgroupSize.some((count) => count > 1) &&
        `with a workgroup size of ${options.workgroupSize.join(" × ")}`,
      options.slope !== 0 && `with a slope of ${options.slope} across the quad`,
    ];
    const start = ["That is", ...circumstances.filter(Boolean)].join(" ");
    if (Object.keys(options.inputs).length === 0) yield start === "That is" ? "" : `${start}.\n`;
    else if (inputs.length === 0) yield `${start} when every input is 0.\n`;
    else if (inputs.length <= 2) yield `${start} when ${settings.join(" and ")}, and every other input is 0.\n`;
    else yield `${start} for these inputs, when every other is 0:\n${settings.map((line) => `  ${line}\n`).join("")}`;

    if (!cause) {
      if (kind !== "undefined-behaviour") yield "\nThe runs could not be followed back to a first wrong value.\n";
      return;
    }
    yield `\n${cause.message[0].toUpperCase()}${cause.message.slice(1)}:\n`;
    yield this.witness("before", this.earlier(stage), cause.before);
    yield this.witness("after", stage, cause.after);
  }

  private witness(side: string, stage: Stage, { message, range, text, source }: Witness): string {
    const line = (place: string, text: string) =>
      `${" ".repeat(10)}${this.paint("dim", `${place} ${text}`.trimEnd())}\n`;
    const compiled = source && line(escaped(`${source.file}:${source.line}:`), escaped(source.text?.trim() ?? ""));
    return `  ${this.paint("bold", side.padEnd(6))}  ${message}\n${line(this.place(stage, range), text)}${compiled ?? ""}`;
  }

  private earlier(stage: Stage): Stage {
    return this.stages[(stage.since ?? 1) - 1];
  }

  /** What is gone has only its place in the earlier stage. */
  private placeOfChange(stage: Stage, { before, after }: Change): string {
    return before && !after ? this.place(this.earlier(stage), before) : this.place(stage, after);
  }

  /** In the form that editors and terminals link. */
  private place(stage: Stage, range: Range | undefined): string {
    return `${this.files[stage.input - 1]}:${range ? `${range.line}:` : ""}`;
  }
}

function spelt(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(spelt).join(", ")}]`;
  return value === null ? "undefined" : typeof value === "string" ? escaped(value) : JSON.stringify(value);
}

function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, text.length), 0);
}

function counted(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
