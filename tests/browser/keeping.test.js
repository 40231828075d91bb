// Share links and drafts. Whatever happens, what the user typed can be had back.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { becomes, browserTest, example, fixture, pageTest } from "./support.js";

const linkOf = (content) => `#v1=${deflateSync(JSON.stringify(content)).toString("base64url")}`;

const store = (tab, ...entry) => tab.page.evaluate((entry) => localStorage.setItem(...entry), entry);

async function assertShowsFixture(tab) {
  await becomes(tab.assembly.text, /^; version 1 — é😀\n/);
  await becomes(tab.selected, "%sum");
  assert.equal(await tab.page.getByLabel("Tint names").isChecked(), true);
  assert.equal(await tab.page.getByRole("switch").isChecked(), true);
}

browserTest("a link holds the text, the options and the selection", async ({ open }) => {
  const tab = await open();
  await tab.openExample("Variables");
  await tab.choose("Tint names");
  const other = await open(await tab.share());
  assert.equal(await other.assembly.text(), example("variables"));
  assert.equal(await other.ir.text(), await tab.ir.text());
  assert.equal(await other.selected(), "%result");
});

browserTest("a link of version 1 opens", async ({ open }) => {
  await assertShowsFixture(await open(fixture("link-v1.txt").trim()));
});

browserTest("a link of version 2 opens", async ({ open }) => {
  const tab = await open(fixture("link-v2.txt").trim());
  await assertShowsFixture(tab);
  await tab.page.locator(".block").first().waitFor();
});

browserTest("a draft of version 1 opens", async ({ open }) => {
  const draft = fixture("draft-v1.json");
  await store(await open(), `throughline.draft.${JSON.parse(draft).id}`, draft);
  await assertShowsFixture(await open());
});

pageTest("a module too large for a link says so, and offers a download", async (tab) => {
  const noise = Array.from(
    { length: 4000 },
    (_, index) => `; ${createHash("sha256").update(String(index)).digest("hex")}\n`,
  );
  const text = example("multi-exit") + noise.join("");
  await tab.openFile("large.spvasm", text);
  await tab.button("Share").click();
  await becomes(tab.textOf("#share-status"), /too large for a link/);
  assert.equal(String((await tab.download("Download the assembly")).content), text);
});

browserTest("a link that cannot be read gives a message, and leaves the draft open", async ({ open }) => {
  const tab = await open();
  await tab.typeComment("mine");
  const good = fixture("link-v1.txt").trim();
  const links = [
    [good.slice(0, -20), /damaged/],
    [`${good.slice(0, 60)}AAAA${good.slice(64)}`, /damaged/],
    ["#v1=%%%", /damaged/],
    [linkOf({ version: 1, name: "a", text: 5 }), /damaged/],
    [linkOf(null), /damaged/],
    [linkOf({ version: 1, name: "a", text: " ".repeat(60e6) }), /damaged/],
    [good.replace("v1", "v3"), /newer version/],
  ];
  for (const [link, message] of links) {
    await tab.page.evaluate((link) => void (location.hash = link), link);
    await becomes(tab.notices, message);
    await tab.button("Dismiss").click();
  }
  await tab.reload();
  await becomes(tab.notices, /newer version/);
  await becomes(tab.assembly.text, /^; mine/);
});

pageTest("the draft survives a reload, also after a link was made", async (tab) => {
  await tab.share();
  await tab.typeComment("mine");
  await tab.reload();
  assert.equal(await tab.assembly.text(), `; mine\n${example("multi-exit")}`);
});

browserTest("what was typed can be had back after an example, a file or a link", async ({ open }) => {
  const tab = await open();
  await tab.typeComment("first");
  await tab.openExample("Fallthrough");
  await tab.button("Restore it").click();
  await becomes(tab.assembly.text, /^; first/);

  await tab.openFile("other.spvasm", example("variables"));
  await tab.assembly.content.focus();
  await tab.press("ControlOrMeta+Z");
  await becomes(tab.assembly.text, /^; first/);

  await tab.openExample("Loop phis");
  await tab.typeComment("second");
  await tab.page.close({ runBeforeUnload: true });
  const later = await open(fixture("link-v1.txt").trim());
  for (const [name, text] of [
    [/^multi-exit/, /^; first/],
    [/^loop-value/, /^; second/],
  ]) {
    await later.button("Drafts").click();
    await later.button(name).click();
    await becomes(later.assembly.text, text);
  }
});

browserTest("two tabs on one draft each keep their text", async ({ open }) => {
  const left = await open();
  await left.typeComment("shared");
  await left.reload();
  const right = await open();
  await right.replaceText("; right");
  await left.typeComment("left");
  await right.reload();
  await left.reload();
  assert.equal(await right.assembly.text(), "; right");
  await becomes(left.assembly.text, /^; left\n; shared/);
  const third = await open();
  const texts = [await third.assembly.text()];
  await third.button("Drafts").click();
  for (const name of await third.page.locator(".draft strong").allTextContents()) {
    await third.press("Escape");
    await third.openDraft(name);
    texts.push(await third.assembly.text());
  }
  assert.deepEqual(texts.map((text) => text.split("\n")[0]).sort(), ["; left", "; right"]);
});

const REFUSALS = {
  full: () => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(String(size), "x".repeat(size));
      } catch {
        // The next piece is smaller.
      }
    }
  },
  blocked: () => {
    for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  },
};

for (const [kind, refuse] of Object.entries(REFUSALS)) {
  browserTest(`storage that is ${kind} gives a message and a working page`, async ({ open, context }) => {
    await context.addInitScript(refuse);
    const tab = await open();
    await tab.typeComment("mine");
    await becomes(tab.notices, /not saved/);
    await tab.openExample("Fallthrough");
    await becomes(tab.ir.text, /fallthrough/);
    assert.match(String((await tab.download("Download it")).content), /^; mine/);
    await tab.button("Drafts").click();
    await tab.button(/^multi-exit/).click();
    await becomes(tab.assembly.text, /^; mine/);
  });
}

browserTest("a damaged draft gives a message, and is left alone", async ({ open }) => {
  await store(await open(), "throughline.draft.1", '{"version":1,"te');
  const tab = await open();
  await becomes(tab.notices, /could not be read/);
  await tab.typeComment("mine");
  await tab.reload();
  assert.equal(await tab.page.evaluate(() => localStorage.getItem("throughline.draft.1")), '{"version":1,"te');
});
