// Short messages over the page. A message replaces the last one on its topic.

import { button, byId, html, icon } from "../dom.ts";

const LIFE_MS = 10_000;

interface Action {
  label: string;
  run: () => unknown;
}

const shown = new Map<string, HTMLElement>();

/** Stays until it is dismissed. */
export function warn(topic: string, message: string, action?: Action): void {
  show(topic, message, action).classList.add("warning");
}

/** Goes by itself, unless the user is at it. */
export function tell(topic: string, message: string, action?: Action): void {
  const notice = show(topic, message, action);
  setTimeout(() => notice.matches(":hover, :focus-within") || notice.remove(), LIFE_MS);
}

export function dismiss(topic: string): void {
  shown.get(topic)?.remove();
}

function show(topic: string, message: string, action: Action | undefined): HTMLElement {
  const close = (): void => dismiss(topic);
  const act = (): void => {
    close();
    action?.run();
  };
  const notice = html(
    "div",
    { class: "notice" },
    html("p", {}, message),
    action && button({ class: "action" }, act, action.label),
    button({ class: "square", "aria-label": "Dismiss" }, close, icon("close")),
  );
  close();
  shown.set(topic, notice);
  return byId("notices").appendChild(notice);
}
