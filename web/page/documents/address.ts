// The fragment of the page's address. It stays only while it names what the page shows, since a reload opens it.

import { effect } from "@preact/signals-core";
import { currentSettings } from "../settings.ts";
import { dismiss } from "../widgets/notices.ts";
import { isLink } from "./link.ts";
import type { Opened } from "./opened.ts";
import { openDocument } from "./workspace.ts";

/** What the page showed when the address was set. */
let named: { document: Opened; settings: string } | undefined;

export function setUpAddress(): void {
  effect(() => {
    const [document, settings] = [openDocument.value, JSON.stringify(currentSettings())];
    if (!named) return;
    // A link holds the settings too. The address of a served file does not, and a reload keeps them.
    if (document !== named.document || (settings !== named.settings && isLink(location.hash.slice(1)))) setAddress("");
  });
}

/** Says that a fragment stands for the page as it is now. */
export function setAddress(fragment: string): void {
  if (fragment !== location.hash.slice(1)) dismiss("link");
  history.replaceState(null, "", location.href.split("#")[0] + (fragment && `#${fragment}`));
  named = fragment ? { document: openDocument.peek(), settings: JSON.stringify(currentSettings()) } : undefined;
}
