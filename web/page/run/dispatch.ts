// The options of a run beside its inputs: how many invocations there are, and where it gives up.

import { effect } from "@preact/signals-core";
import type { Value } from "../../package/engine.ts";
import { html } from "../dom.ts";
import { aCount, listOf } from "../settings.ts";
import { choiceCell, scalarCell } from "./fields.ts";
import type { Run } from "./run.ts";

const SUBGROUP_SIZES = ["1", "2", "4", "8", "16", "32", "64", "128"];

export function dispatchSection(run: Run): HTMLElement {
  const { options } = run.document;
  const row = (label: string, ...cells: HTMLElement[]): HTMLElement =>
    html(
      "div",
      { class: "datum" },
      html("span", { class: "label" }, label),
      html("span", { class: "cells" }, ...cells),
    );

  function extents(option: string, label: string): HTMLElement {
    const read = (): number[] => [0, 1, 2].map((axis) => listOf(aCount)(options.value[option])?.[axis] ?? 1);
    const cells = ["x", "y", "z"].map((name, axis) =>
      scalarCell({ kind: "integer", name: "u32" }, `${label} in ${name}`, (_, extent) =>
        run.change({ [option]: read().with(axis, Math.max(Number(extent), 1)) }),
      ),
    );
    effect(() => read().forEach((extent: Value, axis) => cells[axis].show(extent)));
    return row(label, ...cells.map(({ element }) => element));
  }

  const subgroup = choiceCell("Subgroup size", SUBGROUP_SIZES, (_, size) => run.change({ subgroupSize: Number(size) }));
  const steps = html("input", {
    class: "scalar",
    type: "number",
    min: 0,
    "aria-label": "Most steps",
    placeholder: "automatic",
  });
  steps.addEventListener("change", () => run.change({ maxSteps: aCount(steps.valueAsNumber) }));
  const [workgroups, size] = [extents("workgroups", "Workgroups"), extents("workgroupSize", "Workgroup size")];
  effect(() => {
    subgroup.show(String(aCount(options.value.subgroupSize) ?? 32));
    steps.value = String(aCount(options.value.maxSteps) ?? "");
  });
  effect(() => {
    workgroups.hidden = !run.latest.value?.hasWorkgroups;
    size.hidden = !run.latest.value?.takesWorkgroupSize;
  });
  return html(
    "section",
    { class: "dispatch", "aria-label": "Options" },
    html("div", { class: "caption" }, html("h3", {}, "Options")),
    html("div", { class: "tree" }, workgroups, size, row("Subgroup size", subgroup.element), row("Most steps", steps)),
  );
}
