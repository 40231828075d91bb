// A run's inputs and outputs, and what keeps it in step with the text.

import assert from "node:assert/strict";
import { run } from "../../dist/index.js";
import { drop, field, json, note, openAndRun, openCountdown, outputs, panel, position } from "./run-support.js";
import { becomes, browserTest, fixture, pageTest } from "./support.js";

const status = (tab) => tab.textOf(".run-status:not([hidden]) p");

pageTest("Run runs at once, and again after an edit of an input or of the module", async (tab) => {
  await openAndRun(tab, "countdown.spvasm");
  const madeUp = await run(fixture("countdown.spvasm"));
  await becomes(outputs(tab), madeUp.outputs["binding 0.0"][0].map(String));
  const first = async () => (await outputs(tab)())[0];

  await field(tab, "data.numbers[0]").click();
  await tab.page.keyboard.type("10");
  await becomes(first, "55");
  await tab.press("ArrowUp");
  await becomes(first, "66");
  await tab.page.keyboard.type(".5");
  assert.match(await field(tab, "data.numbers[0]").evaluate((input) => input.validationMessage), /whole number from 0/);

  await tab.assembly.click("%more = OpIAdd", "%left");
  await tab.press("End");
  for (let letters = 0; letters < "left".length; letters++) await tab.press("Backspace");
  await becomes(status(tab), "It cannot run: the module has errors.");
  await becomes(tab.count(".notes"), 0);
  await tab.page.keyboard.insertText("one");
  await becomes(first, "11");
  await becomes(status(tab), "");

  await tab.button("Make up data again").click();
  await becomes(first, String(madeUp.inputs["binding 0.0"][0][0]));
});

pageTest("other inputs keep what was set, and saved inputs repeat the run", async (tab) => {
  await openAndRun(tab, "lights.spvasm");
  await field(tab, "u.count").fill("8");
  const cutoff = await field(tab, "u.cutoff").inputValue();
  await tab.button("Other inputs").click();
  await becomes(async () => (await field(tab, "u.cutoff").inputValue()) !== cutoff, true);
  assert.equal(await field(tab, "u.count").inputValue(), "8");

  const saved = await tab.download("Save inputs");
  assert.equal(saved.name, "lights.inputs.json");
  const colour = (await run(fixture("lights.spvasm"), JSON.parse(saved.content))).outputs["location 0"];
  const shown = colour.map((part) => String(Number(part.toPrecision(4))));
  assert.deepEqual(await outputs(tab)(), shown);
  const bytes = colour.slice(0, 3).map((part) => Math.round(Math.min(Math.max(part, 0), 1) * 255));
  const swatch = panel(tab).locator("span.swatch");
  assert.equal(await swatch.evaluate((swatch) => getComputedStyle(swatch).backgroundColor), `rgb(${bytes.join(", ")})`);

  await field(tab, "u.count").fill("0");
  await becomes(outputs(tab), ["0", "0", "0", "1"]);
  const choosing = tab.page.waitForEvent("filechooser");
  await tab.button("Load inputs").click();
  await (await choosing).setFiles({ name: saved.name, mimeType: "application/json", buffer: saved.content });
  await becomes(outputs(tab), shown);
  assert.equal(await field(tab, "u.count").inputValue(), "8");
  await tab.button("Other inputs").click();
  await becomes(tab.notices, /^Every input is set/);
});

pageTest("an image can be dropped on a texture, and a colour picked", async (tab) => {
  await openAndRun(tab, "lights.spvasm");
  await field(tab, "u.count").fill("1");
  for (const name of ["u.lights", "u.lights[0]"]) await field(tab, name).click();
  await field(tab, "u.lights[0].radius").fill("Infinity");
  await field(tab, "u.lights[0].tint as a colour").fill("#ffff00");
  const bytes = await tab.page.evaluate(async () => {
    const context = new OffscreenCanvas(300, 150).getContext("2d");
    context.fillStyle = "#ff33ff";
    context.fillRect(0, 0, 300, 150);
    return [...new Uint8Array(await (await context.canvas.convertToBlob()).arrayBuffer())];
  });
  await drop(tab, tab.button("Choose an image for tex"), { name: "pink.png", type: "image/png", bytes });
  await becomes(outputs(tab), ["1", "0.2", "0", "1"]);
  await becomes(tab.notices, "pink.png was scaled down to 128 × 64.");
  await drop(tab, panel(tab), { name: "torn.png", type: "image/png", bytes: bytes.slice(0, 20) });
  await becomes(tab.notices, "torn.png is not an image that this browser can read.");
  assert.equal(await tab.name(), "lights.spvasm");
});

pageTest("inputs that do not fit are named, and the rest still run", async (tab) => {
  await openCountdown(tab);
  await drop(tab, panel(tab), json({ input: {} }));
  await becomes(tab.notices, /^inputs.json was not loaded: unknown option "input"/);
  await drop(tab, panel(tab), json({ inputs: { data: [[2, 2]], "<b>": 1 } }));
  await becomes(outputs(tab), ["3", "3"]);
  const notes = tab.textOf(".run-note");
  await becomes(notes, /out of bounds[^]*Left out: "<b>" is no input of main/);
  await tab.button("Remove it").click();
  await becomes(async () => (await notes()).includes("Left out"), false);
  await panel(tab).getByRole("button", { name: "reads out of bounds" }).click();
  await becomes(tab.assembly.currentLine, "%start = OpLoad %uint %slot");
});

pageTest("a long run shows its progress, lets typing go on, and can be stopped and stepped", async (tab) => {
  await openCountdown(tab);
  await drop(tab, panel(tab), json({ maxSteps: 1e15, inputs: { data: [[4e9, 0, 0, 0]] } }));
  await becomes(status(tab), /^Running… [\d,]{5,} steps$/);
  await tab.typeComment("still typing");
  await becomes(status(tab), /^Running… [\d,]{5,} steps$/);
  await tab.button("Stop").click();
  await becomes(status(tab), /^Stopped after [\d,]+ steps.$/);
  const left = async () => Number(await note(tab.assembly, "%left = ")());
  await becomes(async () => (await left()) > 0, true);
  await tab.press("Alt+Shift+L");
  await becomes(position(tab), / of /);
  await becomes(async () => Number((await tab.textOf(".iteration")()).match(/\d+/)) + (await left()), 4e9 + 1);
  await tab.button("Go on").click();
  await becomes(status(tab), /^Running/);
  await field(tab, "Most steps").fill("1000");
  await tab.press("Enter");
  await becomes(tab.textOf(".run-note"), /has not ended after 1000 steps, and is in iteration \d+ of /);
});

browserTest("a link holds the inputs, the step and the lane", async ({ open }) => {
  const tab = await open();
  await openCountdown(tab);
  await field(tab, "Lane").fill("3");
  await becomes(note(tab.assembly, "%start = "), "4");
  for (let times = 0; times < 3; times++) await tab.press("Alt+L");
  await becomes(note(tab.assembly, "%sum = "), "7");

  const other = await open(await tab.share());
  await becomes(note(other.assembly, "%sum = "), "7");
  assert.equal(await position(other)(), await position(tab)());
  await becomes(other.assembly.currentLine, "%ended = OpIEqual %bool %left %zero");
  assert.deepEqual(await outputs(other)(), ["6", "0", "1", "10"]);

  await other.openExample("Several exits");
  await becomes(position(other), /steps$/);
});
