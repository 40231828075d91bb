// Comparing the stages of a pipeline, or two modules.

import assert from "node:assert/strict";
import { becomes, browserTest, example, pageTest } from "./support.js";

const PIPELINE = example("broken-pass");
/** The modules of the pipeline, from 1. */
const STAGES = PIPELINE.split(/^; IR .*\n/m);

const outcomes = (tab) => () => tab.page.locator(".stage").evaluateAll((all) => all.map((one) => one.dataset.outcome));
const current = (tab) => tab.textOf(".stage[aria-current]");
const differing = (pane) => () => pane.linesWith(".word-differs");

async function openPipeline(tab) {
  await tab.openExample("A pass that breaks it");
  await becomes(outcomes(tab), ["first", "idle", "same", "idle", "different", "same"]);
  await becomes(differing(tab.after), ["%level"]);
}

/** Drops files on the page. Each is a name, a text and the time when it was written. */
async function drop(tab, ...files) {
  const dataTransfer = await tab.page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text, lastModified] of files) transfer.items.add(new File([text], name, { lastModified }));
    return transfer;
  }, files);
  await tab.page.dispatchEvent("main", "drop", { dataTransfer });
}

pageTest("a pasted pipeline opens on the stage that broke it, with matched lines level", async (tab) => {
  assert.equal(await tab.page.getByRole("navigation", { name: "Stages" }).isVisible(), false);
  await tab.paste(PIPELINE);
  await becomes(current(tab), "5 simplify-phis");
  await becomes(tab.textOf("#verdict"), /^Behaves differently.*tank\.level was \d+, and is now \d+.*tank\.pours = /);
  await becomes(differing(tab.before), ["%raised"]);
  await becomes(differing(tab.after), ["%level"]);
  await becomes(tab.textOf("#wrong-stages"), "1 stage went wrong");

  await tab.button("6 hoist-invariants").click();
  await becomes(() => tab.after.linesWith(".line-differs"), ["%pour:u32 = spirv.mul<u32> %flow, 2u"]);
  await tab.button(/^Fold$/).click();
  const top = async (pane) => (await pane.line("%raised:u32").boundingBox()).y;
  assert.equal(await top(tab.before), await top(tab.after));
  await tab.after.content.hover();
  await tab.page.mouse.wheel(0, 120);
  await becomes(tab.before.scrollTop, 120);
});

pageTest("unchanged stretches are folded, and their button or a search opens them on both sides", async (tab) => {
  await openPipeline(tab);
  assert.doesNotMatch(await tab.before.text(), /Tank|store/);
  await tab.after.content.getByRole("button", { name: "unchanged lines" }).first().press("Enter");
  await becomes(tab.before.text, /Tank/);
  await tab.press("ControlOrMeta+F");
  await tab.page.keyboard.type("store");
  await tab.press("Enter");
  await becomes(tab.before.text, /store/);
});

pageTest("keys step through the changes and the stages, as IR in either view or as assembly", async (tab) => {
  await openPipeline(tab);
  await tab.press("Alt+ArrowUp");
  await becomes(tab.textOf("#findings [aria-selected=true]"), /was %raised, now loop_1's %level/);
  await tab.press("Alt+P");
  await becomes(() => tab.after.linesWith(".line-found"), ["%final = OpPhi %uint %level %header %level %body"]);
  await tab.press("Alt+PageUp");
  await becomes(current(tab), "3 fold-constants");
  await becomes(tab.before.text, /%taps = OpIAdd/);
  await tab.press("Alt+P");
  await tab.press("Alt+PageDown");
  await tab.choose("Compact");
  await becomes(tab.after.text, /tank\.pours|if %raised > 10/);
  await becomes(differing(tab.before), ["%raised"]);
  await tab.button("5 simplify-phis").press("ArrowLeft");
  await becomes(tab.textOf("#verdict h2"), "No change");
});

pageTest("a value stays selected from stage to stage, and its history is told", async (tab) => {
  await openPipeline(tab);
  await tab.button("Follow it").click();
  await becomes(tab.textOf("#events .role"), "starts\nrenamed\nchanges\nstays");
  for (const side of [tab.before, tab.after]) await becomes(() => side.marks("definition"), ["%final"]);
  await tab.page.getByRole("option", { name: /renamed/ }).click();
  await becomes(current(tab), "2 promote-variables");
  await becomes(async () => (await tab.before.marks("definition")).join(), /%filled/);

  await tab.after.click("%taps:u32", "%taps");
  await becomes(tab.textOf("#events .role"), "starts\ngoes");
  await tab.button("3 fold-constants").click();
  await becomes(tab.textOf("#followed"), /AfterThis stage has no match for it/);
  await tab.button("2 promote-variables").click();
  await becomes(() => tab.after.marks("definition"), ["%taps"]);
  await tab.press("Escape");
  await becomes(() => tab.after.marks("definition"), []);
});

pageTest("Run both opens each stage's run at the first wrong value", async (tab) => {
  await openPipeline(tab);
  const [, was, now] = /was (\d+), and is now (\d+)/.exec(await tab.textOf("#verdict")());
  await tab.button("Run both").click();
  await becomes(tab.textOf("#both strong"), `Before${was}\nAfter${now}`);
  await becomes(tab.textOf("#held code"), new RegExp(`\\b${now}$`));
  await tab.button(/^Before/).click();
  await becomes(current(tab), "4 remove-dead-branches");
  await becomes(tab.textOf("#held code"), new RegExp(`\\b${was}$`));
});

pageTest("Run both selects the state of a variable that a wrong phi stands for", async (tab) => {
  await drop(tab, ["variables", STAGES[1], 1], ["phis", STAGES[5], 2]);
  await tab.button("Run both").click();
  await tab.page
    .locator("#both")
    .getByRole("button", { name: /^Before/ })
    .click();
  await becomes(tab.textOf("#summary"), /what %filled holds after loop_1/);
});

browserTest("one click leaves for a stage, and a link holds the comparison or the stage", async ({ open }) => {
  const tab = await open();
  await openPipeline(tab);
  await tab.button("3 fold-constants").click();
  await tab.button(/^Assembly$/).click();
  await tab.before.click("%taps = OpIAdd", "%taps");
  await becomes(tab.textOf("#followed .value"), "%taps");

  const other = await open(await tab.share());
  await becomes(current(other), "3 fold-constants");
  await becomes(() => other.before.marks("definition"), ["%taps"]);
  await becomes(other.before.text, /OpIAdd/);
  await becomes(other.textOf("#events .role"), "starts\ngoes");
  await other.button("Open the stage before").click();
  await becomes(other.selected, "%taps");
  await becomes(current(other), "2 promote-variables");

  const third = await open(await other.share());
  await becomes(third.ir.text, /%taps/);
  assert.equal(await third.after.content.isVisible(), false);
});

pageTest("dropped files are compared from the oldest, and can be swapped", async (tab) => {
  await drop(tab, ["a.spvasm", STAGES[5], 2000], ["b.spvasm", STAGES[4], 1000]);
  await becomes(tab.textOf(".stage"), "1 b.spvasm\n2 a.spvasm");
  await becomes(differing(tab.after), ["%level"]);
  await tab.page.getByRole("switch", { name: "Compare" }).click();
  await becomes(tab.name, "a.spvasm");
  await tab.button("Compare with…").click();
  await tab.button("in reverse").click();
  await becomes(differing(tab.after), ["%raised"]);
  await drop(tab, ["c.spvasm", STAGES[1], 1], ["empty.spv", "", 2]);
  await becomes(tab.notices, /in empty\.spv, the input is empty/);
});

pageTest("a document is compared with itself as it was opened, or with a file", async (tab) => {
  await tab.openFile("tank.spvasm", STAGES[4]);
  await tab.assembly.click("OpConstant %uint 10", "10");
  await tab.press("End");
  await tab.page.keyboard.type("0");
  await tab.button("Compare with…").click();
  await tab.button("as it was opened").click();
  await becomes(differing(tab.after), ["100u"]);
  await tab.button("Open the stage after").click();
  await tab.button("Compare with…").click();
  await tab.button("Keep only tank.spvasm").click();
  await tab.page.locator("#strip").waitFor({ state: "hidden" });

  const chooser = tab.page.waitForEvent("filechooser");
  await tab.button("Compare with…").click();
  await tab.button("A file…").click();
  await (await chooser).setFiles({ name: "<b>.spvasm", mimeType: "text/plain", buffer: Buffer.from(STAGES[4]) });
  await becomes(tab.textOf(".stage"), "1 tank.spvasm\n2 <b>.spvasm");
  await becomes(differing(tab.before), ["100u"]);
});

pageTest("an invalid stage is red and shown as assembly, and the next is compared past it", async (tab) => {
  const broken = STAGES[3].replace("OpBranch %header", "OpBranch %nowhere");
  await drop(tab, ["1", STAGES[3], 1], ["2", broken, 2], ["3", STAGES[5], 3], ["4", example("newton"), 4]);
  await becomes(outcomes(tab), ["first", "invalid", "different", "unknown"]);
  await becomes(tab.textOf("#findings"), /error.*%nowhere/);
  await becomes(differing(tab.after), ["%nowhere"]);
  await tab.button("2 stages went wrong").click();
  await becomes(tab.textOf("#verdict"), /compared with stage 1/);
  await becomes(differing(tab.before), ["%raised"]);
  await tab.press("Alt+PageDown");
  await becomes(tab.textOf("#verdict"), /little in common/);
});

browserTest("the files that the command serves are compared", async ({ open, context }) => {
  await context.route("**/module", (route) => route.fulfill({ body: STAGES[4] }));
  await context.route("**/module-2", (route) => route.fulfill({ body: STAGES[5] }));
  const tab = await open("#open=old.spvasm&open=new.spvasm");
  await becomes(current(tab), "2 new.spvasm");
  await becomes(differing(tab.after), ["%level"]);
});

pageTest("a second module that is typed in leaves the editor in place", async (tab) => {
  await tab.openFile("tank.spvasm", STAGES[4]);
  await tab.assembly.content.focus();
  await tab.press("ControlOrMeta+End");
  await tab.page.keyboard.insertText(STAGES[5]);
  await becomes(outcomes(tab), ["first", "different"]);
  assert.equal(await tab.assembly.content.isVisible(), true);
});
