// Makes a link to the open document, puts it in the address bar and copies it.

import { byId, onClick } from "../dom.ts";
import { comparing } from "../state.ts";
import { setAddress } from "./address.ts";
import { downloadAssembly, downloadSource } from "./downloads.ts";
import { storedOf } from "./format.ts";
import { encodeLink } from "./link.ts";
import { currentSnapshot } from "./workspace.ts";

export function setUpSharing(): void {
  byId("share-menu").addEventListener("beforetoggle", ({ newState }) => newState === "open" && void share());
  onClick("share-download", () =>
    comparing.value ? currentSnapshot().sources.forEach(downloadSource) : downloadAssembly(),
  );
}

async function share(): Promise<void> {
  const [status, address] = [byId("share-status"), byId<HTMLInputElement>("share-address")];
  status.textContent = "Making a link…";
  byId("share-link").hidden = byId("share-download").hidden = true;

  const fragment = await encodeLink(storedOf(currentSnapshot()));
  if (fragment === undefined) {
    status.textContent = `This ${comparing.value ? "comparison" : "module"} is too large for a link. Send it as a file instead.`;
    byId("share-download").hidden = false;
    return byId("share-download").focus();
  }
  setAddress(fragment);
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
