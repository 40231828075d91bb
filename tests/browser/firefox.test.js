// The main flow in Firefox, over WebDriver BiDi. Each test also fails on an error in the page or its console.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "puppeteer-core";
import { firefoxPath } from "../../scripts/browsers.js";
import { address, becomes, PATIENCE_MS } from "./site.js";

const executablePath = firefoxPath();
const skip = !executablePath && "there is no Firefox on PATH or in FIREFOX";
let browser;
after(() => browser?.close());

function firefoxTest(name, body) {
  test(`in Firefox, ${name}`, { skip }, async () => {
    browser ??= await launch({ browser: "firefox", executablePath, timeout: 2 * PATIENCE_MS });
    const context = await browser.createBrowserContext();
    const faults = [];
    const open = async (url = address) => {
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      await page.setViewport({ width: 1366, height: 860 });
      await page.goto(url);
      await becomes(textOf(page, "#ir-editor .cm-content"), /./);
      return page;
    };
    try {
      await body(await open(), open);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

const textOf = (page, selector) => () => page.$$eval(selector, (all) => all.map((one) => one.textContent).join("\n"));
const click = (page, selector) => page.locator(selector).click();

async function goTo(page, id) {
  await click(page, "#open-go-to");
  await page.keyboard.type(id);
  await page.keyboard.press("Enter");
}

async function openExample(page, title) {
  await click(page, "[popovertarget=examples-menu]");
  await click(page, `#examples-menu ::-p-text(${title})`);
}

firefoxTest("a route follows an edit, and a reload and a link bring both back", async (page, open) => {
  await becomes(textOf(page, "#steps .role"), "definition\nexit\nexit\narrival\nuse");
  await click(page, "#toggle-graph");
  await becomes(textOf(page, ".block"), /%header/);
  await click(page, "#assembly-editor [data-trace=definition]");
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("1 ");
  await becomes(textOf(page, "#ir-editor .cm-line"), /%sum:i32 = spirv\.add<i32> 1i, 1i/);
  await goTo(page, "%copy");
  await becomes(textOf(page, "#summary .value"), "%copy");

  await page.reload();
  await becomes(textOf(page, "#ir-editor .cm-line"), /1i, 1i/);
  await click(page, "[popovertarget=share-menu]");
  const link = () => page.$eval("#share-address", (input) => input.value);
  await becomes(link, /#v2=/);
  const linked = await open(await link());
  await becomes(textOf(linked, "#summary .value"), "%copy");
  assert.match(await textOf(linked, "#ir-editor .cm-line")(), /1i, 1i/);
});

firefoxTest("a binary opens, and a slice names the inputs of a value", async (page) => {
  await (await page.$("#file")).uploadFile(fileURLToPath(new URL("../dataflow/calls.spv", import.meta.url)));
  await becomes(textOf(page, "#ir-editor .cm-line"), /%both/);
  await goTo(page, "%both");
  await click(page, "#depends-tab");
  await becomes(textOf(page, "#summary p"), /^%both depends on (b and d|d and b)\./);
});

firefoxTest("a run draws its picture, and tells a pixel's value", async (page) => {
  await openExample(page, "A picture of exits");
  await becomes(textOf(page, ".way"), /^Exit on line 8134%\nExit on line 8533%/);
  await click(page, ".way");
  await becomes(textOf(page, "#held code"), "%hue = (1, 0.5, 0.25)");
  await click(page, "#why");
  await becomes(textOf(page, "#causes"), /./);
});

firefoxTest("a comparison finds the stage that broke it, and runs both sides", async (page) => {
  await openExample(page, "A pass that breaks it");
  await becomes(textOf(page, ".stage[aria-current]"), "5 simplify-phis");
  await becomes(textOf(page, "#verdict"), /^Behaves differently/);
  await becomes(textOf(page, "#compared-1 .word-differs"), "%level");
  await click(page, "#verdict ::-p-text(Run both)");
  await becomes(textOf(page, "#held code"), /= \d+$/);
});
