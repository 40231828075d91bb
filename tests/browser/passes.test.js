// Passes in the page: the offer of them, their download, and extracting.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { read } from "spirv-throughline";
import { becomes, pageTest } from "./support.js";

const sample = (name) => readFileSync(new URL(`../passes/${name}.spvasm`, import.meta.url), "utf8");

pageTest("it offers to inline the calls that keep variables from being followed", async (tab) => {
  await tab.openFile("calls.spvasm", sample("inline-out-parameter"));
  await becomes(tab.textOf("#offer"), /Inline calls\s+that keep 2 variables from being followed/);
  await tab.button("Inline calls").click();
  await becomes(tab.ir.text, /%product:u32 = spirv\.mul<u32> %x, %x\s+store %out, %product/);
  assert.ok(await tab.page.locator("#offer").isHidden());
});

pageTest("the download after the passes is the module that the IR shows", async (tab) => {
  await tab.openFile("calls.spvasm", sample("inline-out-parameter"));
  await tab.button("Inline calls").click();
  await tab.settled();
  const { name, content } = await tab.download("Download", "Binary after the passes");
  assert.equal(name, "calls.inline.promote-vars.spv");
  assert.doesNotMatch((await read(content)).assembly, /OpFunctionCall|OpVariable \S+ Function/);
});

pageTest("each copy of an inlined value has its own route", async (tab) => {
  await tab.openFile("calls.spvasm", sample("inline-early-return"));
  await tab.choose("inline");
  await tab.ir.click("exit_scope %double_2nd", "%double_2nd");
  await becomes(tab.selected, "%double_2nd");
  await tab.reload();
  await becomes(() => tab.ir.marks("exit"), ["%double_2nd"]);
});

pageTest("a function and a slice open as modules of their own", async (tab) => {
  await tab.openFile("calls.spvasm", sample("inline-early-return"));
  await tab.assembly.click("%first = OpFunctionCall", "%first");
  await tab.button("Depends on").click();
  await tab.button("Extract").click();
  await becomes(tab.name, "calls.first.spvasm");
  assert.doesNotMatch(await tab.assembly.text(), /%second|OpStore/);
  await tab.settled();
  await tab.assembly.click("%limit = OpFunction", "%limit");
  await tab.page.locator("#route-tab").click();
  await tab.button("Extract").click();
  await becomes(tab.name, "calls.first.limit.spvasm");
  assert.doesNotMatch(await tab.assembly.text(), /OpLoad/);
});
