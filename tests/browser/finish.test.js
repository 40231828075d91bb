// Themes, accessibility, small windows, large modules, and text that must stay text.

import assert from "node:assert/strict";
import { manyExits, manyFunctions } from "./modules.js";
import { assertAccessible, becomes, example, fixture, pageTest } from "./support.js";

for (const colorScheme of ["light", "dark"]) {
  pageTest(
    `the ${colorScheme} theme follows the system's, and axe-core finds no violation`,
    async (tab) => {
      const paper = await tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(Number(paper.match(/\d+/)[0]) > 128, colorScheme === "light");
      await assertAccessible(tab);

      await tab.openExample("Variables");
      await tab.button("Search the IR").click();
      await tab.button("Examples").click();
      await assertAccessible(tab);
      await tab.button("An invalid module").click();
      await tab.page.locator(".edge.faulty").waitFor();
      await assertAccessible(tab);
      await tab.openExample("Several exits");
      await tab.spoilText();
      await tab.page.locator("#stale").waitFor();
      await assertAccessible(tab);
      await tab.openExample("Loop phis");
      for (const key of ["ControlOrMeta+K", "F1"]) {
        await tab.press(key);
        await assertAccessible(tab);
        await tab.press("Escape");
      }
    },
    { colorScheme },
  );
}

pageTest("the divider moves by pointer and by key", async (tab) => {
  const width = async () => Math.round((await tab.assembly.editor.boundingBox()).width);
  const divider = tab.page.getByRole("separator", { name: "Resize the panes" });
  const { x, y } = await divider.boundingBox();
  await tab.page.mouse.move(x + 1, y + 100);
  await tab.page.mouse.down();
  await tab.page.mouse.move(400, y + 100);
  await tab.page.mouse.up();
  await becomes(width, 400);
  await divider.press("ArrowRight");
  await becomes(async () => (await width()) > 430, true);
});

pageTest("the keyboard reaches every part, and the keys are listed", async (tab) => {
  const reached = [];
  for (let presses = 0; presses < 26; presses++) {
    await tab.press("Tab");
    reached.push(await tab.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id));
  }
  for (const part of ["open", "follow", "SPIR-V assembly", "Resize the panes", "Structured IR", "Steps of the route"]) {
    assert.ok(reached.includes(part), part);
  }
  await tab.assembly.click("OpUnreachable");
  await tab.press("Alt+P");
  await tab.press("ArrowUp");
  await becomes(tab.ir.currentLine, "}");
  await tab.press("F1");
  await tab.page.getByRole("dialog", { name: "Keys" }).getByText("step of the route").waitFor();
});

pageTest(
  "in a narrow window the panes stack, and nothing is cut off",
  async (tab) => {
    const [upper, lower] = await Promise.all([tab.assembly, tab.ir].map((pane) => pane.editor.boundingBox()));
    assert.ok(upper.y + upper.height <= lower.y && upper.width === 380 && lower.width === 380);
    await tab.button("Examples").click();
    const edges = await tab.page
      .locator("button:visible")
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect()));
    assert.deepEqual(
      edges.filter(({ left, right }) => left < 0 || right > 380),
      [],
    );
  },
  { viewport: { width: 380, height: 800 } },
);

pageTest("long work shows progress, and a newer edit cancels it", async (tab) => {
  // A worker that is held up stands for a module that takes long.
  const [worker] = tab.page.workers();
  await worker.evaluate(() => void (self.postMessage = () => {}));
  await tab.assembly.content.focus();
  await tab.page.keyboard.insertText(" ");
  await tab.press("Control+Space");
  await tab.page.getByRole("progressbar").waitFor();
  const ended = new Promise((resolve) => worker.on("close", resolve));
  await tab.replaceText(example("fallthrough-phi"));
  await ended;
  await becomes(tab.ir.text, /fallthrough/);
  await tab.page.getByRole("progressbar").waitFor({ state: "hidden" });
  // The question that the ended worker never answered holds up no later one.
  await tab.page.keyboard.type("OpNo");
  await becomes(tab.textOf(".cm-completionLabel"), /OpNop/);
});

pageTest("large modules and long routes keep the page under 5,000 nodes", async (tab) => {
  const assertSmall = async () => {
    const nodes = await tab.page.evaluate(() => document.evaluate("count(//node())", document).numberValue);
    assert.ok(nodes < 5000, `${nodes} nodes`);
  };
  await tab.openFile("functions.spvasm", manyFunctions(2500));
  await tab.press("ControlOrMeta+K");
  await assertSmall();
  await tab.press("Escape");
  await tab.openFile("exits.spvasm", manyExits(15_000));
  await tab.goTo("%f_value");
  await becomes(tab.textOf("#step-count"), /of 15,004$/);
  await tab.page.locator("#steps").press("End");
  await becomes(() => tab.ir.marks("use"), ["%f_value_1"]);
  await assertSmall();
});

pageTest("markup in names and strings shows as text", async (tab) => {
  await tab.openFile("<b>name<b>.spvasm", fixture("markup.spvasm"));
  await tab.assembly.click("%sum = OpIAdd", "%sum");
  await becomes(tab.textOf("#remarks"), /<b>file<\/b>.*<img src=y>/);
  await tab.button("Graph").click();
  await becomes(tab.count(".block"), 4);
  await tab.assembly.point("OpLine", "%file");
  await becomes(tab.textOf(".hover"), /<b>file<\/b>/);
  await tab.press("ControlOrMeta+K");
  await becomes(tab.textOf("#destinations"), /<img src=/);
  assert.equal(await tab.count("b, img:not(h1 img)")(), 0);
  await tab.press("Escape");

  await tab.replaceText(
    fixture("markup.spvasm").replace("OpMemoryModel", '%set = OpExtInstImport "<b>set</b>"\nOpMemoryModel'),
  );
  await becomes(tab.textOf("#problems-panel"), /<b>/);
  assert.equal(await tab.count("b, img:not(h1 img)")(), 0);
});

pageTest("a mark of direction in a file's name is escaped", async (tab) => {
  const file = { name: "a\u200f\u061c.spvasm", mimeType: "text/plain", buffer: Buffer.from(example("variables")) };
  await tab.page.locator("#file").setInputFiles(file);
  await becomes(tab.name, "a\\u{200f}\\u{61c}.spvasm");
});

pageTest("the content security policy allows nothing inline and no other host", async (tab) => {
  const policy = await tab.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.match(policy, /^default-src 'none'/);
  const sources = policy.split(";").flatMap((directive) => directive.trim().split(" ").slice(1));
  assert.deepEqual([...new Set(sources)].sort(), ["'none'", "'self'", "'wasm-unsafe-eval'"]);
});
