// The linked panes, and the assembly as an editor.

import assert from "node:assert/strict";
import { manyExits, manyFunctions } from "./modules.js";
import { becomes, example, fixture, pageTest } from "./support.js";

pageTest("the pointer and the cursor mark their twin, and bring it into view", async (tab) => {
  await tab.assembly.point("OpCopyObject");
  await becomes(() => tab.ir.linesWith(".line-twin"), ["%copy:i32 = let %sum_1"]);
  await tab.ir.click("next_iteration");
  await becomes(tab.assembly.currentLine, "OpBranch %header");

  await tab.openFile("long.spvasm", manyExits(100));
  await tab.assembly.content.focus();
  for (const key of ["ControlOrMeta+End", "ArrowUp", "ArrowUp", "ArrowUp"]) await tab.press(key);
  await becomes(() => tab.ir.shows("%f_copy"), true);
});

pageTest("a pointer at rest brings the twin into view, but not in a pane just scrolled", async (tab) => {
  await tab.page.clock.install();
  await tab.openFile("long.spvasm", manyExits(100));
  await tab.ir.point("%f_value");
  await tab.page.mouse.wheel(0, 3000);
  await becomes(tab.ir.scrollTop, 3000);
  await tab.page.clock.pauseAt(Date.now() + 60_000);
  await tab.ir.editor.locator(".cm-scroller").dispatchEvent("scroll");

  const { x, y } = await tab.assembly.line("OpIAdd").boundingBox();
  await tab.page.mouse.move(x + 40, y + 8);
  await tab.page.clock.runFor(1000);
  assert.equal(await tab.ir.scrollTop(), 3000);

  await tab.page.clock.runFor(5000);
  await tab.page.mouse.move(x + 50, y + 8);
  await tab.page.clock.resume();
  await becomes(() => tab.ir.shows("spirv.add"), true);
});

pageTest("the panes show nesting, each block's label and an exit's control", async (tab) => {
  const depths = await tab.page
    .locator("[data-depth]")
    .evaluateAll((all) => all.map((one) => Number(one.dataset.depth)));
  assert.deepEqual([...new Set(depths)].sort(), [1, 2]);
  assert.equal(await tab.ir.line("# true").getAttribute("data-label"), "%left");
  await tab.ir.click("exit_loop");
  await becomes(tab.textOf("#remarks"), /loop_1/);
  await becomes(async () => (await tab.ir.linesWith(".cm-line:has(.exit-target)")).join(), /= loop/);
});

pageTest("controls, functions and debug instructions fold", async (tab) => {
  await tab.ir.click("if true", "if");
  await tab.press(process.platform === "darwin" ? "Meta+Alt+[" : "Control+Shift+[");
  await becomes(tab.ir.text, /# if_1⋯}\n +unreachable/);
  await tab.goTo("%sum");
  await becomes(tab.selected, "%sum");
  await tab.page.locator("#steps .row").nth(1).click();
  await becomes(tab.ir.text, /exit_loop/);

  await tab.assembly.editor.locator(".fold[title=Fold]").first().click();
  await becomes(tab.assembly.text, /%void_fn⋯\n$/);

  await tab.openFile("debug.spvasm", fixture("markup.spvasm"));
  await tab.button("Fold debug").click();
  await becomes(async () => /OpLine/.test(await tab.assembly.text()), false);
  await tab.button("Fold debug").click();
  await becomes(tab.assembly.text, fixture("markup.spvasm"));
});

pageTest("each pane has a search", async (tab) => {
  for (const [pane, name, word] of [
    [tab.assembly, "Search the assembly", "OpUnreachable"],
    [tab.ir, "Search the IR", "next_iteration"],
  ]) {
    await tab.button(name).click();
    await tab.page.keyboard.type(word);
    await tab.press("Enter");
    await becomes(pane.currentLine, new RegExp(word));
  }
});

pageTest("go-to takes a function, an id, a number, an index and what spirv-val prints", async (tab) => {
  for (const [query, line] of [
    ["%latch", /^%latch =/],
    ["14[%copy]", /^%copy =/],
    ["sum", /^%sum =/],
    ["#3", /^OpE/],
  ]) {
    await tab.goTo(query);
    await becomes(tab.assembly.currentLine, line);
  }
  await tab.openFile("many.spvasm", manyFunctions(40));
  await tab.button("Go to function").click();
  await tab.page.keyboard.type("f3");
  await tab.page.getByRole("option", { name: "%f37" }).click();
  await becomes(() => tab.assembly.shows("%f37 = OpFunction"), true);
  await becomes(() => tab.ir.shows("%f37 = func"), true);
  await becomes(tab.textOf("#function-name"), "%f37");
});

pageTest("opcodes, enumerants and ids complete", async (tab) => {
  const complete = async (typed, chosen) => {
    await tab.page.keyboard.type(typed);
    await tab.page.locator(".cm-completionLabel").getByText(chosen, { exact: true }).click();
  };
  await tab.assembly.click("%after = OpLabel", "OpLabel");
  await tab.press("End");
  await tab.press("Enter");
  await complete("%new = OpIMu", "OpIMul");
  await complete(" %int %int_1 %su", "%sum");
  await becomes(tab.ir.text, /%new:i32 = spirv.mul<i32> 1i, %sum_1/);

  await tab.assembly.click("OpCapability");
  await tab.press("End");
  await tab.press("Enter");
  await complete("OpCapability Float6", "Float64");
  await becomes(tab.assembly.text, /OpCapability Float64\n/);
});

pageTest("hover gives an opcode's operands, and an id's type and definition", async (tab) => {
  await tab.assembly.point("OpLoopMerge");
  await becomes(tab.textOf(".hover"), /OpLoopMerge.*continue/is);
  await tab.assembly.point("OpCopyObject", "%sum");
  await becomes(tab.textOf(".hover"), /%sum = OpIAdd %int/);
});

pageTest("an id leads to its definition and its references", async (tab) => {
  await tab.assembly.click("OpLoopMerge", "%after");
  await tab.press("F12");
  await becomes(tab.assembly.currentLine, "%after = OpLabel");
  await tab.press("Shift+F12");
  await becomes(tab.textOf("#references .line"), "line 31\nline 17\nline 24\nline 26");
  await tab.page.locator("#references .row").nth(1).click();
  await becomes(tab.assembly.currentLine, /^OpLoopMerge/);
});

pageTest("an error shows at its line and in the list", async (tab) => {
  await tab.replaceText(example("multi-exit").replace("%int %sum", "%int %summ"));
  await becomes(() => tab.assembly.linesWith(".cm-lintRange-error"), ["%summ"]);
  await tab.page.locator(".problem", { hasText: "%summ" }).click();
  await becomes(tab.assembly.currentLine, /^%copy/);
});

pageTest("while the text gives no IR, the last one stays and is labelled as stale", async (tab) => {
  const ir = await tab.ir.text();
  await tab.spoilText();
  await tab.page.getByText("Stale").waitFor();
  assert.equal(await tab.ir.text(), ir);
  assert.equal(await tab.assembly.text(), "this is not SPIR-V\n");
  await tab.press("ControlOrMeta+Z");
  await tab.page.getByText("Stale").waitFor({ state: "hidden" });
  await becomes(() => tab.ir.marks("exit"), ["%sum", "%sum"]);
});
