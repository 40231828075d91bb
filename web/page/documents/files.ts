// Takes a file from the file input, a drop or the clipboard.

import { INPUT_LIMIT } from "../../package/input.ts";
import { byId, onClick } from "../dom.ts";
import { warn } from "../widgets/notices.ts";
import { clip, reason } from "../wording.ts";
import { openBytes } from "./workspace.ts";

export function setUpFiles(): void {
  const input = byId<HTMLInputElement>("file");
  onClick("open", () => input.click());
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    // Emptied, so that choosing the same file again is a change too.
    if (file) void openFile(file.name, file).then(() => (input.value = ""));
  });

  // These come before the editor, which would insert a file as text.
  addEventListener("paste", (event) => take(event, event.clipboardData), { capture: true });
  addEventListener("drop", (event) => take(event, event.dataTransfer), { capture: true });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
}

function take(event: Event, transfer: DataTransfer | null): void {
  byId("drop").hidden = true;
  const file = transfer?.files[0];
  // Word processors put a picture of the copied text beside the text.
  if (!file || (file.type.startsWith("image/") && transfer.types.includes("text/plain"))) return;
  event.preventDefault();
  event.stopPropagation();
  void openFile(file.name, file);
}

export async function openFile(name: string, file: Blob): Promise<void> {
  try {
    // One byte past the limit is enough for the analysis to refuse it.
    openBytes(name, new Uint8Array(await file.slice(0, INPUT_LIMIT + 1).arrayBuffer()));
  } catch (error) {
    warn("open", `${clip(name, 80)} was not opened: ${reason(error)}`);
  }
}
