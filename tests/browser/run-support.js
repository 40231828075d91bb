// Drives the run's panel, and reads what a run writes into the panes.

import { becomes, fixture } from "./support.js";

export const panel = (tab) => tab.page.getByRole("region", { name: "Run", exact: true });
export const field = (tab, name) => panel(tab).getByLabel(name, { exact: true });
export const outputs = (tab) => () =>
  panel(tab).getByRole("region", { name: "Outputs" }).locator(".scalar").allTextContents();
export const position = (tab) => tab.textOf(".run .position");

/** What stands at the end of the first line that holds a text: its `value`, or how often it was `taken`. */
export function note(pane, text, kind = "value") {
  return () =>
    pane
      .line(text)
      .locator(`[data-${kind}]`)
      .evaluateAll((notes, kind) => notes.map((note) => note.dataset[kind]).join(), kind);
}

export async function openAndRun(tab, name, text = fixture(name)) {
  await tab.openFile(name, text);
  await tab.page.locator("#toggle-run[aria-pressed=false]").click();
  await becomes(position(tab), /steps$/);
  await field(tab, "Most steps").waitFor();
}

/** Its four lanes count down from 3, 0, 1 and 4. */
export async function openCountdown(tab) {
  await openAndRun(tab, "countdown.spvasm");
  await drop(tab, panel(tab), json({ inputs: { data: { numbers: [3, 0, 1, 4] } } }));
  await becomes(outputs(tab), ["6", "0", "1", "10"]);
}

export const json = (value) => ({
  name: "inputs.json",
  type: "application/json",
  bytes: [...Buffer.from(JSON.stringify(value))],
});

export async function drop(tab, target, file) {
  const dataTransfer = await tab.page.evaluateHandle(({ name, type, bytes }) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(bytes)], name, { type }));
    return transfer;
  }, file);
  await target.dispatchEvent("dragover", { dataTransfer });
  await becomes(tab.count("#drop:not([hidden])"), 0);
  await target.dispatchEvent("drop", { dataTransfer });
}
