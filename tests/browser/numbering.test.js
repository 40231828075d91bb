// A download is the module that is shown, and the ids that other tools cite in it lead back to the text.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { assemble, read } from "../../dist/index.js";
import { becomes, browserTest, example, pageTest } from "./support.js";

const skip = spawnSync("spirv-val", ["--version"]).error && "SPIRV-Tools is not on PATH";

/** Its numbers have gaps and are in no order, so assembling its disassembly afresh gives others. */
const NUMBERS = { "%int": 33, "%sum": 70, "%left": 63, "%int_1": 90 };
const numbered = example("multi-exit").replace(/%\w+/g, (id) => (NUMBERS[id] ? `%${NUMBERS[id]}` : id));
const binary = Buffer.from((await assemble(numbered, { preserveNumericIds: true, version: "1.3" })).binary);

const downloaded = async (tab, form) => (await tab.download("Download", new RegExp(`^${form}`))).content;
const firstCitation = (input) => /\d+\[%\w+\]/.exec(spawnSync("spirv-val", ["-"], { input }).stderr)[0];

async function insertAfter(tab, line, text) {
  await tab.assembly.click(line);
  await tab.press("End");
  await tab.page.keyboard.insertText(`\n${text}`);
  await tab.settled();
}

async function assertLeadsTo(tab, query, line) {
  await tab.assembly.click("OpCapability");
  await tab.goTo(query);
  await becomes(tab.assembly.currentLine, line);
}

browserTest("a binary's id keeps its number after a reload, in a link and after an edit", async ({ open }) => {
  const tab = await open();
  await tab.openFile("numbered.spv", binary);
  await assertLeadsTo(tab, "33", /^%int = /);
  await tab.reload();
  await assertLeadsTo(tab, "33", /^%int = /);
  assert.deepEqual(await downloaded(tab, "Binary"), binary);
  await tab.typeComment("mine");
  await assertLeadsTo(tab, "33", /^%int = /);
  await assertLeadsTo(await open(await tab.share()), "33", /^%int = /);
});

pageTest(
  "what spirv-val cites in a download leads to its id, after an edit and after a reload",
  async (tab) => {
    await tab.openFile("numbered.spv", binary);
    await insertAfter(tab, "%63 = OpLabel", "%fresh = OpIAdd %int %70 %70");
    await insertAfter(tab, "OpCopyObject", "%late = OpCopyObject %int %fresh");
    const cited = firstCitation(await downloaded(tab, "Binary"));
    await assertLeadsTo(tab, cited, /^%fresh = /);
    await tab.reload();
    await assertLeadsTo(tab, cited, /^%fresh = /);
    assert.equal(firstCitation(await downloaded(tab, "Binary")), cited);

    const input = await downloaded(tab, "Assembly");
    await tab.press("ControlOrMeta+K");
    await tab.page.keyboard.insertText(firstCitation(spawnSync("spirv-as", ["-", "-o", "-"], { input }).stdout));
    await becomes(tab.textOf("#destinations .row"), /^%fresh = .*after spirv-as/m);
  },
  { skip },
);

pageTest("go-to takes a line in any case, an offset, and a validator's whole message", async (tab) => {
  await assertLeadsTo(tab, "Line 2", /^OpMemoryModel/);
  await assertLeadsTo(tab, "0X1C", /^OpMemoryModel/);
  await assertLeadsTo(tab, "error: line 3: Entry point '1[%main]' is wrong", /^OpEntryPoint/);
});

pageTest("a log downloads as the module that it holds", async (tab) => {
  const lines = example("multi-exit").trimEnd().split("\n");
  await tab.replaceText(`Compiling…\n${lines.map((line) => `[info] ${line}\n`).join("")}Done.\n`);
  await becomes(tab.ir.text, /loop_1/);
  const { ir } = await read(example("multi-exit"));
  assert.equal((await read(await downloaded(tab, "Binary"))).ir, ir);
  assert.equal((await read((await assemble(String(await downloaded(tab, "Assembly")))).binary)).ir, ir);
  assert.doesNotMatch(String(await downloaded(tab, "Assembly")), /info|Done/);
});

pageTest("the version of a text that states none is shown, and can be chosen", async (tab) => {
  await tab.button("Download").click();
  await becomes(tab.textOf("#download-menu .item"), /SPIR-V 1\.6/);
  await tab.page.getByLabel("The text states no version").focus();
  for (let times = 0; times < 3; times++) await tab.press("ArrowUp");
  assert.equal((await tab.download(/^Binary/)).content.readUInt32LE(4), 0x10300);
  await tab.typeComment("Version: 1.1");
  assert.equal((await downloaded(tab, "Binary")).readUInt32LE(4), 0x10100);
});
