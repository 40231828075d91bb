// The route in the panes, and the inspector that tells it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { manyExits } from "./modules.js";
import { becomes, example, fixture, pageTest } from "./support.js";

pageTest("the first screen marks the route of %sum in both panes", async (tab) => {
  assert.equal(await tab.assembly.text(), example("multi-exit"));
  await becomes(tab.selected, "%sum");
  const marks = async (pane) => Promise.all(["definition", "exit", "arrival", "use"].map(pane.marks));
  await becomes(() => marks(tab.ir), [["%sum"], ["%sum", "%sum"], ["%sum_1"], ["%sum_1"]]);
  assert.deepEqual(
    (await marks(tab.assembly)).map((found) => found.length),
    [1, 2, 1, 1],
  );
  assert.deepEqual(await tab.assembly.linesWith(".cm-line:has([data-trace=exit])"), [
    "OpBranch %after",
    "OpBranch %after",
  ]);
  await becomes(tab.count("#ir-editor .rail .glyph"), 5);
  assert.ok((await tab.count("#ir-editor .rail .arrow")()) > 0);
  const shapes = await tab.ir.editor.locator(".glyph").evaluateAll((all) => all.map((one) => one.getAttribute("d")));
  assert.equal(new Set(shapes).size, 4, "each role has its own shape");
});

pageTest("the IR follows an edit, and a click in either pane selects a value", async (tab) => {
  await tab.replaceText(example("multi-exit").replaceAll("%sum", "%total"));
  await becomes(tab.ir.text, /exit_loop %total/);
  await tab.assembly.click("%total = OpIAdd", "%total");
  await becomes(() => tab.ir.marks("exit"), ["%total", "%total"]);
  await tab.press("Escape");
  await becomes(tab.count("[data-trace]"), 0);
  await tab.ir.click("exit_loop %total", "%total");
  await becomes(() => tab.assembly.marks("definition"), ["%total"]);
});

pageTest("the cursor selects a value, and the selection survives an edit", async (tab) => {
  await tab.assembly.click("%body = OpLabel", "%body");
  await tab.press("Escape");
  await becomes(tab.selected, "");
  await tab.press("ArrowDown");
  await becomes(tab.selected, "%sum");
  await tab.press("Home");
  await tab.page.keyboard.insertText("%other = OpIMul %int %int_2 %int_2\n");
  await becomes(tab.ir.text, /%other/);
  await becomes(() => tab.assembly.marks("definition"), ["%sum"]);
  await becomes(() => tab.ir.marks("definition"), ["%sum"]);
});

pageTest("a route runs backwards through phis to constants and undef", async (tab) => {
  await tab.openExample("An undeclared join");
  await becomes(async () => (await tab.ir.marks("origin")).includes("0u"), true);
  assert.equal(await tab.count("#steps [data-role=origin].role")(), 2);
  await tab.replaceText(
    example("undeclared-join")
      .replace("%uint_0 %left", "%none %left")
      .replace("%thread = ", "%none = OpUndef %uint\n%thread = "),
  );
  await tab.goTo("%answer");
  await becomes(() => tab.ir.marks("undef"), ["undef"]);
});

pageTest("marks that are off screen show beside the scroll bar, and lead there", async (tab) => {
  await tab.openFile("long.spvasm", manyExits(150));
  await tab.goTo("%f_value");
  await becomes(tab.selected, "%f_value");
  assert.equal(await tab.ir.shows("let %f_value"), false);
  await tab.ir.editor.locator(".ruler [data-role=use]").click();
  await becomes(() => tab.ir.shows("let %f_value"), true);
});

pageTest("the inspector tells the route, and keys and clicks step through it", async (tab) => {
  await becomes(tab.textOf("#summary p"), /%sum .*loop_1/);
  await becomes(tab.textOf("#steps .role"), "definition\nexit\nexit\narrival\nuse");
  await tab.page.locator("#steps .row").last().click();
  await becomes(tab.assembly.currentLine, "%copy = OpCopyObject %int %sum");
  await tab.press("ArrowUp");
  await becomes(tab.ir.currentLine, /= loop/);
  await tab.press("Alt+ArrowUp");
  await becomes(tab.ir.currentLine, /^exit_loop/);
  await becomes(tab.textOf("#step-count"), "3 of 5");
  assert.equal(await tab.selected(), "%sum");
});

pageTest("with nothing selected, the inspector lists the values that cross exits", async (tab) => {
  await tab.button("Clear the selection").click();
  await becomes(tab.textOf("#crossings .row"), /^%sum2 exits to loop_1/);
  await tab.page.locator("#crossings .row").click();
  await becomes(() => tab.ir.marks("exit"), ["%sum", "%sum"]);
});

pageTest("the list of values gives the variables that debug info ties them to", async (tab) => {
  const set = '%set = OpExtInstImport "OpenCL.DebugInfo.100"\n%name = OpString "total"\n';
  const local = "%local = OpExtInst %void %set DebugLocalVariable %name %none %none 1 1 %none FlagIsLocal\n";
  const declarations = `%none = OpExtInst %void %set DebugInfoNone\n${local}`;
  const text = example("multi-exit")
    .replace("OpMemoryModel", `${set}$&`)
    .replace("%main = OpFunction", `${declarations}$&`)
    .replace("OpSelectionMerge", "%value = OpExtInst %void %set DebugValue %local %sum %none\n$&");
  await tab.openFile("debug.spvasm", text);
  await becomes(tab.textOf("#crossings .source-name"), "total");
});

pageTest("the inspector says why a line was added, and gives the source line", async (tab) => {
  await tab.openExample("Do-while");
  await tab.ir.click("= not ", "not");
  await becomes(tab.textOf("#remarks"), /Added.*break_if/);
  await tab.replaceText(fixture("markup.spvasm"));
  await tab.assembly.click("%sum = OpIAdd", "%sum");
  await becomes(tab.textOf("#remarks"), /\.comp:2.*second line/);
});

pageTest("the names are the source's or Tint's", async (tab) => {
  await tab.choose("Tint names");
  await becomes(() => tab.ir.marks("exit"), ["%3", "%3"]);
  await tab.choose("Source names");
  await becomes(() => tab.ir.marks("exit"), ["%sum", "%sum"]);
});

pageTest("one click follows variables, and a load then shows the stores that reach it", async (tab) => {
  await tab.replaceText(example("variables"));
  await tab.assembly.click("%result = OpLoad", "%result");
  await becomes(tab.selected, "%result");
  await tab.button("Follow 2 variables").click();
  const marked = () => tab.assembly.linesWith(".cm-line:has([data-trace=store], [data-trace=origin])");
  await becomes(marked, ["OpStore %found %uint_8", "OpStore %found %index"]);
  assert.equal(await tab.page.getByRole("switch").isChecked(), true);

  await tab.page.locator("#steps .row", { hasText: "OpStore %found %index" }).click();
  await tab.page.locator("#steps [aria-selected=true]").getByText("Its loads").click();
  await becomes(() => tab.assembly.linesWith(".cm-line:has([data-trace=load])"), ["%result = OpLoad %uint %found"]);
});

pageTest("a constant in an exit, and a value that is stored, have routes out of the loop", async (tab) => {
  await tab.openExample("Variables");
  const steps = tab.textOf("#steps .text");
  await tab.ir.click("exit_loop 8u", "8u");
  await becomes(steps, /exit_loop carries 8u out of loop_1[^]*to %out$/);
  await tab.assembly.click("OpStore %found %index", "%index");
  await becomes(steps, /exit_loop carries %i_1 out of loop_1[^]*to %out$/);
});

const routeFile = (name) => readFileSync(new URL(`../routes/${name}.spvasm`, import.meta.url), "utf8");

pageTest("a phi's route has every exit from its origins, in both panes and on the graph", async (tab) => {
  await tab.openFile("origins.spvasm", routeFile("origins"));
  await tab.goTo("%last");
  await becomes(() => tab.ir.marks("exit"), ["%made", "undef", "2u", "%maybe"]);
  await becomes(() => tab.assembly.marks("arrival"), ["%maybe"]);
  assert.equal((await tab.assembly.marks("exit")).length, 4);
  await tab.press("Alt+G");
  await becomes(tab.count("#graph-frame .edge.lit"), 4);
});

pageTest("a store to a buffer is selected from a list, and a reload brings it back", async (tab) => {
  await tab.openFile("members.spvasm", routeFile("members"));
  await tab.goTo("%buf");
  await tab.page.locator("#steps .row", { hasText: "writes %n to %buf.a" }).click();
  await tab.page.locator("#steps [aria-selected=true]").getByText("Its loads").click();
  await becomes(tab.selected, "OpStore on line 42");
  await tab.reload();
  await becomes(() => tab.assembly.linesWith(".cm-line:has([data-trace=load])"), ["%a = OpLoad %uint %to_a"]);
});

pageTest("the go-to box takes a name that the IR prints, and lists both readings of one", async (tab) => {
  await tab.press("Escape");
  await tab.goTo("%sum_1");
  await becomes(tab.selected, "%sum");
  await becomes(tab.ir.currentLine, /^%sum_1:i32 = loop/);
  await tab.openFile("numbered.spvasm", example("multi-exit").replace("%copy", "%3"));
  await tab.choose("Tint names");
  await becomes(tab.ir.text, /exit_loop %3/);
  await tab.press("ControlOrMeta+K");
  await tab.page.keyboard.insertText("%3");
  await becomes(tab.textOf("#destinations .row"), /%3 = OpCopyObject.*\n%3:i32 = spirv.add.*in the IR, for %sum/s);
});

pageTest("a step with no source line shows none", async (tab) => {
  const text = example("multi-exit")
    .replace("%void =", '%file = OpString "sum.comp"\n$&')
    .replace("%sum =", "OpLine %file 7 1\n$&");
  await tab.openFile("lines.spvasm", text);
  await tab.assembly.click("%sum = OpIAdd", "%sum");
  await becomes(tab.textOf("#remarks"), "Sourcesum.comp:7");
  await tab.press("Alt+ArrowDown");
  await becomes(tab.textOf("#remarks"), "BranchLeaves loop_1");
});

pageTest("Esc in the steps hands the focus to the list of values", async (tab) => {
  await tab.page.locator("#steps .row").last().click();
  await tab.press("Escape");
  await becomes(() => tab.page.evaluate(() => document.activeElement.id), "crossings");
  await tab.press("Enter");
  await becomes(tab.selected, "%sum");
});

pageTest("the list of values has a filter, and those that cross exits come first", async (tab) => {
  await tab.openFile(
    "unused.spvasm",
    example("variables").replace("%found =", "%idle = OpVariable %uint_ptr Function\n$&"),
  );
  await tab.button("Follow 3 variables").click();
  await becomes(tab.textOf("#crossings .id"), "%found\n%i\n%next\n%idle");
  await tab.page.getByLabel("Filter the values").fill("NEX");
  await becomes(tab.textOf("#welcome h2"), "Showing 1 of 4 values");
  await tab.press("Enter");
  await becomes(tab.selected, "%next");
});

pageTest("a module with no IR is not said to have no crossings", async (tab) => {
  await tab.openFile("bad.spvasm", example("bad-exit"));
  await tab.page.locator("#route-tab").click();
  await becomes(tab.textOf("#welcome h2"), "There is no IR");
});
