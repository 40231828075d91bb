// The side panel of one run: what runs, how far it is, its picture, and what went in and came out.

import { batch, effect, type Signal } from "@preact/signals-core";
import type { Diagnostic, Place } from "../../package/engine.ts";
import { button, type Child, fill, html, icon } from "../dom.ts";
import { glyphIcon } from "../roles.ts";
import { count, fileName, prose } from "../wording.ts";
import { dispatchSection } from "./dispatch.ts";
import { Inputs } from "./inputs.ts";
import { type Colouring, PictureView } from "./picture.ts";
import type { Run, Work } from "./run.ts";
import { stepper } from "./stepper.ts";
import { Tree } from "./tree.ts";

/** What a panel needs of the page around it. */
export interface Surroundings {
  colouring: Signal<Colouring>;
  visit: (place: Place) => void;
  toCursor: () => void;
  save: (json: string) => void;
  close: () => void;
}

const MOST_FAULTS = 8;
const DOING: Record<Work, string> = {
  run: "Running",
  step: "Looking for the step",
  taken: "Following the route",
  cause: "Looking back",
  picture: "Drawing the picture",
};

export class RunPanel {
  readonly element: HTMLElement;
  readonly picture: PictureView;

  constructor(
    private readonly run: Run,
    private readonly around: Surroundings,
  ) {
    this.picture = new PictureView(run, around.colouring, around.visit);
    const inputs = new Inputs(run, around.save);
    const steps = stepper(run, around.toCursor);
    const results = html("div", { class: "results" }, this.faults(), this.picture.element, this.outputs());
    const body = html("div", { class: "run-body", tabindex: 0, role: "group", "aria-label": "Inputs and outputs" });
    fill(body, results, inputs.element, dispatchSection(run));
    this.element = html(
      "section",
      { class: "run", "aria-label": "Run", "data-takes": "image/ application/json" },
      this.caption(),
      steps,
      body,
      this.status(),
    );
    effect(() => {
      if (!run.latest.value) body.scrollTop = 0;
      steps.hidden = body.hidden = !run.latest.value;
      results.classList.toggle("outdated", !run.summary.value);
    });
    this.element.addEventListener("drop", ({ dataTransfer, target }) => {
      if (dataTransfer?.files[0]) void inputs.takeDropped(dataTransfer.files[0], target as Element);
    });
  }

  private caption(): HTMLElement {
    const { run } = this;
    const [entry, name] = [html("select", { "aria-label": "Entry" }), html("code", { class: "name" })];
    // Another entry has other inputs.
    entry.addEventListener("change", () =>
      batch(() => {
        run.change({ entry: entry.value, inputs: undefined });
        run.document.step.value = run.document.lane.value = run.document.pixel.value = undefined;
      }),
    );
    let listed = "";
    effect(() => {
      const [entries, running] = [run.entries.value, run.latest.value?.entry ?? ""];
      if (listed !== (listed = entries.join("\n"))) {
        fill(entry, ...entries.map((value) => html("option", { value }, fileName(value))));
      }
      entry.value = running;
      entry.hidden = entries.length < (run.refusal.value && !running ? 1 : 2);
      name.textContent = entry.hidden ? fileName(running) : "";
    });
    const close = button(
      { class: "square", "aria-label": "Close the run", title: "Close" },
      this.around.close,
      icon("close"),
    );
    return html("div", { class: "caption" }, html("h2", {}, "Run"), entry, name, close);
  }

  /** It floats, so that nothing jumps while a line is being typed. */
  private status(): HTMLElement {
    const { run } = this;
    let act: (() => void) | undefined;
    const [words, figure, action] = [
      html("span"),
      html("span", { "aria-hidden": "true" }),
      button({ class: "action" }, () => act?.()),
    ];
    const element = html("div", { class: "run-status", role: "status" }, html("p", {}, words, figure), action);
    const say = (text: string, label = "", run?: () => void): void => {
      if (words.textContent !== text) fill(words, ...prose(text));
      [action.textContent, action.hidden, act, element.hidden] = [label, !run, run, !text];
    };
    effect(() => {
      const [slow, refusal, summary] = [run.slow.value, run.refusal.value, run.summary.value];
      const work = slow.includes("run") ? "run" : slow.at(0);
      figure.textContent = work === "run" ? ` ${count(run.stepsSoFar.value, "step")}` : "";
      if (work) say(`${DOING[work]}…`, "Stop", () => run.stop());
      else if (refusal && run.entries.value.length > 0 && Object.keys(run.document.options.value).length > 0)
        say(`It cannot run: ${refusal}.`, "Reset the inputs", () => (run.document.options.value = {}));
      else if (refusal) say(`It cannot run: ${refusal}.`);
      else if (summary?.hasEnded === false)
        say(`Stopped after ${count(summary.steps, "step")}.`, "Go on", () => run.resume());
      else say("");
    });
    return element;
  }

  private faults(): HTMLElement {
    const element = html("div", { class: "faults" });
    const row = (fault: Diagnostic): Child =>
      button(
        { class: "run-note", "data-role": fault.severity },
        () => this.around.visit({ assembly: fault }),
        glyphIcon(fault.severity),
        html("span", {}, `Line ${fault.line}: `, ...prose(fault.message)),
      );
    effect(() => {
      const faults = this.run.latest.value?.diagnostics ?? [];
      const left = faults.length - MOST_FAULTS;
      fill(
        element,
        ...faults.slice(0, MOST_FAULTS).map(row),
        left > 0 && html("p", { class: "run-note" }, `and ${count(left, "more warning")}`),
      );
    });
    return element;
  }

  private outputs(): HTMLElement {
    const [tree, remark] = [new Tree(), html("span", { class: "name" })];
    this.run.latest.subscribe((latest) => {
      const { forms = [], outputs = [], discarded, hasEnded, diagnostics = [] } = latest ?? {};
      tree.show(forms, outputs);
      const isWhole = hasEnded && diagnostics.every(({ severity }) => severity !== "error");
      remark.textContent = discarded
        ? "the fragment was discarded"
        : outputs.length === 0
          ? "none"
          : isWhole
            ? ""
            : "as far as the run got";
    });
    const caption = html("div", { class: "caption" }, html("h3", {}, "Outputs"), remark);
    return html("section", { "aria-label": "Outputs" }, caption, tree.element);
  }
}
