// Completion, definitions, references, problems and search.

import assert from "node:assert/strict";
import { manyFunctions } from "./modules.js";
import { becomes, example, pageTest } from "./support.js";

const offers = (tab) => () => tab.page.locator(".cm-completionLabel").allTextContents();
const firstOffer = (tab) => async () => (await offers(tab)())[0];
/** A list ignores keys for a moment after it opens. */
const pressInList = (tab, key) => tab.page.waitForTimeout(200).then(() => tab.press(key));

async function typeAfter(tab, line, text) {
  await tab.assembly.click(line);
  await tab.press("End");
  await tab.press("Enter");
  await tab.page.keyboard.type(text);
}

pageTest("Enter keeps a new label, which is offered from then on, and Tab takes an offer", async (tab) => {
  await typeAfter(tab, "OpReturn", "OpBranch %head");
  await becomes(offers(tab), ["%header"]);
  await pressInList(tab, "Enter");
  await tab.page.keyboard.type("OpBranch %he");
  await becomes(offers(tab), ["%head", "%header"]);
  await pressInList(tab, "Tab");
  await tab.page.keyboard.type(" ; end");
  await becomes(tab.assembly.text, /OpBranch %head\n *OpBranch %head ; end\n/);
});

pageTest("Enter takes an offer where nothing new can be meant, and None comes first", async (tab) => {
  await typeAfter(tab, "OpReturn", "OpLoopMerge %after %latch No");
  await becomes(firstOffer(tab), "None");
  await pressInList(tab, "Enter");
  await becomes(tab.assembly.text, /OpLoopMerge %after %latch None\n *OpFunctionEnd/);
});

pageTest("ids are offered by fitting type and then by nearness", async (tab) => {
  await typeAfter(tab, "%copy =", "%new = OpIAdd %int %");
  await becomes(offers(tab), ["%copy", "%sum", "%int_2", "%int_1", "%true"]);
});

pageTest("an offer replaces the whole word", async (tab) => {
  await tab.assembly.click("OpIAdd");
  await tab.press("Control+Space");
  await tab.page.locator(".cm-completionLabel").getByText("OpIMul", { exact: true }).click();
  await becomes(tab.assembly.text, /%sum = OpIMul %int/);
});

pageTest("in the IR, the definition and the references are those of the value there", async (tab) => {
  await tab.assembly.click("OpLoopMerge", "%after");
  await tab.ir.click("let %sum_1", "%sum_1");
  await tab.press("Shift+F12");
  await becomes(tab.textOf("#references-id"), "%sum");
  await tab.ir.click("let %sum_1", "%sum_1");
  await tab.press("F12");
  await becomes(tab.assembly.currentLine, /^%sum = /);
});

pageTest("Ctrl Shift click lists references and selects nothing, and the list follows edits", async (tab) => {
  await tab.assembly.click("OpCapability");
  await tab.assembly.point("OpCopyObject", "%sum");
  for (const key of ["ControlOrMeta", "Shift"]) await tab.page.keyboard.down(key);
  await tab.page.mouse.down();
  await tab.page.mouse.up();
  for (const key of ["ControlOrMeta", "Shift"]) await tab.page.keyboard.up(key);
  await becomes(tab.textOf("#references .line"), "line 20\nline 32");
  await tab.assembly.content.focus();
  await tab.page.keyboard.insertText("\n");
  await tab.press("Backspace");
  await tab.typeComment("one more line");
  await becomes(tab.textOf("#references .line"), "line 21\nline 33");
  assert.ok(await tab.page.locator("#references").isVisible());
  assert.match(await tab.assembly.text(), /OpMemoryModel.*OpCopyObject %int %sum/s);
});

pageTest("F8 stops at each problem of a line", async (tab) => {
  await tab.replaceText(example("multi-exit").replace("%int_1 %int_2", "%one %two"));
  await tab.press("ControlOrMeta+Home");
  const afterCursor = () =>
    tab.page.evaluate(() => getSelection().focusNode.textContent.slice(getSelection().focusOffset));
  for (const id of ["%one", "%two", "%one"]) {
    await tab.press("F8");
    await tab.press("ArrowRight");
    await becomes(afterCursor, id.slice(1));
  }
});

pageTest("search counts its matches, in a long text too", async (tab) => {
  const find = async (text) => {
    await tab.assembly.content.focus();
    await tab.press("ControlOrMeta+F");
    await tab.page.keyboard.type(text);
  };
  const count = tab.textOf(".match-count");
  await find("%after");
  await becomes(count, "4 matches");
  await tab.press("Enter");
  await becomes(count, /^\d of 4$/);
  await tab.page.keyboard.type("wards");
  await becomes(count, "No matches");
  await tab.openFile("many.spvasm", manyFunctions(1200));
  await find("OpFunctionEnd");
  await becomes(count, "1,200 matches");
});
