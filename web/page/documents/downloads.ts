// Saves the module that is shown to the user's disk, as a binary, as assembly or as IR.

import { effect } from "@preact/signals-core";
import { ask, call } from "../analysis/client.ts";
import { byId, fill, html } from "../dom.ts";
import { oneOf, setting } from "../settings.ts";
import { chosenModule, irText, overview, passes, stale } from "../state.ts";
import { menuItem } from "../widgets/menu.ts";
import { tell } from "../widgets/notices.ts";
import type { Emitted } from "../../package/engine.ts";
import type { StoredSource } from "./format.ts";
import { inputOf, shownSource } from "./snapshot.ts";
import { currentSnapshot, openDocument } from "./workspace.ts";

/** Some browsers read the address only once the user has chosen where to save. */
const ADDRESS_LIFE_MS = 60_000;

const VERSIONS = ["1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"];

/** The version of a binary whose text states none. */
const version = setting("spirvVersion", "1.6", oneOf(VERSIONS));

export function setUpDownloads(): void {
  const menu = byId("download-menu");
  const binary = menuItem(menu, "Binary", "", downloadBinary);
  const choice = html("select", {}, ...VERSIONS.map((version) => html("option", {}, version)));
  const chooser = html("label", { class: "version" }, "The text states no version. Write SPIR-V", choice);
  choice.addEventListener("change", () => (version.value = choice.value));
  effect(() => {
    const stated = overview.value?.outline.version;
    binary.lastElementChild!.textContent = `.spv · SPIR-V ${stated ?? version.value}`;
    chooser.hidden = stated !== undefined;
    choice.value = version.value;
  });
  const afterPasses = (["spv", "spvasm"] as const).map((extension) => {
    const title = `${extension === "spv" ? "Binary" : "Assembly"} after the passes`;
    const item = menuItem(menu, title, "", () => downloadWritten(extension));
    effect(() => {
      item.hidden = passes.value.length === 0;
      item.lastElementChild!.textContent = `.${extension} · ${passes.value.join(", ")}`;
    });
    return item;
  });
  fill(
    menu,
    binary,
    menuItem(menu, "Assembly", ".spvasm", downloadAssembly),
    ...afterPasses,
    menuItem(menu, "IR", ".ir", downloadIr),
    chooser,
  );
}

/** Saves a source just as it is held. */
export function downloadSource({ name, text, binary }: StoredSource): void {
  if (text !== undefined) download(text, "spvasm", name);
  else if (binary) download(binary, "spv", name);
}

export async function downloadAssembly(): Promise<void> {
  const { text } = shownSource(currentSnapshot());
  download((await ask((engine) => engine.assembly())) ?? text, "spvasm");
}

async function downloadBinary(): Promise<void> {
  const source = shownSource(currentSnapshot());
  const input = inputOf(source);
  if (typeof input !== "string") return download(input, "spv");
  const assembled = await ask((engine) => engine.binary(source.original?.binary, version.peek()));
  if (!assembled) return;
  if (assembled.ok) return download(assembled.binary, "spv");
  const { line, message } = assembled.diagnostics[0];
  tell("download", `There is no binary, since the text does not assemble. Line ${line}: ${message}.`);
}

/** The shown module as its passes leave it, or nothing after a notice that says why not. */
export async function written(asAssembly: boolean, extract?: string): Promise<Emitted | undefined> {
  const source = shownSource(currentSnapshot());
  const options = { passes: passes.peek(), module: chosenModule.peek(), version: version.peek(), extract };
  const extras = { asAssembly, original: source.original?.binary };
  const emitted = await call((engine) => engine.emit(inputOf(source), options, extras));
  const error = emitted.result.diagnostics.find(({ severity }) => severity === "error");
  if (!error) return emitted;
  tell("download", `The module cannot be written. Line ${error.line}: ${error.message}.`);
}

async function downloadWritten(extension: "spv" | "spvasm"): Promise<void> {
  const ending = `${passes.peek().join(".")}.${extension}`;
  const emitted = await written(extension === "spvasm");
  if (emitted) download(extension === "spv" ? emitted.result.binary : emitted.written, ending);
}

function downloadIr(): void {
  if (irText.value && !stale.value) download(irText.value, "ir");
  else tell("download", "There is no IR for the text as it is now.");
}

export function download(
  content: string | Uint8Array,
  extension: string,
  name = shownSource(openDocument.peek()).name,
): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  html("a", { href, download: `${stemOf(name)}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_LIFE_MS);
}

export function stemOf(name: string): string {
  return name.replace(/\.(spv|spvasm|spvt|txt|log|bin)$/, "");
}
