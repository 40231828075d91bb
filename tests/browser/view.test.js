// The View menu, and the compact view down to one folded operand.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { becomes, browserTest, pageTest } from "./support.js";

const module = (name) => readFileSync(new URL(`../compact/${name}.spvasm`, import.meta.url), "utf8");

async function openCompact(tab, name) {
  await tab.openFile(`${name}.spvasm`, module(name));
  await tab.choose("Compact");
}

/** A function that adds to a number again and again. */
function longFunction(additions) {
  const sums = Array.from({ length: additions }, (_, at) => `%v${at + 1} = OpIAdd %int %v${at} %v${at}`);
  return `OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
%int = OpTypeInt 32 1\n%type = OpTypeFunction %int %int\n%f = OpFunction %int None %type
%v0 = OpFunctionParameter %int\n%entry = OpLabel\n${sums.join("\n")}\nOpReturnValue %v${additions}\nOpFunctionEnd\n`;
}

pageTest("a selection outlives a change of view, and its route is marked in the compact text", async (tab) => {
  await tab.choose("Compact");
  await becomes(tab.ir.text, /exit loop_1 \(%sum\)/);
  assert.equal(await tab.selected(), "%sum");
  assert.deepEqual(await tab.ir.marks("exit"), ["%sum", "%sum"]);
  await tab.choose("Tint's notation");
  await becomes(tab.ir.text, /exit_loop %sum/);
});

pageTest("a folded operand is selected, linked and described on its own", async (tab) => {
  await openCompact(tab, "loop");
  await tab.ir.click("%67.x > u.cutoff", "cutoff");
  await becomes(tab.selected, "%73");
  await becomes(() => tab.ir.marks("definition"), ["u.cutoff"]);
  await becomes(tab.assembly.currentLine, "%73 = OpLoad %float %72");

  await tab.ir.click("%67.x > u.cutoff", " > ");
  await becomes(tab.selected, "%74");
  await becomes(() => tab.ir.marks("definition"), ["%67.x > u.cutoff"]);

  await tab.ir.point("sample(", "sample");
  await becomes(tab.textOf(".hover"), /^%63: vec4<f32>%63 = OpImageSampleExplicitLod/);

  await tab.assembly.click("%62 = OpFAdd", "%62");
  await becomes(() => tab.ir.marks("definition"), ["uv + u.taps[%89].xy"]);
  assert.match(await tab.ir.currentLine(), /^%67 = /);
});

pageTest("a loop's body folds up to its continuing block", async (tab) => {
  await openCompact(tab, "loop");
  await tab.ir.click("= loop (", "loop");
  await tab.press("Control+Shift+BracketLeft");
  await becomes(tab.ir.text, /= loop \(.*⋯\} continuing/);
});

pageTest("source lines stand above their code in either view", async (tab) => {
  await tab.choose("Source lines");
  assert.match(await tab.textOf("#view-menu")(), /This module has no debug info/);
  await tab.openFile("fade.spvasm", module("source-lines"));
  await becomes(tab.ir.text, /# fade\.frag:2: float square = t \* t;\n *%square:f32 = mul %t, %t/);
  await tab.choose("Compact");
  await becomes(tab.ir.text, /# fade\.frag:2: float square = t \* t;\n *%square = %t \* %t/);
  assert.doesNotMatch(await tab.textOf("#view-menu")(), /no debug info/);
});

pageTest("the menu's passes and Follow variables are one setting", async (tab) => {
  await tab.choose("promote-vars");
  assert.equal(await tab.page.getByRole("switch").isChecked(), true);
  assert.equal(await tab.textOf("#view-summary")(), "promote-vars");
  await tab.page.getByRole("switch").click();
  assert.equal(await tab.page.getByLabel("promote-vars", { exact: true }).isChecked(), false);
});

pageTest("passes run in the order in which they were ticked", async (tab) => {
  await tab.choose("remove-dead");
  await tab.choose("inline");
  assert.equal(await tab.textOf("#view-summary")(), "remove-dead · inline");
  const turnOf = (pass) => tab.page.locator(".option", { hasText: pass }).locator(".turn").textContent();
  assert.deepEqual([await turnOf("remove-dead"), await turnOf("inline")], ["1", "2"]);
});

pageTest("the menu works from the keyboard", async (tab) => {
  await tab.page.locator("#open-view-menu").press("Enter");
  await tab.page.locator("#view-menu input:focus").waitFor();
  await tab.press("ArrowDown");
  await tab.press("Space");
  await becomes(tab.ir.text, /exit loop_1/);
});

pageTest("a long function is offered the compact view, which opens at the same place", async (tab) => {
  const offer = tab.page.locator("#offer-compact");
  assert.equal(await offer.isVisible(), false);
  await tab.openFile("long.spvasm", longFunction(400));
  await tab.goTo("%v300");
  await becomes(() => tab.ir.shows("%v300:i32 ="), true);
  await offer.click();
  await becomes(() => tab.ir.shows("%v300 = %v299 + %v299"), true);
  assert.equal(await offer.isVisible(), false);
});

browserTest("a new tab has the view that was last chosen, and a link has its own", async ({ open }) => {
  const tab = await open();
  const inTint = await tab.share();
  await tab.choose("Compact");
  await tab.choose("Source lines");
  const compact = await tab.share();
  await becomes((await open()).ir.text, /exit loop_1/);
  await becomes((await open(inTint)).ir.text, /exit_loop/);

  await tab.choose("Tint's notation");
  const linked = await open(compact);
  await becomes(linked.ir.text, /exit loop_1/);
  assert.equal(await linked.page.getByLabel("Source lines").isChecked(), true);
});
