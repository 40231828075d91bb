// The inspector's tab that gives the verdict on a stage, and lists its findings.

import { effect } from "@preact/signals-core";
import type { Difference, Stage } from "../../package/engine.ts";
import { button, byId, type Child, fill, html, onClick } from "../dom.ts";
import { Rows } from "../widgets/rows.ts";
import { clip, count, prose, sentence } from "../wording.ts";
import { runBoth, spell } from "./both.ts";
import { chosenFinding, type Finding, findings } from "./findings.ts";
import { follow } from "./followed.ts";
import { goToFinding, stepFinding } from "./moves.ts";
import { layout, verdict } from "./shown.ts";
import { outcomeOf, OUTCOMES } from "./stages.ts";

const MOST_INPUTS = 8;

export function setUpReport(): void {
  const rows = new Rows<Finding>(byId("findings"), {
    render: ({ label, isFault, text, lines }) => [
      html("span", { class: "role", "data-role": isFault ? "error" : "note" }, label),
      html("span", { class: "text", title: text }, ...prose(text)),
      lines.some(Boolean) && html("span", { class: "line" }, `line ${lines.filter(Boolean).join(" → ")}`),
    ],
    move: (_finding, index) => goToFinding(index + 1),
    choose: (finding) => goToFinding(findings.value.indexOf(finding) + 1),
  });
  findings.subscribe((all) => rows.show(all));
  effect(() => {
    const total = findings.value.length;
    const at = chosenFinding.value <= total ? chosenFinding.value : 0;
    rows.activate(at - 1);
    byId("finding-stepper").hidden = total === 0;
    byId("finding-count").textContent = at ? `${at.toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
  });
  onClick("previous-finding", () => stepFinding(-1));
  onClick("next-finding", () => stepFinding(1));
  effect(() => fill(byId("verdict"), ...(layout.value ? story(layout.value.stages[1], verdict.value) : [])));
}

function story(number: number, stage: Stage | undefined): Child[] {
  const outcome = outcomeOf(stage);
  const changes = stage?.changes.some(({ kind }) => kind !== "unmatched") && count(stage.changes.length, "change");
  const heading = html(
    "h2",
    { "data-outcome": outcome },
    OUTCOMES[outcome],
    stage?.difference
      ? button({ class: "action", title: "Run both stages on these inputs" }, () => void runBoth(number, 1), "Run both")
      : changes && html("span", { class: "hint" }, changes),
  );
  if (!stage) return [heading];
  const { since = number - 1, reason, difference } = stage;
  const plain: Partial<Record<typeof outcome, string>> = {
    first: "There is nothing before it to compare it with.",
    idle: "It computes the same values in the same way. Ids, names, debug info, and variables that became phis do not count.",
    invalid: "It has errors, so it was not run.",
    same: `${sentence(reason)} That is evidence, not proof.`,
  };
  return [
    heading,
    ...(difference ? told(difference) : [html("p", {}, ...prose(plain[outcome] ?? sentence(reason)))]),
    since < number - 1 &&
      html("p", { class: "hint" }, `It is compared with stage ${since}: those between are invalid or cannot be run.`),
  ];
}

function told({ message, inputs, cause }: Difference): Child[] {
  const given = inputs.slice(0, MOST_INPUTS).map(({ name, value }) => `${clip(name, 60)} = ${spell(value)}`);
  const left = inputs.length - given.length;
  const rest = left > 0 ? `, and ${count(left, "more input")}` : "";
  const select = (): void => follow(cause?.after.id ? 1 : 0, cause?.after.id ?? cause?.before.id);
  return [
    html("p", { class: "symptom" }, ...prose(`${message}.`)),
    given.length > 0
      ? html("p", {}, "With ", html("code", {}, given.join(", ")), `${rest}; all else is zero.`)
      : html("p", {}, "With every input zero."),
    cause &&
      html(
        "p",
        {},
        ...prose(`${sentence(cause.message)} `),
        (cause.after.id ?? cause.before.id) && button({ class: "link" }, select, "Follow it"),
      ),
  ];
}
