// Lists the diagnostics, each with the other places that explain it.

import { effect } from "@preact/signals-core";
import type { Diagnostic, Range } from "../../package/engine.ts";
import { button, byId, type Child, fill, html } from "../dom.ts";
import { goToValue, visit } from "../navigation.ts";
import { glyphIcon } from "../roles.ts";
import { diagnostics } from "../state.ts";
import { count, prose } from "../wording.ts";
import { lineCell } from "./cells.ts";

/** Messages wrap, so the list cannot be windowed. It shows this many at a time. */
const PAGE = 25;
const MOST_RELATED = 8;

export function setUpProblems(): void {
  effect(() => {
    const all = diagnostics.value;
    const worst = all.filter(({ severity }) => severity === all[0].severity);
    byId("problem-count").textContent = String(worst.length);
    byId("problem-count").dataset.role = worst[0]?.severity;
    byId("problems-title").textContent = worst[0]?.severity === "note" ? "Notes" : "Problems";
    showPage(all, 0);
  });
}

function showPage(all: Diagnostic[], first: number): void {
  const turnTo = (start: number, label: string): HTMLElement => {
    const turn = (): void => {
      showPage(all, start);
      byId("problems-panel").querySelector("button")?.focus();
    };
    return button({ class: "link more" }, turn, label);
  };
  const left = all.length - first - PAGE;
  fill(
    byId("problems-panel"),
    first > 0 && turnTo(first - PAGE, "Show the earlier ones"),
    html("ul", {}, ...all.slice(first, first + PAGE).map(problem)),
    left > 0 && turnTo(first + PAGE, `Show the next of ${count(left, "more problem")}`),
  );
}

function problem(diagnostic: Diagnostic): HTMLElement {
  const { severity, message, code, related } = diagnostic;
  const label = html("span", { class: "role", "data-role": severity }, glyphIcon(severity), severity);
  const others = related.slice(0, MOST_RELATED).map((other) => entry("related", other, text(other.message)));
  return html("li", {}, entry("", diagnostic, label, text(message), html("code", { class: "rule" }, code)), ...others);
}

function text(message: string): HTMLElement {
  return html("span", { class: "text" }, ...prose(message));
}

/** A warning that has a cause draws it as a route. */
function entry(kind: string, about: Range & Pick<Diagnostic, "route">, ...cells: Child[]): HTMLElement {
  const show = (): void => {
    if (about.route === undefined) visit({ assembly: about });
    else void goToValue(about.route).then(() => byId("steps").focus());
  };
  return button({ class: `problem ${kind}` }, show, ...cells, lineCell(about.line));
}
