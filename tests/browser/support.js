// Drives the site in Chromium as a user would.
// Every test also fails on an error or a warning in the console, a breach of the content security policy or a request to another host.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../scripts/browsers.js";
import { address, becomes, PATIENCE_MS } from "./site.js";

export { becomes };

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const example = (name) => readFileSync(pathOf(`../../web/page/examples/${name}.spvasm`), "utf8");
export const fixture = (name) => readFileSync(pathOf(`fixtures/${name}`), "utf8");

let browser;

before(async () => (browser = await chromium.launch({ executablePath: chromiumPath() })));
after(() => browser?.close());

/** Runs a test in a browser profile of its own. `open(fragment)` gives a new tab of it. */
export function browserTest(name, body, { skip, ...options } = {}) {
  test(name, { skip }, async () => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (line) => ["error", "warning"].includes(line.type()) && faults.push(line.text()));
    context.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    const open = async (fragment = "") => {
      const tab = new Tab(await context.newPage());
      await tab.page.goto(address + fragment);
      await tab.settled();
      return tab;
    };
    try {
      await body({ open, context });
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Runs a test in a tab that shows the first screen. */
export function pageTest(name, body, options) {
  browserTest(name, async ({ open }) => body(await open()), options);
}

export async function assertAccessible({ page }) {
  // axe-core fails on an element that goes while it is looking.
  await becomes(() => page.locator("[aria-busy=true]").count(), 0);
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    [],
  );
}

/** The page does not scroll, and no bar or caption cuts off a button. */
export async function assertFits({ page }) {
  const cut = await page
    .locator("html, .bar, #strip, .caption")
    .evaluateAll((all) =>
      all
        .filter((one) => one.scrollWidth > one.clientWidth + 1)
        .map(
          (one) => `${one.innerText.replace(/\s+/g, " ").slice(0, 80)}: ${one.scrollWidth} px in ${one.clientWidth}`,
        ),
    );
  assert.deepEqual(cut, []);
}

class Pane {
  constructor(page, label) {
    this.page = page;
    this.content = page.getByLabel(label, { exact: true });
    this.editor = page.locator(".cm-editor", { has: this.content });
  }

  /** The lines that are drawn, which for a short module is all of them. */
  text = async () => (await this.content.locator(".cm-line").allTextContents()).join("\n");
  marks = (role) => this.content.locator(`[data-trace="${role}"]`).allTextContents();
  line = (text) => this.content.locator(".cm-line", { hasText: text }).first();
  linesWith = async (selector) => (await this.content.locator(selector).allTextContents()).map((line) => line.trim());
  currentLine = async () => (await this.linesWith(".line-current")).join();
  scrollTop = () => this.editor.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTop);

  /** Whether a line is within the pane's edges. */
  shows = (text) =>
    this.content.evaluate((content, text) => {
      const line = [...content.children].find((line) => line.textContent.includes(text))?.getBoundingClientRect();
      const { top, bottom } = content.parentElement.getBoundingClientRect();
      return line !== undefined && top <= line.top + 1 && line.bottom - 1 <= bottom;
    }, text);

  /** Moves the pointer to the middle of a word in the first line that holds a text. */
  async point(text, word = text) {
    await this.line(text).scrollIntoViewIfNeeded();
    const { x, y } = await this.line(text).evaluate((line, word) => {
      // Bringing a line into view may have pushed its start under the gutter.
      line.closest(".cm-scroller").scrollLeft = 0;
      let offset = line.textContent.indexOf(word) + Math.floor(word.length / 2);
      const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      while (offset >= texts.nextNode().length) offset -= texts.currentNode.length;
      const range = new Range();
      range.setStart(texts.currentNode, offset);
      range.setEnd(texts.currentNode, offset + 1);
      const { left, top, height } = range.getBoundingClientRect();
      return { x: left + 1, y: top + height / 2 };
    }, word);
    await this.page.mouse.move(x, y, { steps: 2 });
  }

  async click(text, word) {
    await this.point(text, word);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }
}

class Tab {
  constructor(page) {
    this.page = page;
    this.assembly = new Pane(page, "SPIR-V assembly");
    this.ir = new Pane(page, "Structured IR");
    this.before = new Pane(page, "Before");
    this.after = new Pane(page, "After");
  }

  button = (name) => this.page.getByRole("button", { name });
  textOf = (selector) => () =>
    this.page.locator(selector).evaluateAll((all) => all.map((one) => one.textContent).join("\n"));
  name = this.textOf("#document-name");
  notices = this.textOf("#notices");
  selected = this.textOf("#summary .value");
  count = (selector) => () => this.page.locator(selector).count();
  press = (key) => this.page.keyboard.press(key);

  /** Waits until a document is open and analyzed. */
  settled = () => becomes(this.count("body:has(#document-name:not(:empty)) [aria-busy=false]:visible"), 1);

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  async replaceText(text) {
    await this.assembly.content.focus();
    await this.press("ControlOrMeta+A");
    await this.page.keyboard.insertText(text);
    await this.settled();
  }

  /** Types over all of the text but its last line break, so that it stays the same document and gives no IR. */
  async spoilText() {
    await this.assembly.content.focus();
    for (const key of ["ControlOrMeta+A", "Shift+ArrowLeft"]) await this.press(key);
    await this.page.keyboard.insertText("this is not SPIR-V");
    await this.settled();
  }

  /** Types a line above the text. */
  async typeComment(comment) {
    await this.assembly.content.focus();
    await this.press("ControlOrMeta+Home");
    await this.page.keyboard.insertText(`; ${comment}\n`);
    await becomes(this.assembly.text, new RegExp(`^; ${comment}`));
    await this.settled();
  }

  async openFile(name, content) {
    const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
    await this.page.locator("input[type=file]").setInputFiles(file);
    await becomes(this.textOf("#document-name"), name);
    await this.settled();
  }

  async openExample(title) {
    await this.button("Examples").click();
    await this.button(title).click();
    await this.settled();
  }

  /** Clicks a choice in the IR's View menu. */
  async choose(name) {
    await this.page.locator("#open-view-menu").click();
    await this.page.getByLabel(name, { exact: true }).click();
    await this.press("Escape");
    await this.settled();
  }

  async openDraft(name) {
    await this.button("Drafts").click();
    await this.page.locator(".draft .item", { hasText: name }).first().click();
    await becomes(this.name, name);
    await this.settled();
  }

  /** Gives the fragment of a link. */
  async share() {
    await this.button("Share").click();
    await this.page.locator("#share-link").waitFor();
    const link = await this.page.locator("#share-address").inputValue();
    await this.press("Escape");
    return new URL(link).hash;
  }

  /** Pastes from the clipboard, wherever the focus is. */
  async paste(text) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("ControlOrMeta+V");
    await this.settled();
  }

  async goTo(query) {
    await this.press("ControlOrMeta+K");
    await this.page.keyboard.insertText(query);
    await this.press("Enter");
    await this.page.locator("#go-to").waitFor({ state: "hidden" });
  }

  async download(...buttons) {
    const started = this.page.waitForEvent("download");
    for (const name of buttons) await this.button(name).click();
    const download = await started;
    return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
  }
}
