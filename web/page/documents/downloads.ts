// Saves the module to the user's disk, as a binary, as assembly or as IR.

import { ask } from "../analysis/client.ts";
import { byId, fill, html } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { irText, stale } from "../state.ts";
import { menuItem } from "../widgets/menu.ts";
import { tell } from "../widgets/notices.ts";
import { identity } from "./identity.ts";

/** Some browsers read the address only once the user has chosen where to save. */
const ADDRESS_LIFE_MS = 60_000;

export function setUpDownloads(): void {
  const menu = byId("download-menu");
  fill(
    menu,
    menuItem(menu, "Binary", ".spv", downloadBinary),
    menuItem(menu, "Assembly", ".spvasm", downloadAssembly),
    menuItem(menu, "IR", ".ir", downloadIr),
  );
}

export function downloadAssembly(): void {
  download(panes.assembly.state.doc.toString(), "spvasm");
}

async function downloadBinary(): Promise<void> {
  const assembled = await ask((engine) => engine.assemble(panes.assembly.state.doc.toString()));
  if (!assembled) return;
  if (assembled.ok) return download(assembled.binary, "spv");
  const { line, message } = assembled.diagnostics[0];
  tell("download", `There is no binary, since the text does not assemble. Line ${line}: ${message}.`);
}

function downloadIr(): void {
  if (irText.value && !stale.value) download(irText.value, "ir");
  else tell("download", "There is no IR for the text as it is now.");
}

function download(content: BlobPart, extension: string): void {
  const stem = panes.assembly.state.field(identity).name.replace(/\.(spv|spvasm|spvt|txt|bin)$/, "");
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_LIFE_MS);
}
