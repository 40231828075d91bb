// The control-flow graph.

import assert from "node:assert/strict";
import { manyExits, manyFunctions } from "./modules.js";
import { becomes, browserTest, example, pageTest } from "./support.js";

const block = (tab, id) => tab.page.locator(".block", { has: tab.page.getByText(id, { exact: true }) });
const inside = (inner, outer) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;

browserTest("the graph loads on demand, nests constructs and lights the route", async ({ open }) => {
  const tab = await open();
  assert.equal(tab.page.workers().length, 1);
  await tab.button("Graph").click();
  await becomes(tab.count(".block"), 8);
  assert.equal(tab.page.workers().length, 2);
  assert.equal(await tab.count(".edge.merge")(), 2);
  assert.equal(await tab.count(".edge.continue")(), 1);
  assert.equal(await tab.textOf(".edge.lit title")(), "branch from %left to %after\nbranch from %right to %after");

  const [loop, selection] = await Promise.all(
    ["loop", "selection"].map((kind) => tab.page.locator(`.construct.${kind} rect`).boundingBox()),
  );
  assert.ok(inside(selection, loop));
  assert.ok(inside(await block(tab, "%left").boundingBox(), selection));
  assert.ok(!inside(await block(tab, "%after").boundingBox(), loop));
});

pageTest("the graph is linked to both panes, and follows the function", async (tab) => {
  await tab.press("Alt+G");
  await block(tab, "%latch").click();
  await becomes(tab.assembly.currentLine, "%latch = OpLabel");
  await becomes(tab.ir.currentLine, /# continuing/);
  await tab.ir.click("let %sum_1", "let");
  await becomes(tab.textOf(".block.current text"), "%after");
  await tab.openFile("many.spvasm", manyFunctions(3));
  await tab.goTo("%f2_latch");
  await becomes(tab.textOf(".block.current text"), "%f2_latch");
});

pageTest("the graph pans and zooms", async (tab) => {
  await tab.button("Graph").click();
  const place = () => block(tab, "%body").locator("rect").boundingBox();
  const start = await place();
  await tab.page.mouse.move(start.x + 10, start.y + 10);
  await tab.page.mouse.down();
  await tab.page.mouse.move(start.x + 50, start.y + 40, { steps: 2 });
  await tab.page.mouse.up();
  await becomes(async () => Math.round((await place()).x - start.x), 40);
  await tab.press("+");
  await becomes(async () => ((await place()).width / start.width).toFixed(2), "1.25");
});

pageTest("a faulty branch is a red edge, and mending it brings the IR", async (tab) => {
  await tab.openExample("An invalid module");
  await becomes(tab.textOf(".edge.faulty title"), /%hit.*%after/);
  const stroke = await tab.page.locator(".edge.faulty .line").evaluate((line) => getComputedStyle(line).stroke);
  const [red, green, blue] = stroke.match(/\d+/g).map(Number);
  assert.ok(red > 3 * green && red > 3 * blue, stroke);
  await becomes(tab.textOf("#no-ir-text"), /%main has no IR/);

  await tab.assembly.click("OpBranch %after", "OpBranch");
  await tab.press("End");
  for (let left = "after".length; left > 0; left--) await tab.press("Backspace");
  await tab.page.keyboard.insertText("between");
  await becomes(tab.ir.text, /loop_2/);
  await becomes(tab.count(".block"), 8);
  assert.equal(await tab.count(".edge.faulty")(), 0);
});

pageTest("a function too large to lay out says so", async (tab) => {
  await tab.openFile("long.spvasm", manyExits(2000));
  await tab.button("Graph").click();
  await becomes(tab.textOf("#graph-status"), /too large to lay out: it has 2,005 blocks/);
  await tab.openFile("wide.spvasm", manyExits(280));
  await becomes(tab.textOf("#graph-status"), /too large to lay out: its edges cross/);
  assert.equal(tab.page.workers().length, 1);
});

pageTest("the graph shows a fault that is no branch's: on its block, or on its merge edge", async (tab) => {
  await tab.replaceText(example("nested-exits").replace(/ *OpSelectionMerge.*\n/, ""));
  await tab.button("Show it in the graph").click();
  await becomes(tab.textOf(".block.faulty title"), /needs an OpSelectionMerge/);
  await tab.replaceText(example("multi-exit").replace("OpSelectionMerge %never", "OpSelectionMerge %after"));
  await becomes(tab.textOf(".edge.merge.faulty title"), /%after.*merge block/);
  await tab.replaceText(example("multi-exit").replace(/(%latch = OpLabel\s+)OpBranch %header/, "$1OpReturn"));
  await becomes(tab.textOf(".block.faulty title"), /%header has no back edge/);
});

pageTest("a click beside an edge goes to the operand that names its target", async (tab) => {
  await tab.button("Graph").click();
  const { x, y } = await tab.page.locator(".edge.continue .line").evaluate((line) => {
    const { x, y } = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
    return { x, y };
  });
  await tab.page.mouse.click(x + 4, y);
  await becomes(tab.assembly.currentLine, /^OpLoopMerge/);
});

for (const viewport of [
  { width: 420, height: 800 },
  { width: 1366, height: 650 },
]) {
  const fits = async (tab) => {
    await tab.openFile("nested.spvasm", example("nested-exits"));
    await tab.press("Alt+G");
    await block(tab, "%candidate").waitFor();
    const frame = await tab.page.locator("#graph-frame").boundingBox();
    assert.ok(frame.height > 200);
    for (const each of await tab.page.locator(".block").all()) assert.ok(inside(await each.boundingBox(), frame));
  };
  pageTest(`the graph opens whole at ${viewport.width} × ${viewport.height}`, fits, { viewport });
}

pageTest("blocks with no function round them have IR, a graph and routes, and their text stays", async (tab) => {
  const piece = /^ *%header = [^]*OpCopyObject.*\n/m.exec(example("multi-exit"))[0];
  await tab.paste(piece);
  await tab.assembly.click("%sum = OpIAdd", "%sum");
  await becomes(() => tab.ir.marks("exit"), ["%sum", "%sum"]);
  await tab.button("Graph").click();
  await becomes(tab.count(".edge.lit"), 2);
  assert.equal(await tab.assembly.text(), piece);
  assert.equal(await tab.textOf(".problem .rule")(), "missing-declarations");
});
