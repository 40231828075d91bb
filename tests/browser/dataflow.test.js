// Slices and uniformity in the page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { becomes, browserTest, pageTest } from "./support.js";

const shader = (name) => readFileSync(new URL(`../dataflow/${name}.spv`, import.meta.url));
const ports = (tab) => tab.textOf("#steps .row:not([aria-posinset='1']) .text");
const isDimmed = (pane, text) => () => pane.line(text).evaluate((line) => line.classList.contains("dimmed"));

browserTest("a slice goes by component, dims the rest of both panes, and comes back by a link", async ({ open }) => {
  const tab = await open();
  await tab.openFile("calls.spv", shader("calls"));
  await tab.goTo("%both");
  await tab.button("Depends on").click();
  await becomes(ports(tab), /^(b, an input\nd, an input|d, an input\nb, an input)$/);
  await tab.button(".x").click();
  await becomes(ports(tab), "d, an input");
  await becomes(isDimmed(tab.ir, "%d:ptr"), false);
  await becomes(isDimmed(tab.ir, "%b:ptr"), true);
  await becomes(isDimmed(tab.assembly, "%both = OpVariable"), false);
  await becomes(isDimmed(tab.assembly, "%early = OpVariable"), true);

  const linked = await open(await tab.share());
  await becomes(linked.selected, "%both.x");
  await becomes(ports(linked), "d, an input");
  await linked.page.locator("#route-tab").click();
  await becomes(linked.count(".dimmed"), 0);
  assert.equal(await linked.selected(), "%both");
});

pageTest("the tab Affects stays for the next value, and follows an edit", async (tab) => {
  await tab.openFile("calls.spv", shader("calls"));
  await tab.goTo("%a");
  await tab.button("Affects").click();
  await becomes(tab.textOf("#summary p"), /^%a affects (first and early|early and first)\./);
  await tab.ir.click("%c:ptr", "%c");
  await becomes(tab.textOf("#summary p"), /^%c affects (second and global|global and second)\./);
  await tab.choose("promote-vars");
  await becomes(tab.textOf("#summary p"), /^%c affects (second and global|global and second)\./);
  await tab.press("Escape");
  await becomes(tab.count(".dimmed"), 0);
});

browserTest("uniformity tints what is divergent, and a warning draws its cause", async ({ open }) => {
  const tab = await open();
  await tab.openFile("barriers.spv", shader("barriers"));
  assert.equal(await tab.count("[data-divergent]")(), 0);
  await tab.choose("Uniformity");
  await becomes(tab.textOf("#problem-count"), "5");
  await tab.page.locator("#problems-tab").click();
  await tab.page.locator(".problem", { hasText: "%gl_SubgroupID" }).first().click();
  await becomes(tab.selected, /^OpControlBarrier on line/);
  await becomes(tab.textOf("#steps .role"), "origin\nload\nuse\nexit\ndefinition");
  await becomes(tab.count("#ir-editor [data-some-lanes=wider]:has([data-trace=definition])"), 1);
  assert.notEqual(await tab.count("#ir-editor .arrow")(), 0);
  assert.notEqual(await tab.count("#assembly-editor [data-divergent=wider]")(), 0);
  assert.equal(await tab.button("Depends on").isVisible(), false);

  const linked = await open(await tab.share());
  await becomes(linked.selected, await tab.selected());
  await becomes(linked.textOf("#problem-count"), "5");
});
