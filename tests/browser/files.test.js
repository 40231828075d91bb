// Modules in and out: files, dumps, downloads and examples.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { assemble, read } from "../../dist/index.js";
import { becomes, browserTest, example, pageTest } from "./support.js";

const binary = Buffer.from((await assemble(example("nested-exits"))).binary);

pageTest("a binary opens as its disassembly, and UTF-16 text as text", async (tab) => {
  await tab.openFile("nested.spv", binary);
  await becomes(tab.assembly.text, /^; SPIR-V[^]*OpEntryPoint/);
  await becomes(tab.ir.text, /switch_1/);
  await tab.openFile("wide.spvasm", Buffer.from(`\ufeff${example("multi-exit").replaceAll("\n", "\r\n")}`, "utf16le"));
  await becomes(tab.assembly.text, example("multi-exit"));
  await tab.assembly.click("OpCopyObject", "%sum");
  await becomes(() => tab.assembly.marks("use"), ["%sum"]);
});

pageTest("a file opens by a drop and by a paste", async (tab) => {
  for (const type of ["drop", "paste"]) {
    await tab.assembly.content.evaluate(
      (content, { type, bytes }) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], `${type}.spv`));
        const init = { dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true };
        content.dispatchEvent(type === "drop" ? new DragEvent(type, init) : new ClipboardEvent(type, init));
      },
      { type, bytes: [...binary] },
    );
    await becomes(tab.textOf("#document-name"), `${type}.spv`);
    await becomes(tab.ir.text, /switch_1/);
  }
});

pageTest("a binary that is cut short shows as much as it holds, and says why", async (tab) => {
  await tab.openFile("short.spv", binary.subarray(0, 202));
  await becomes(tab.assembly.text, /OpEntryPoint/);
  await tab.page.locator(".problem [data-role=error].role").first().waitFor();
});

pageTest("a pasted dump becomes its disassembly, in one step that can be undone", async (tab) => {
  const words = Array.from(
    { length: binary.length / 4 },
    (_, index) =>
      `0x${binary
        .readUInt32LE(index * 4)
        .toString(16)
        .padStart(8, "0")}`,
  );
  for (const dump of [
    binary.toString("base64").replace(/.{76}/g, "$&\n"),
    words.join(", ").replace(/(\S+ ){8}/g, "$&\n"),
  ]) {
    await tab.replaceText(dump);
    await becomes(tab.assembly.text, /OpEntryPoint/);
    await becomes(tab.ir.text, /switch_1/);
    await tab.press("ControlOrMeta+Z");
    await tab.button("Disassemble it").waitFor();
    assert.equal(await tab.assembly.text(), dump);
  }
  await tab.button("Disassemble it").click();
  await becomes(tab.assembly.text, /OpEntryPoint/);
});

pageTest("the binary, the assembly and the IR download", async (tab) => {
  const text = example("multi-exit");
  const expected = {
    Binary: ["multi-exit.spv", (await assemble(text, { preserveNumericIds: true })).binary],
    Assembly: ["multi-exit.spvasm", text],
    IR: ["multi-exit.ir", (await read(text, { names: "source" })).ir],
  };
  for (const [item, [name, content]] of Object.entries(expected)) {
    assert.deepEqual(await tab.download("Download", new RegExp(`^${item}`)), { name, content: Buffer.from(content) });
  }
  await tab.replaceText("OpCapability Shadr");
  await tab.button("Download").click();
  await tab.button(/^Binary/).click();
  await becomes(tab.notices, /does not assemble. Line 1/);
});

pageTest("each example has a lesson, and each valid module a value that crosses an exit", async (tab) => {
  const titles = await tab.page.locator("#examples-menu .item:has(span:not(:empty)) strong").allTextContents();
  assert.equal(titles.length, readdirSync(new URL("../../web/page/examples", import.meta.url)).length);
  for (const title of titles.filter((title) => !["An invalid module", "A pass that breaks it"].includes(title))) {
    await tab.openExample(new RegExp(`^${title}`));
    assert.notEqual(await tab.selected(), "", title);
    assert.ok(
      (await tab.count("#steps [data-role=exit], #steps [data-role=origin], #steps [data-role=store]")()) > 0,
      title,
    );
    assert.equal(await tab.count(".problem")(), 0, title);
  }
});

browserTest("#open opens the module that is served beside the page", async ({ open, context }) => {
  await context.route("**/module", (route) => route.fulfill({ body: binary }));
  const tab = await open("#open=my%20shader.spv&names=tint&passes=promote-vars");
  await becomes(tab.textOf("#document-name"), "my shader.spv");
  await becomes(tab.ir.text, /%main = @compute/);
  assert.equal(await tab.page.getByLabel("Tint names").isChecked(), true);
  assert.equal(await tab.page.getByRole("switch").isChecked(), true);
});
