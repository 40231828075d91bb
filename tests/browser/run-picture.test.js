// The picture of a fragment shader.

import assert from "node:assert/strict";
import { field, note, openAndRun, outputs, panel } from "./run-support.js";
import { becomes, pageTest } from "./support.js";

const canvas = (tab) => tab.page.locator(".picture canvas");
const colourAt = (tab, x, y) => () =>
  canvas(tab).evaluate(
    (canvas, [x, y]) => {
      const copy = new OffscreenCanvas(128, 128).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      return [...copy.getImageData(x, y, 1, 1).data];
    },
    [x, y],
  );
const ways = (tab) => () => tab.page.locator(".way").allTextContents();
const colourBy = (tab, name) => panel(tab).getByRole("radio", { name }).check();

async function clickPixel(tab, x, y) {
  const { width } = await canvas(tab).boundingBox();
  await canvas(tab).click({ position: { x: ((x + 0.5) * width) / 128, y: ((y + 0.5) * width) / 128 } });
}

pageTest("pixels are coloured by their exit, a value or the output, and a click runs one", async (tab) => {
  await tab.openExample("A picture of exits");
  await becomes(ways(tab), ["Exit on line 8134%", "Exit on line 8533%", "Exit on line 8933%", "Exit on line 92<1%"]);
  // Near the roots 1, -½ + ½√3 i and -½ - ½√3 i, the strongest channel is red, green and blue.
  for (const [x, y, channel] of [
    [118, 64, 0],
    [36, 112, 1],
    [36, 16, 2],
  ]) {
    const colour = (await colourAt(tab, x, y)()).slice(0, 3);
    assert.equal(colour.indexOf(Math.max(...colour)), channel);
  }

  await clickPixel(tab, 36, 112);
  await becomes(tab.textOf(".readout span"), /^Pixel 36, 112: exit_loop on line 85, iteration \d$/);
  await becomes(() => field(tab, "uv[0]").inputValue(), String(36.5 / 128));
  await becomes(note(tab.assembly, "OpBranchConditional %at_b", "taken"), /^true ×1/);

  await colourBy(tab, "Output");
  await becomes(
    colourAt(tab, 36, 112),
    (await outputs(tab)()).map((part) => Math.round(part * 255)),
  );
  await colourBy(tab, "Value");
  await tab.goTo("%here");
  await becomes(colourAt(tab, 127, 0), [255, 0, 0, 255]);
  assert.deepEqual(await colourAt(tab, 0, 127)(), [0, 255, 0, 255]);

  await tab.page.locator(".picture-frame").press("ArrowRight");
  await becomes(() => field(tab, "uv[0]").inputValue(), String(37.5 / 128));
  await field(tab, "uv[0]").fill("0.25");
  await becomes(tab.count(".pixel:not([hidden])"), 0);
});

pageTest(
  "on a laptop, a loop's code, its exits and the input that takes its break are in view together",
  async (tab) => {
    await openAndRun(tab, "lights.spvasm");
    await becomes(() => tab.ir.shows("# loop_1"), true);
    await colourBy(tab, "Exit");
    const shares = () => tab.page.locator(".way > :last-child").allTextContents();
    await becomes(shares, ["100%", "0%"]);
    const { y, height } = await field(tab, "u.cutoff").boundingBox();
    assert.ok(y + height <= 650);
    await field(tab, "u.cutoff").fill("0.2");
    await becomes(async () => (await shares())[1] !== "0%", true);
    await tab.page.locator(".way").last().click();
    await becomes(tab.count(".line-current [data-taken='×1']"), 2);
  },
  { viewport: { width: 1366, height: 650 } },
);

pageTest("a click on a control colours by its exits", async (tab) => {
  await openAndRun(tab, "lights.spvasm");
  await colourBy(tab, "Exit");
  await tab.goTo("%51");
  await tab.ir.click("# if_1", "if");
  await becomes(() => field(tab, "Control").inputValue(), "if_1");
});
