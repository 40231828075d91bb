// Each state of the main flow fits a small window, is accessible, and can be worked by keyboard.

import assert from "node:assert/strict";
import { field, outputs, position } from "./run-support.js";
import { assertAccessible, assertFits, becomes, fixture, pageTest } from "./support.js";

/** A user asks each question. `look` is called at each state that they come to. */
const QUESTIONS = {
  async "where a value comes from"(tab, look) {
    await becomes(tab.textOf("#steps .role"), "definition\nexit\nexit\narrival\nuse");
    await look();

    await tab.openFile("countdown.spvasm", fixture("countdown.spvasm"));
    await tab.goTo("%more");
    await becomes(tab.selected, "%more");
    await becomes(async () => (await tab.ir.marks("definition")).join(), /^%more$|%sum \+ %left/);
    await tab.button("Depends on").click();
    await becomes(tab.textOf("#summary p"), /^%more depends on .*data\.numbers/);
    await look();

    await tab.page.locator("#route-tab").click();
    await tab.choose("Uniformity");
    await tab.page.locator("#open-view-menu").click();
    await look();
    await tab.press("Escape");
  },

  async "what a value is"(tab, look) {
    await tab.openExample("A picture of exits");
    await becomes(tab.count(".way"), 4);
    await look();

    await tab.page.locator(".way").first().click();
    await becomes(tab.textOf("#held code"), "%hue = (1, 0.5, 0.25)");
    await tab.button("Why this value?").click();
    await tab.page.locator("#causes li").first().waitFor();
    await look();

    await tab.openFile("countdown.spvasm", fixture("countdown.spvasm"));
    await becomes(position(tab), /steps$/);
    await field(tab, "data.numbers[0]").fill("4");
    await becomes(async () => (await outputs(tab)())[0], "10");
    await look();
  },

  async "when a value went wrong"(tab, look) {
    await tab.openExample("A pass that breaks it");
    await becomes(tab.textOf(".stage[aria-current]"), "5 simplify-phis");
    await becomes(tab.textOf("#verdict"), /^Behaves differently/);
    await becomes(() => tab.after.linesWith(".word-differs"), ["%level"]);
    await look();

    await tab.button("Follow it").click();
    await becomes(tab.textOf("#events .role"), /stays/);
    await look();

    await tab.page.locator("#changes-tab").click();
    await tab.button("Run both").click();
    await becomes(tab.textOf("#held code"), /= \d+$/);
    await look();
    assert.equal(await tab.notices(), "");
  },
};

const [LAPTOP, PHONE] = [
  { width: 1366, height: 650 },
  { width: 420, height: 800 },
];
/** Each size meets each theme and each view. */
const SETTINGS = [
  { viewport: LAPTOP, colorScheme: "light", view: "Tint" },
  { viewport: LAPTOP, colorScheme: "dark", view: "Compact" },
  { viewport: PHONE, colorScheme: "light", view: "Compact" },
  { viewport: PHONE, colorScheme: "dark", view: "Tint" },
];

for (const [question, ask] of Object.entries(QUESTIONS)) {
  for (const { view, ...options } of SETTINGS) {
    pageTest(
      `${question}: ${options.viewport.width} px, ${options.colorScheme}, ${view}`,
      async (tab) => {
        if (view === "Compact") await tab.choose(view);
        await ask(tab, async () => {
          await assertFits(tab);
          await assertAccessible(tab);
        });
      },
      options,
    );
  }

  pageTest(`${question}: Tab reaches every control`, async (tab) => {
    await ask(tab, async () => assert.deepEqual(await unreached(tab), []));
  });
}

/** The controls that a round of Tab passes by. Of radio buttons and of stages it need reach one, and arrows do the rest. */
async function unreached(tab) {
  const round = await tab.page.evaluateHandle(() => {
    const scope = document.querySelector(":popover-open") ?? document;
    const controls = scope.querySelectorAll("button, input, select, summary, [tabindex], [contenteditable=true]");
    const isOffered = (control) => control.checkVisibility({ visibilityProperty: true }) && !control.disabled;
    const left = new Set([...controls].filter(isOffered).filter((control) => !control.matches(".cm-scroller")));
    const groupOf = (control) => (control.type === "radio" ? control.name : (control.closest("#stages") ?? control));
    const reach = (target) => {
      for (const control of left) if (groupOf(control) === groupOf(target)) left.delete(control);
    };
    reach(document.activeElement);
    document.addEventListener("focusin", ({ target }) => reach(target));
    return left;
  });
  const left = () => round.evaluate((left) => [...left].map((control) => control.cloneNode().outerHTML));
  for (let presses = 2 * (await left()).length + 10; presses > 0 && (await left()).length > 0; presses--) {
    await tab.press("Tab");
  }
  return left();
}
