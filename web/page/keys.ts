// The keys that work all over the page. index.html lists them for the user.

import type { EditorView } from "@codemirror/view";
import { COMPARISON_KEYS, STAGE_KEYS } from "./compare/comparison.ts";
import { followed } from "./compare/followed.ts";
import { hasSeveral, isComparing } from "./compare/stages.ts";
import { byId, onClick } from "./dom.ts";
import { openGoTo } from "./go-to.ts";
import { findReferences } from "./inspector/references.ts";
import { clearSelection } from "./inspector/route.ts";
import { goToDefinition, goToNextProblem, stepBy, switchPane } from "./navigation.ts";
import { panes } from "./panes/panes.ts";
import { run } from "./run/shown.ts";
import { runToCursor, toggleRun } from "./run/side.ts";
import { followsVariables, followVariables, graphIsOpen } from "./state.ts";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

const PAGE_KEYS: Record<string, () => unknown> = {
  "Mod+O": () => byId("file").click(),
  F1: showKeys,
};

const MODULE_KEYS: Record<string, () => unknown> = {
  "Alt+ArrowDown": () => stepBy(1),
  "Alt+ArrowUp": () => stepBy(-1),
  "Alt+P": switchPane,
  "Alt+G": () => (graphIsOpen.value = !graphIsOpen.value),
  "Alt+V": () => followVariables(!followsVariables.value),
  "Alt+R": toggleRun,
  "Alt+S": () => run.move("instruction", false),
  "Alt+Shift+S": () => run.move("instruction", true),
  "Alt+O": () => run.move("call", false),
  "Alt+Shift+O": () => run.move("call", true),
  "Alt+L": () => run.move("iteration", false),
  "Alt+Shift+L": () => run.move("iteration", true),
  "Alt+C": () => runToCursor(false),
  "Alt+Shift+C": () => runToCursor(true),
  "Mod+K": openGoTo,
  F12: goToDefinition,
  "Shift+F12": findReferences,
  F8: goToNextProblem,
};

export function setUpKeys(): void {
  // These come before the editors' own keys.
  addEventListener("keydown", runKey, { capture: true });
  // Escape comes after them, so that it first closes whatever is open.
  addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || document.querySelector("dialog[open], :popover-open");
    if (event.key !== "Escape" || isTaken) return;
    if (isComparing.value) followed.value = undefined;
    else clearSelection();
  });
  for (const view of Object.values(panes)) {
    view.contentDOM.addEventListener("mousedown", (event) => followLink(event, view), { capture: true });
  }
  onClick("show-keys", showKeys);
  if (IS_APPLE) {
    for (const key of document.querySelectorAll<HTMLElement>("[data-apple]")) key.textContent = key.dataset.apple!;
  }
}

function hasModifier(event: KeyboardEvent | MouseEvent): boolean {
  return IS_APPLE ? event.metaKey : event.ctrlKey;
}

/** The editor does not see this click, since with Shift it would extend the selection. */
function followLink(event: MouseEvent, view: EditorView): void {
  if (event.button !== 0 || !hasModifier(event)) return;
  event.preventDefault();
  view.dispatch({ selection: { anchor: view.posAtCoords(event, false) } });
  view.focus();
  void (event.shiftKey ? findReferences() : goToDefinition());
}

function runKey(event: KeyboardEvent): void {
  // With Option held, a Mac reports the character that the key would type.
  const key = event.altKey ? event.code.replace("Key", "") : event.key.replace(/^.$/, (key) => key.toUpperCase());
  const parts = [hasModifier(event) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift", key];
  const keys = {
    ...PAGE_KEYS,
    ...(hasSeveral.value && STAGE_KEYS),
    ...(isComparing.value ? COMPARISON_KEYS : MODULE_KEYS),
  };
  const action = keys[parts.filter(Boolean).join("+")];
  if (!action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function showKeys(): void {
  byId<HTMLDialogElement>("keys").showModal();
}
