// The inspector's tab that tells where the selected value appears, changes and goes.

import { computed, effect } from "@preact/signals-core";
import { byId, type Child, fill, html, onClick } from "../dom.ts";
import { Rows } from "../widgets/rows.ts";
import { clip, prose } from "../wording.ts";
import { followed, isTrailWhole, routeOn, trail } from "./followed.ts";
import { SIDES } from "./layout.ts";
import { goToStage } from "./moves.ts";
import { layout } from "./shown.ts";
import { SIDE_NAMES } from "./side.ts";
import { comparedStage, outcomeOf, stages, verdicts } from "./stages.ts";

interface Event {
  stage: number;
  verb: "starts" | "appears" | "changes" | "renamed" | "goes" | "stays";
  text: string;
}

const ROLES = {
  starts: "definition",
  appears: "definition",
  changes: "origin",
  goes: "use",
  renamed: "note",
  stays: "note",
};

/** What a sentence calls the id of a route. */
function called(id: string): string {
  return id
    .replace(/^store:(\d+).*/, "the store on line $1")
    .replace(/@(\d)/, " after line $1")
    .replace("@", " at ");
}

const events = computed<Event[]>(() => {
  const sightings = [...trail.value].sort(([a], [b]) => a - b);
  return sightings.flatMap(([stage, { id, change }], at): Event | [] => {
    const earlier = sightings[at - 1]?.[1].id;
    if (!id) return earlier ? { stage, verb: "goes", text: change ?? `nothing matches ${called(earlier)}` } : [];
    if (at === 0) return isTrailWhole.value || stage === 1 ? { stage, verb: "starts", text: `as ${called(id)}` } : [];
    if (!earlier) return { stage, verb: "appears", text: change ?? `as ${called(id)}` };
    if (change) return { stage, verb: "changes", text: change };
    // What has no id of its own goes by its place, which moves with the code around it.
    const isRenamed = id !== earlier && [id, earlier].some((it) => /^%[^@]+$/.test(it));
    if (isRenamed) return { stage, verb: "renamed", text: `${called(earlier)} is now ${called(id)}` };
    return stage === stages.value.length ? { stage, verb: "stays", text: `to the end, as ${called(id)}` } : [];
  });
});

export function setUpHistory(): void {
  const rows = new Rows<Event>(byId("events"), {
    render: ({ stage, verb, text }) => [
      html("span", { class: "role", "data-role": ROLES[verb] }, verb),
      html(
        "span",
        { class: "pass", "data-outcome": outcomeOf(verdicts.peek()[stage - 1]) },
        `${stage} · ${stages.peek()[stage - 1]?.name}`,
      ),
      html("span", { class: "text", title: text }, ...prose(text)),
    ],
    move: ({ stage }) => goToStage(stage),
    choose: ({ stage }) => goToStage(stage),
  });
  events.subscribe((all) => rows.show(all));
  effect(() => rows.activate(events.value.findIndex(({ stage }) => stage === comparedStage.value)));
  effect(() => fill(byId("followed"), ...(followed.value ? story(followed.value.id) : [])));
  onClick("unfollow", () => (followed.value = undefined));
}

function story(chosen: string): Child[] {
  const { title = called(chosen), typeName } = routeOn(1) ?? routeOn(0) ?? {};
  const sides = SIDES.filter((side) => side === 1 || layout.value?.stages[1] !== 1).map((side) => {
    const id = trail.value.get(layout.value?.stages[side] ?? 0)?.id;
    const summary = routeOn(side)?.summary ?? (id || !isTrailWhole.value ? "…" : "This stage has no match for it.");
    return html(
      "p",
      { class: "remark" },
      html("span", { class: "label" }, SIDE_NAMES[side]),
      html("span", {}, ...prose(summary)),
    );
  });
  return [
    html(
      "h2",
      {},
      html("code", { class: "value" }, clip(title, 80)),
      typeName && html("code", { class: "type", title: typeName }, typeName),
      !isTrailWhole.value && html("span", { class: "hint" }, "Following…"),
    ),
    ...sides,
  ];
}
