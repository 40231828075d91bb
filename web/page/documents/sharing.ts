// Makes a link to the open document, puts it in the address bar and copies it.

import { byId, onClick } from "../dom.ts";
import { panes } from "../panes/panes.ts";
import { snapshotOf } from "./autosave.ts";
import { downloadAssembly } from "./downloads.ts";
import { encodeLink } from "./link.ts";

export function setUpSharing(): void {
  byId("share-menu").addEventListener("beforetoggle", ({ newState }) => newState === "open" && void share());
  onClick("share-download", downloadAssembly);
}

async function share(): Promise<void> {
  const [status, address] = [byId("share-status"), byId<HTMLInputElement>("share-address")];
  status.textContent = "Making a link…";
  byId("share-link").hidden = byId("share-download").hidden = true;

  const fragment = await encodeLink(snapshotOf(panes.assembly.state));
  if (fragment === undefined) {
    status.textContent = "This module is too large for a link. Send it as a file instead.";
    byId("share-download").hidden = false;
    return byId("share-download").focus();
  }
  history.replaceState(null, "", `#${fragment}`);
  byId("share-link").hidden = false;
  address.value = location.href;
  address.focus();
  address.select();
  address.scrollLeft = 0;
  try {
    await navigator.clipboard.writeText(address.value);
    status.textContent = "Link copied.";
  } catch {
    status.textContent = "Copy this link.";
  }
}
