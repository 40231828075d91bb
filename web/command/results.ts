// What the command prints on standard output: the IR, or a route in words.

import type { Divergence, Lanes, Reading, Route, Step } from "../package/engine.ts";
import { type Colour, type Paint, escaped } from "./terminal.ts";

const TOKENS: [Colour, RegExp][] = [
  ["green", /"(?:[^"\\\n]|\\.)*"/],
  ["dim", /#.*/],
  ["cyan", /%[\w.$-]+/],
  ["yellow", /\$B\d+/],
  [
    "magenta",
    /\b(?:func|if|switch|loop|else|case|exit(?:_\w+)?|yield|continue|next(?:_iteration)?|break_if|ret(?:urn)?|unreachable)\b/,
  ],
];

export function colourIr(ir: string, paint: Paint): string {
  const anyToken = new RegExp(TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|"), "g");
  return ir.replace(anyToken, (token, ...groups: unknown[]) => paint(TOKENS[groups.indexOf(token)][0], token));
}

const SAME_ACROSS: Record<Lanes, string> = { quad: "", subgroup: " between quads", workgroup: " between subgroups" };

/** The IR, with a comment on each line that defines something divergent. */
export function markDivergent({ ir, divergent }: Reading): string {
  if (!divergent) return ir;
  const byLine = new Map<number | undefined, Divergence[]>();
  for (const found of divergent) {
    const line = found.place.ir?.line;
    if (!byLine.get(line)?.push(found)) byLine.set(line, [found]);
  }
  const comment = (line: string, found: Divergence[]): string[] =>
    Object.entries(SAME_ACROSS).flatMap(([lanes, words]) => {
      const here = found.filter(({ within }) => within === lanes);
      // The compact view shows no name for what it folds.
      const named = here.filter(({ name, place }) => place.ir && line.startsWith(name, place.ir.column - 1));
      const names = named.map(({ name }) => name).join(", ");
      return here.length > 0 ? `  # divergent${words}${names && `: ${names}`}` : [];
    });
  const lines = ir.split("\n").map((line, index) => line + comment(line, byLine.get(index + 1) ?? []).join(""));
  return lines.join("\n");
}

/** Each step starts with its place in the assembly, in the form that editors and terminals link. */
export function formatRoute(file: string, route: Route, paint: Paint): string {
  const placeOf = ({ place: { assembly } }: Step) => `${file}:${assembly.line}:${assembly.column}:`;
  const width = [...route.origins, ...route.steps].reduce((most, step) => Math.max(most, placeOf(step).length), 0);
  const section = (title: string, steps: Step[]) => {
    const lines = steps.map((step) => `  ${paint("dim", placeOf(step).padEnd(width))} ${escaped(step.text)}\n`);
    return steps.length > 0 ? `\n${paint("bold", title)}\n${lines.join("")}` : "";
  };
  const type = route.typeName ? `: ${escaped(route.typeName)}` : "";
  const variable = route.variable ? ` (${escaped(route.variable)} in the source)` : "";
  const heading = `${paint("cyan", escaped(route.title))}${type}${variable}\n${escaped(route.summary)}\n`;
  if (route.inputs) return heading + section("Inputs", route.origins) + section("Depends on", route.steps.slice(1));
  if (route.outputs) return heading + section("Outputs", route.origins) + section("Affects", route.steps.slice(1));
  return heading + section("Origins", route.origins) + section("Route", route.steps);
}
