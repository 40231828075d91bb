// Measures the page in Chromium: the main thread's longest task while typing, and the size of the DOM on libclc.

import { basename } from "node:path";
import { chromium } from "playwright-core";
import { chromiumPath } from "../browsers.js";

/** @import { Browser, Page } from "playwright-core" */
/** @import { Row } from "./report.js" */
/** @typedef {{ name: string, pid: number, tid: number, dur?: number, args?: { name?: string } }} TraceEvent */

const KEY_DELAY_MS = 90;

/**
 * @param {{ address: string, shader: string, libclc: string }} inputs The served site, and the paths of two binaries.
 * @returns {Promise<Row[]>}
 */
export async function measurePage({ address, shader, libclc }) {
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  try {
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
    await page.goto(address);
    await open(page, shader);
    const task = await longestTaskWhileTyping(browser, page);
    await page.locator("#new").click();
    await open(page, shader);
    const withRun = await whileRunIsOpen(page, () => longestTaskWhileTyping(browser, page));
    await open(page, libclc);
    const nodes = await mostNodes(page);
    return [
      { name: "longest main-thread task while typing in the shader", value: task, unit: "ms", limit: 50 },
      { name: "the same with a run open", value: withRun, unit: "ms", limit: 50 },
      { name: "most DOM nodes while scrolling and tracing libclc", value: nodes, unit: "nodes", limit: 5000 },
    ];
  } finally {
    await browser.close();
  }
}

/** @param {Page} page */
function settled(page) {
  return page.locator("[aria-busy=false]").waitFor();
}

/** @param {Page} page @param {string} path */
async function open(page, path) {
  await page.locator("input[type=file]").setInputFiles(path);
  await page.locator("#document-name", { hasText: basename(path) }).waitFor();
  await settled(page);
}

/** @param {Page} page @param {() => Promise<number>} measure */
async function whileRunIsOpen(page, measure) {
  await page.locator("#toggle-run").click();
  await page.locator(".picture:not([aria-busy]) canvas[width='128']").waitFor({ timeout: 0 });
  const figure = await measure();
  await page.locator("#toggle-run").click();
  return figure;
}

/** @param {Page} page */
async function selectFirstCrossing(page) {
  await page.locator("#crossings .row").first().click();
  await page.locator("#ir-editor [data-trace]").first().waitFor();
}

/**
 * Types an instruction into the middle of the shader, with variables followed and a route on screen.
 * @param {Browser} browser @param {Page} page
 */
async function longestTaskWhileTyping(browser, page) {
  await page.getByRole("switch").click();
  await settled(page);
  await selectFirstCrossing(page);
  await page.locator("#steps").press("End");
  await page.locator("#steps").press("Enter");

  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "__metadata"] });
  await page.keyboard.press("Home");
  await page.keyboard.type("%typed = OpFMul %float %float_1 %float_1 \n; and a comment after it\n", {
    delay: KEY_DELAY_MS,
  });
  await settled(page);
  if (await page.locator(".run").isVisible()) await page.locator("#ir-editor .notes").first().waitFor();
  // The draft is saved after a pause, and that counts too.
  await page.waitForTimeout(1000);
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  await page.getByRole("switch").click();

  const mainThreads = events
    .filter(({ args }) => args?.name === "CrRendererMain")
    .map(({ pid, tid }) => `${pid} ${tid}`);
  const tasks = events.filter(({ name, pid, tid }) => name === "RunTask" && mainThreads.includes(`${pid} ${tid}`));
  if (tasks.length === 0) throw new Error("the browser's trace holds no task of the page's main thread");
  return tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur), 0) / 1000;
}

/**
 * Counts all nodes, text included, at eleven places in both texts, with a route selected and the function picker open.
 * @param {Page} page
 */
async function mostNodes(page) {
  await selectFirstCrossing(page);
  await page.keyboard.press("ControlOrMeta+K");
  return page.evaluate(async () => {
    let most = 0;
    for (let tenths = 0; tenths <= 11; tenths++) {
      for (let frames = 0; frames < 4; frames++) await new Promise(requestAnimationFrame);
      most = Math.max(most, document.evaluate("count(//node())", document).numberValue);
      for (const list of document.querySelectorAll(".cm-scroller, .rows"))
        list.scrollTop = (list.scrollHeight * tenths) / 10;
    }
    return most;
  });
}
