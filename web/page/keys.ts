// The keys that work all over the page. index.html lists them for the user.

import { byId, onClick } from "./dom.ts";
import { openGoTo } from "./go-to.ts";
import { findReferences } from "./inspector/references.ts";
import { goToDefinition, stepBy, switchPane, visit } from "./navigation.ts";
import { panes } from "./panes/panes.ts";
import { deselect } from "./selection.ts";
import { currentLines, diagnostics, followsVariables, followVariables, graphIsOpen, tab } from "./state.ts";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

const KEYS: Record<string, () => unknown> = {
  "Alt+ArrowDown": () => stepBy(1),
  "Alt+ArrowUp": () => stepBy(-1),
  "Alt+P": switchPane,
  "Alt+G": () => (graphIsOpen.value = !graphIsOpen.value),
  "Alt+V": () => followVariables(!followsVariables.value),
  "Mod+K": openGoTo,
  "Mod+O": () => byId("file").click(),
  F12: goToDefinition,
  "Shift+F12": findReferences,
  F8: goToNextProblem,
  F1: showKeys,
};

export function setUpKeys(): void {
  // These come before the editors' own keys.
  addEventListener("keydown", runKey, { capture: true });
  // Escape comes after them, so that it first closes whatever is open.
  addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || document.querySelector("dialog[open], :popover-open");
    if (event.key === "Escape" && !isTaken) deselect();
  });
  panes.assembly.contentDOM.addEventListener("click", (event) => {
    if (hasModifier(event)) void (event.shiftKey ? findReferences() : goToDefinition());
  });
  onClick("show-keys", showKeys);
  if (IS_APPLE) {
    for (const key of document.querySelectorAll<HTMLElement>("[data-apple]")) key.textContent = key.dataset.apple!;
  }
}

function hasModifier(event: KeyboardEvent | MouseEvent): boolean {
  return IS_APPLE ? event.metaKey : event.ctrlKey;
}

function runKey(event: KeyboardEvent): void {
  // With Option held, a Mac reports the character that the key would type.
  const key = event.altKey ? event.code.replace("Key", "") : event.key.replace(/^.$/, (key) => key.toUpperCase());
  const parts = [hasModifier(event) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift", key];
  const action = KEYS[parts.filter(Boolean).join("+")];
  if (!action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function goToNextProblem(): void {
  const inOrder = diagnostics.value.toSorted((a, b) => a.line - b.line);
  const next = inOrder.find(({ line }) => line > currentLines.value.assembly) ?? inOrder.at(0);
  if (!next) return;
  tab.value = "problems";
  visit({ assembly: next });
}

function showKeys(): void {
  byId<HTMLDialogElement>("keys").showModal();
}
