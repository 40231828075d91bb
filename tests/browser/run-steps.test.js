// A run in the panes: values in place, stepping, and the route that was taken.

import assert from "node:assert/strict";
import { field, note, openAndRun, openCountdown, position } from "./run-support.js";
import { becomes, example, pageTest } from "./support.js";

const step = (pane) => async () => (await pane.linesWith(".line-step")).join();
const texts = (tab, selector) => () => tab.page.locator(selector).allTextContents();
const TALL = { viewport: { width: 1500, height: 1300 } };

pageTest(
  "both panes show values and counts, and dim what did not run, as the graph does",
  async (tab) => {
    await openCountdown(tab);
    await becomes(note(tab.assembly, "%more = "), "6");
    await becomes(note(tab.ir, "%more:u32"), "6");
    assert.equal(await note(tab.assembly, "%slot = ")(), "&data.numbers[0]");
    assert.equal(await note(tab.assembly, "OpBranchConditional", "taken")(), "true ×4, false ×8");
    assert.equal(await note(tab.ir, "exit_loop", "taken")(), "×4");
    assert.deepEqual(await tab.assembly.linesWith(".line-idle"), []);
    await tab.press("Alt+G");
    await becomes(
      async () => (await texts(tab, ".edge:has(.times) text")()).sort(),
      [" ×4", " ×8", "false ×8", "true ×4"],
    );

    await tab.press("Alt+R");
    for (const lane of [0, 2, 3]) await field(tab, `data.numbers[${lane}]`).fill("0");
    await becomes(async () => (await tab.assembly.linesWith(".line-idle")).length, 4);
    assert.equal((await tab.assembly.linesWith(".line-idle"))[0], "%latch = OpLabel");
    assert.ok((await tab.ir.linesWith(".line-idle")).some((line) => line.startsWith("%more:u32 = ")));
    assert.equal(await note(tab.ir, "%more:u32")(), "");
    await tab.press("Alt+G");
    await becomes(tab.textOf(".block.idle text"), "%latch");

    await tab.button("Close the run").click();
    await becomes(tab.count(".notes, .line-idle, .idle:not(.ruler), .times"), 0);
  },
  TALL,
);

pageTest(
  "a line of the compact view shows its own value, and a step shows the part that it made",
  async (tab) => {
    await tab.openExample("A picture of exits");
    await field(tab, "uv[0]").fill("0.5");
    await field(tab, "uv[1]").fill("1");
    await tab.choose("Compact");
    await field(tab, "view.centre[0]").fill("2");
    await becomes(note(tab.ir, "%start = "), "(2, 1.5)");
    await becomes(note(tab.ir, "if %i >= %limit", "taken"), "×0");
    await tab.assembly.click("%scaled = ", "OpVectorTimesScalar");
    await tab.press("Alt+C");
    await becomes(note(tab.ir, "%start = "), "(0, 1.5)");
    assert.equal((await tab.ir.linesWith(".step")).join(""), "(uv - vec2(0.5)) * view.width");
  },
  TALL,
);

pageTest(
  "steps go both ways by instruction, by iteration, to the cursor and on the timeline, in the chosen lane",
  async (tab) => {
    await openCountdown(tab);
    await tab.press("Alt+S");
    await becomes(step(tab.assembly), "%lane = OpLoad %uint %index");
    assert.equal(await step(tab.ir)(), "%lane:u32 = load %index");
    assert.equal(await note(tab.assembly, "%start = ")(), "");
    for (const key of ["Alt+L", "Alt+L", "Alt+L"]) await tab.press(key);
    await becomes(tab.textOf(".iteration"), "iteration 3 of loop_1");
    assert.equal(await note(tab.assembly, "%sum = ")(), "5");
    const active = () =>
      tab.page.locator(".lanes span").evaluateAll((all) => all.map((lane) => lane.matches(".active")));
    assert.deepEqual(await active(), [true, false, false, true]);
    await tab.button("Previous iteration").click();
    await becomes(note(tab.assembly, "%sum = "), "3");
    await tab.press("Alt+Shift+S");
    await becomes(step(tab.ir), /^next_iteration %less, %more/);

    await tab.ir.click("store %slot", "store");
    await tab.button("Run to the cursor").click();
    await becomes(step(tab.assembly), "OpStore %slot %sum");
    await tab.page.locator(".lanes span").nth(1).click();
    await becomes(note(tab.assembly, "OpStore"), "0");
    await tab.assembly.click("%less = ", "OpISub");
    await tab.press("Alt+C");
    await becomes(tab.notices, /^Lane 1 never runs line 41/);

    await field(tab, "Step").press("Home");
    await becomes(position(tab), /^0 of /);
    for (let times = 0; times < 3; times++) await tab.press("ArrowRight");
    await becomes(step(tab.assembly), "%start = OpLoad %uint %slot");
  },
  TALL,
);

pageTest("a step goes into a call or over it, and both panes follow", async (tab) => {
  await openAndRun(tab, "newton.spvasm", example("newton"));
  await tab.goTo("%next");
  await becomes(tab.selected, "%next");
  await tab.press("Alt+C");
  await becomes(step(tab.assembly), /^%next = OpFunctionCall/);
  await tab.press("Alt+S");
  await becomes(step(tab.assembly), /^%x = /);
  await becomes(() => tab.ir.shows("%x:f32"), true);
  await tab.press("Alt+Shift+S");
  await tab.press("Alt+O");
  await becomes(step(tab.ir), /^%i_next:i32/);
  await tab.press("Alt+Shift+O");
  await becomes(step(tab.ir), /^%next:vec2<f32> = call/);
});

pageTest(
  "a route shows the exits that were taken, and what they carried on each iteration",
  async (tab) => {
    await openCountdown(tab);
    await tab.goTo("%sum");
    const row = (text) => () => tab.page.locator("#steps .row", { hasText: text }).locator(".visits").allTextContents();
    await becomes(row("next_iteration carries %more"), ["×33 · 5 · 6"]);
    assert.deepEqual(await row("exit_loop carries")(), ["×16"]);
    assert.deepEqual(await tab.ir.marks("missed"), []);
    await becomes(tab.textOf("#held code"), "%sum = 6");

    await tab.button("In this run").click();
    const exits = tab.page.locator("#passages .row", { hasText: "next_iteration" }).filter({ hasText: /iteration \d/ });
    await becomes(
      () => exits.locator(".when, .text").allTextContents(),
      ["iteration 1", "3", "iteration 2", "5", "iteration 3", "6"],
    );
    await exits.nth(1).click();
    await becomes(tab.textOf("#held code"), "%sum = 5");

    await field(tab, "Lane").fill("1");
    await tab.page.locator("#route-tab").click();
    await becomes(row("next_iteration carries %more"), ["never"]);
    assert.ok((await tab.ir.marks("missed")).includes("%more"));
  },
  TALL,
);

pageTest("'Why this value?' goes back to a store, and on to an input", async (tab) => {
  await openAndRun(tab, "lights.spvasm");
  await field(tab, "u.count").fill("2");
  await tab.goTo("%51");
  await becomes(tab.textOf("#held code"), "%51 = 2");
  await tab.button("Why this value?").click();
  await becomes(tab.textOf("#causes p"), /^%51 = 2 was last written by OpStore on line \d+$/);
  await becomes(step(tab.assembly), /^OpStore %i /);
  await tab.page.locator("#causes button.operand").click();
  await becomes(step(tab.assembly), /= OpIAdd %int /);
  assert.equal(await tab.count("#causes li")(), 2);

  await tab.goTo("%61");
  await becomes(tab.textOf("#held code"), "%61 = 2");
  await tab.button("Why this value?").click();
  await becomes(tab.textOf("#causes p"), /^%61 = 2 is the input u.count/);
});
