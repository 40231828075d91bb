// Takes a module from the file input, a drop or the clipboard.

import { byId, onClick } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { lastingSettings } from "../settings.ts";
import { snapshotOfAll } from "./snapshot.ts";
import { sourcesOfFiles } from "./sources.ts";
import { openDocument, openLater, openSnapshot, openText } from "./workspace.ts";

/** The magic number as words, as bytes and in base64. */
const DUMP = /7230203|119734787|\b(0x)?0?3\W{0,4}(0?x)?0?2\W{0,4}(0?x)?23\W{0,4}(0?x)?0?7|AwIjB/i;

export function setUpFiles(): void {
  const input = byId<HTMLInputElement>("file");
  onClick("new", () => openText(""));
  onClick("open", () => input.click());
  input.addEventListener("change", () => {
    // Emptied, so that choosing the same file again is a change too.
    if (input.files?.length) void openFiles(input.files).then(() => (input.value = ""));
  });

  // These come before the editor, which would insert a file as text.
  addEventListener("paste", (event) => take(event, event.clipboardData), { capture: true });
  addEventListener("paste", takeText, { capture: true });
  addEventListener("drop", (event) => take(event, event.dataTransfer), { capture: true });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = takerOf(event.dataTransfer.items[0]?.type ?? "") !== undefined;
  });
  byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
}

function take(event: Event, transfer: DataTransfer | null): void {
  byId("drop").hidden = true;
  const file = transfer?.files[0];
  // Word processors put a picture of the copied text beside the text.
  if (!file || (file.type.startsWith("image/") && transfer.types.includes("text/plain"))) return;
  event.preventDefault();
  if (event.type === "drop" && takerOf(file.type)?.contains(event.target as Node)) return;
  event.stopPropagation();
  void openFiles(transfer.files);
}

/** The part of the page that takes dropped files of a type itself. Its `data-takes` lists how their types start. */
function takerOf(type: string): HTMLElement | undefined {
  const takers = Array.from(document.querySelectorAll<HTMLElement>("[data-takes]:not([hidden])"));
  return takers.find(({ dataset }) => dataset.takes!.split(" ").some((start) => type.startsWith(start)));
}

/** Several files are the stages of a comparison, from the one that was written first. */
function openFiles(list: FileList): Promise<boolean> {
  const files = Array.from(list).sort((a, b) => a.lastModified - b.lastModified);
  return openLater(files.map(({ name }) => name).join(" with "), sourcesOfFiles(files), (sources) =>
    openSnapshot(snapshotOfAll(sources, lastingSettings())),
  );
}

/** A paste is a new document if no editor or field would take it, or if it would put one module inside another. */
function takeText(event: ClipboardEvent): void {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const target = event.target as Element;
  if (event.defaultPrevented || !text.trim() || target.closest("input:not([type=radio]), textarea, dialog")) return;
  if (panes.assembly.contentDOM.contains(target)) {
    const { doc, selection } = panes.assembly.state;
    const isAppended = openDocument.peek().edited && selection.main.from === doc.length;
    const isWhole = (text.includes("MemoryModel") && text.includes("FunctionEnd")) || DUMP.test(text);
    if (isAppended || !isWhole) return;
  }
  event.preventDefault();
  event.stopPropagation();
  openText(text);
}
