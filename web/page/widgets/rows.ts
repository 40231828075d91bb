// A list of one-line rows of any length, of which only those in view are in the page.

import { type Child, fill, html } from "../dom.ts";

/** As `--row` in the style sheet. */
const ROW_HEIGHT = 24;
const SPARE_ROWS = 4;

interface Behaviour<Item> {
  render: (item: Item, index: number) => Child[];
  /** On Enter, and on a click on a row's `.choose`. Without `move`, on any click. */
  choose: (item: Item) => void;
  /** When a key or a click moves to a row. */
  move?: (item: Item, index: number) => void;
}

export class Rows<Item> {
  private items: Item[] = [];
  private active = -1;
  private drawn = "";

  /** @param owner What has the focus while keys move through the list. */
  constructor(
    private readonly list: HTMLElement,
    private readonly behaviour: Behaviour<Item>,
    private readonly owner = list,
  ) {
    list.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(list);
    list.addEventListener("click", ({ target }) => {
      const row = (target as Element).closest<HTMLElement>(".row");
      if (!row) return;
      const index = Number(row.ariaPosInSet) - 1;
      if (behaviour.move && !(target as Element).closest(".choose")) this.move(index);
      else this.choose(index);
    });
    owner.addEventListener("keydown", (event) => {
      if (!event.altKey && this.press(event.key)) event.preventDefault();
    });
  }

  /** Shows a list from its top. */
  show(items: Item[], active = -1): void {
    this.items = items;
    this.active = active;
    this.drawn = "";
    this.list.hidden = items.length === 0;
    this.list.style.setProperty("--rows", String(items.length));
    this.list.scrollTop = 0;
    this.draw();
  }

  /** Renders the rows again. */
  refresh(): void {
    this.drawn = "";
    this.draw();
  }

  /** Marks a row and scrolls to it. -1 marks none. */
  activate(index: number): void {
    this.active = index;
    const top = index * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.list;
    if (index >= 0) this.list.scrollTop = Math.min(top, Math.max(scrollTop, top + 1.5 * ROW_HEIGHT - clientHeight));
    this.draw();
  }

  private choose(index: number): void {
    this.activate(index);
    this.behaviour.choose(this.items[index]);
  }

  private move(index: number): void {
    this.activate(index);
    this.behaviour.move?.(this.items[index], index);
  }

  private press(key: string): boolean {
    if (this.items.length === 0) return false;
    if (key === "Enter") {
      this.choose(Math.max(this.active, 0));
      return true;
    }
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const ends: Record<string, number> = this.owner === this.list ? { Home: -Infinity, End: Infinity } : {};
    const distance = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, ...ends }[key];
    if (distance === undefined) return false;
    this.move(Math.min(Math.max(this.active + distance, 0), this.items.length - 1));
    return true;
  }

  private draw(): void {
    const first = Math.max(Math.floor(this.list.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    if (this.drawn !== `${first} ${end}`) {
      this.drawn = `${first} ${end}`;
      fill(this.list, ...this.items.slice(first, end).map((item, index) => this.row(item, first + index)));
    }
    this.owner.removeAttribute("aria-activedescendant");
    for (const [index, row] of Array.from(this.list.children).entries()) {
      row.ariaSelected = String(first + index === this.active);
      if (first + index === this.active) this.owner.setAttribute("aria-activedescendant", row.id);
    }
  }

  private row(item: Item, index: number): HTMLElement {
    const place = { "aria-posinset": index + 1, "aria-setsize": this.items.length };
    const attributes = { class: "row", role: "option", id: `${this.list.id}-${index}`, ...place };
    const row = html("div", attributes, ...this.behaviour.render(item, index));
    row.style.top = `${index * ROW_HEIGHT}px`;
    return row;
  }
}
