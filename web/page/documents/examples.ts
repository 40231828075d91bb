// The menu of examples. The first line of each file is its lesson, in more words.

import { byId, fill } from "../dom.ts";
import { lastingSettings, type Settings } from "../settings.ts";
import { menuItem } from "../widgets/menu.ts";
import { snapshotOf } from "./snapshot.ts";
import { openSnapshot } from "./workspace.ts";

interface Example {
  file: string;
  title: string;
  lesson: string;
  selection?: string;
  followsVariables?: true;
  /** Such as which side panel is open. */
  view?: Settings;
}

const TEXTS = import.meta.glob<string>("../examples/*.spvasm", { query: "?raw", import: "default", eager: true });

const EXAMPLES: Example[] = [
  {
    file: "multi-exit",
    title: "Several exits",
    lesson: "A value that is used after a loop travels on every exit.",
    selection: "%sum",
  },
  {
    file: "nested-exits",
    title: "Nested exits",
    lesson: "Out of an if, a switch and a loop, one hop at a time.",
    selection: "%prize",
  },
  {
    file: "loop-value-after-loop",
    title: "Loop phis",
    lesson: "A header's phi is a parameter of the loop's body.",
    selection: "%total",
  },
  {
    file: "pointer-in-continuing",
    title: "Into a continuing block",
    lesson: "A value from deep in the body travels on each continue.",
    selection: "%slot",
  },
  {
    file: "fallthrough-phi",
    title: "Fallthrough",
    lesson: "A case that another falls into takes parameters.",
    selection: "%bonus",
  },
  {
    file: "conditional-back-edge",
    title: "Do-while",
    lesson: "One break_if passes a value both round the loop and out.",
    selection: "%halved",
  },
  {
    file: "undeclared-join",
    title: "An undeclared join",
    lesson: "A join that no merge names gets a scope.",
    selection: "%answer",
  },
  {
    file: "variables",
    title: "Variables",
    lesson: "Follow variables to see which stores reach a load.",
    selection: "%result",
    followsVariables: true,
  },
  {
    file: "newton",
    title: "A picture of exits",
    lesson: "Run a fragment shader, and colour each pixel by the exit that it took.",
    selection: "%hue",
    view: {
      run: true,
      graph: false,
      runColouring: { by: "exit" },
      runOptions: { inputs: { push: { centre: [0, 0], width: 3, limit: 24 } } },
    },
  },
  {
    file: "irreducible-kernel",
    title: "An irreducible kernel",
    lesson: "A cycle with two ways in becomes a loop with a selector.",
    selection: "%raised",
  },
  {
    file: "bad-exit",
    title: "An invalid module",
    lesson: "No branch may leave two loops. The graph shows the edge.",
    selection: "%found",
    view: { graph: true },
  },
  {
    file: "broken-pass",
    title: "A pass that breaks it",
    lesson: "Six stages of an optimizer. One changes what the shader computes.",
    view: { compare: true },
  },
];

export function setUpExamples(): void {
  const menu = byId("examples-menu");
  fill(menu, ...EXAMPLES.map((example) => menuItem(menu, example.title, example.lesson, () => openExample(example))));
}

export function openExample({ file, selection, followsVariables, view } = EXAMPLES[0]): void {
  const name = `${file}.spvasm`;
  const settings = {
    ...lastingSettings(),
    names: "source",
    passes: followsVariables ? ["promote-vars"] : [],
    selection,
  };
  openSnapshot(snapshotOf({ name, text: TEXTS[`../examples/${name}`] }, { ...settings, ...view }));
}
