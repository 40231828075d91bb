// A document is one thing: its name, its text, its binary and its settings come and go together.

import assert from "node:assert/strict";
import { assemble } from "../../dist/index.js";
import { manyFunctions } from "./modules.js";
import { becomes, browserTest, example, pageTest } from "./support.js";

const binary = Buffer.from((await assemble(example("nested-exits"))).binary);
const drafts = (tab) => tab.textOf(".draft strong");
const problems = (tab) => tab.textOf(".problem .text");

pageTest("work that a paste replaces is under Drafts after a reload", async (tab) => {
  await tab.typeComment("mine");
  await tab.press("ControlOrMeta+A");
  await tab.paste(example("variables"));
  await tab.reload();
  assert.equal(await tab.assembly.text(), example("variables"));
  await tab.openDraft("multi-exit.spvasm");
  await becomes(tab.assembly.text, /^; mine/);
});

pageTest("a selection opens the folded debug lines that it takes in, so that none is deleted unseen", async (tab) => {
  const names = ["sum", "copy", "left"].map((id) => `OpName %${id} "${id}"\n`).join("");
  await tab.replaceText(example("multi-exit").replace(/ *%void =/, `; before\n${names}$&`));
  await tab.button("Fold debug").click();
  await becomes(async () => (await tab.assembly.text()).includes("OpName"), false);
  await tab.assembly.click("; before");
  await tab.press("Home");
  await tab.press("Shift+ArrowDown");
  await becomes(tab.assembly.text, new RegExp(names));
});

pageTest("a paste opens a document, unless it is a part for the text, and New opens an empty one", async (tab) => {
  await tab.paste(example("variables"));
  await becomes(tab.assembly.text, example("variables"));
  await tab.openExample("Fallthrough");
  await tab.assembly.click("OpReturn");
  await tab.paste(example("nested-exits"));
  await becomes(tab.assembly.text, example("nested-exits"));
  await tab.paste("; a part\n");
  await becomes(tab.assembly.text, `; a part\n${example("nested-exits")}`);
  await tab.button("New").click();
  await becomes(tab.assembly.text, /^Paste SPIR-V/);
  await becomes(drafts(tab), "untitled.spvasm\nuntitled.spvasm");
});

pageTest("undo brings back the name, the options and the selection", async (tab) => {
  await tab.openExample("Variables");
  await tab.choose("Tint names");
  const view = async () => [
    await tab.name(),
    await tab.selected(),
    await tab.page.getByLabel("Tint names").isChecked(),
    await tab.page.getByRole("switch").isChecked(),
  ];
  const deleteAll = async () => {
    await tab.press("ControlOrMeta+A");
    await tab.press("Delete");
  };
  for (const replace of [() => tab.openExample("Fallthrough"), deleteAll]) {
    await replace();
    await becomes(async () => (await tab.name()) === "variables.spvasm", false);
    await tab.assembly.content.focus();
    await tab.press("ControlOrMeta+Z");
    await becomes(view, ["variables.spvasm", "%result", true, true]);
  }
});

browserTest("a faulty binary has the same error after a reload and in a link", async ({ open }) => {
  const smallBound = Buffer.from(binary);
  smallBound.writeUInt32LE(5, 12);
  const tab = await open();
  for (const [name, bytes, error] of [
    ["bound.spv", smallBound, /bound/],
    ["short.spv", binary.subarray(0, 202), /ends|cut/],
  ]) {
    await tab.openFile(name, bytes);
    await becomes(problems(tab), error);
    const errors = await problems(tab)();
    await tab.reload();
    await becomes(problems(tab), errors);
    await becomes(problems(await open(await tab.share())), errors);
  }
});

pageTest("a module too large for Web Storage comes back after a reload, edited or not", async (tab) => {
  await tab.typeComment("an old draft");
  await tab.openFile("large.spvasm", manyFunctions(1) + `; ${"padding ".repeat(100)}\n`.repeat(7000));
  const isKept = (store) => () =>
    tab.page.evaluate(async (store) => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const kept = await done(
        (await done(indexedDB.open("throughline"))).transaction(store).objectStore(store).getAll(),
      );
      return kept.some((each) => (each.sources ?? each)[0].name === "large.spvasm");
    }, store);
  await becomes(isKept("tabs"), true);
  await tab.reload();
  assert.equal(await tab.name(), "large.spvasm");
  await tab.typeComment("mine");
  await becomes(isKept("drafts"), true);
  await tab.reload();
  await becomes(tab.assembly.text, /^; mine\nOpCapability/);
});

browserTest("a notice about a link goes with the link", async ({ open }) => {
  const tab = await open("#v2=broken");
  await becomes(tab.notices, /damaged/);
  await tab.openExample("Fallthrough");
  await becomes(tab.notices, "");
  assert.equal(new URL(tab.page.url()).hash, "");
});

pageTest("options that change after sharing survive a reload", async (tab) => {
  await tab.share();
  await tab.choose("Tint names");
  await tab.reload();
  assert.equal(await tab.page.getByLabel("Tint names").isChecked(), true);
});

browserTest("a draft that is deleted while another tab has it stays deleted", async ({ open }) => {
  const holder = await open();
  await holder.typeComment("mine");
  await holder.reload();
  const other = await open();
  await other.openExample("Fallthrough");
  await other.button("Drafts").click();
  await other.button("Delete the draft").click();
  await becomes(other.notices, /is deleted/);
  await holder.choose("Tint names");
  await holder.reload();
  await holder.openExample("Variables");
  await other.reload();
  assert.equal(await drafts(other)(), "");
});

browserTest("a reload reads a served file again, and keeps the options", async ({ open, context }) => {
  let body = example("multi-exit");
  await context.route("**/module", (route) => route.fulfill({ body }));
  const tab = await open("#open=shader.spvasm");
  await tab.choose("Tint names");
  body = example("variables");
  await tab.reload();
  assert.equal(await tab.assembly.text(), body);
  assert.equal(await tab.page.getByLabel("Tint names").isChecked(), true);
});

browserTest("one of several modules is chosen, and a link keeps the choice", async ({ open }) => {
  const tab = await open();
  const text = `Before:\n\n${example("multi-exit")}\nAfter:\n\n${example("fallthrough-phi")}`;
  await tab.openFile("report.txt", text);
  await tab.button("Open the stage before").click();
  await becomes(tab.ir.text, /loop_1/);
  await tab.page.locator(".stage").last().click();
  await becomes(tab.ir.text, /fallthrough/);
  await becomes(() => tab.assembly.shows("OpSwitch"), true);
  assert.match(String((await tab.download("Download", /^Assembly/)).content), /^(?![^]*OpLoopMerge)[^]*OpSwitch/);

  const other = await open(await tab.share());
  await becomes(other.ir.text, /fallthrough/);
  await other.assembly.click("After:");
  await other.press("Home");
  await other.press("ControlOrMeta+Shift+End");
  await other.press("Delete");
  await becomes(other.ir.text, /loop_1/);
});
