// A menu is a popover under its button. The browser opens and closes it; this places it and adds the arrow keys.

import { button, html } from "../dom.ts";

const EDGE = 8;

export function setUpMenu(menu: HTMLElement): void {
  const opener = document.querySelector<HTMLElement>(`[popovertarget="${menu.id}"]`)!;
  const items = (): HTMLElement[] => Array.from(menu.querySelectorAll(":is(button, input):not([hidden])"));
  menu.addEventListener("beforetoggle", () => {
    const { left, right, bottom } = opener.getBoundingClientRect();
    menu.style.setProperty("--top", `${bottom + 6}px`);
    // The style sheet keeps the menu inside the window, on whichever side it hangs from.
    menu.classList.toggle("from-right", left > innerWidth / 2);
    menu.style.setProperty("--side", `${Math.max(left > innerWidth / 2 ? innerWidth - right : left, EDGE)}px`);
  });
  menu.addEventListener("toggle", ({ newState }) => newState === "open" && items()[0]?.focus());
  menu.addEventListener("keydown", (event) => {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(event.target as HTMLElement) + direction) % all.length)?.focus();
  });
}

export function menuItem(menu: HTMLElement, title: string, detail: string, run: () => unknown): HTMLElement {
  const choose = (): void => {
    menu.hidePopover();
    run();
  };
  return button({ class: "item" }, choose, html("strong", {}, title), html("span", {}, detail));
}
