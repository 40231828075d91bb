// Inputs or outputs as a tree of rows. A row outlives the run that made it, so that a field keeps its focus.

import type { DataForm, Datum, Value } from "../../package/engine.ts";
import { button, fill, html, icon } from "../dom.ts";
import { clip, count, fileName } from "../wording.ts";
import { childOf, field, isScalar, type Part, type Path, scalarText, sizeOf } from "./data.ts";
import { type Cell, choiceCell, type Edit, imageCell, scalarCell, swatchCell, textCell, within } from "./fields.ts";
import { sizeOfImage } from "./images.ts";

/** How many parts of a list are shown at first, and how many more each time. */
const FIRST_PARTS = 16;
const MORE_PARTS = 128;
/** How many scalars of a list share a row. */
const IN_A_ROW = 4;
/** Values start unfolded until the tree has this many rows. */
const UNFOLDED_ROWS = 40;
/** SPIR-V has no type for a colour, so an input's name has to tell. */
const COLOUR = /colou?r|tint|albedo|diffuse|specular|ambient|emissi|rgb/i;

/** A part of an input, by the input's key. */
export interface Address {
  key: string;
  path: Path;
}

export interface Editor {
  given: (datum: Datum) => unknown;
  give: (address: Address, value: unknown) => void;
  /** Lets an input be made up again. */
  forget: (key: string) => void;
  chooseImage: (address: Address) => void;
}

interface Node extends Part, Address {
  label: string;
  /** Such as `u.lights[2].tint`. */
  name: string;
  isColour: boolean;
  /** For one row of a long list of scalars, the index of its first. */
  first?: number;
}

interface Row {
  element: HTMLElement;
  show: (node: Node) => void;
}

export class Tree {
  readonly element = html("div", { class: "tree" });
  private forms: DataForm[] = [];
  private data: Datum[] = [];
  private rows = new Map<string, Row>();
  /** For each part that the user has folded or unfolded, how many of its own parts are shown. */
  private readonly unfolded = new Map<string, number>();

  /** Without an editor it is only to be read. */
  constructor(private readonly editor?: Editor) {}

  show(forms: DataForm[], data: Datum[]): void {
    [this.forms, this.data] = [forms, data];
    const earlier = this.rows;
    this.rows = new Map();
    const add = (id: string, node: Node, make: () => Row): HTMLElement => {
      const row = earlier.get(id) ?? make();
      this.rows.set(id, row);
      row.show(node);
      return row.element;
    };
    const visit = (node: Node): void => {
      const [id, size] = [idOf(node), this.foldingSize(node)];
      const isUnfoldedAtFirst =
        node.path.every((step) => step === "pointee") ||
        (node.path.length === 1 && size > 0 && this.isOnlyMember(node));
      const wanted = this.unfolded.get(id) ?? (isUnfoldedAtFirst && this.rows.size < UNFOLDED_ROWS ? FIRST_PARTS : 0);
      const shown = Math.min(size, wanted);
      const row = add(`${id} ${node.name} ${this.signature(node)}`, node, () => this.row(node));
      const [heading, isUnfolded] = [row.firstElementChild!, String(shown > 0)];
      if (size > 0 && heading.ariaExpanded !== isUnfolded) heading.ariaExpanded = isUnfolded;
      const stride = this.component(node) ? IN_A_ROW : 1;
      for (let index = 0; index < shown; index += stride) {
        visit(stride > 1 ? slice(node, index) : this.child(node, index));
      }
      if (shown > 0 && shown < size) add(`${id} from ${shown} of ${size}`, node, () => this.moreRow(node, shown, size));
    };
    for (const datum of data) visit(this.root(datum));
    this.place(earlier);
  }

  /** The textures that are in view, with their rows. */
  get textures(): { element: HTMLElement; address: Address }[] {
    const rows = Array.from(this.element.querySelectorAll<HTMLElement>("[data-texture]"));
    return rows.map((element) => ({ element, address: JSON.parse(element.dataset.texture!) as Address }));
  }

  /** Moves no row that stays, since a moved element loses the focus. */
  private place(earlier: Map<string, Row>): void {
    for (const [id, { element }] of earlier) if (!this.rows.has(id)) element.remove();
    let next = this.element.firstElementChild;
    for (const { element } of this.rows.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
  }

  private root(datum: Datum): Node {
    const { key, name, form, value, isColour } = datum;
    const label = fileName(name ?? key);
    const part = { form: this.forms[form], value, given: this.editor?.given(datum) };
    return { ...part, key, path: [], label, name: label, isColour: isColour || COLOUR.test(label) };
  }

  private child(node: Node, index: number): Node {
    const { step, ...child } = childOf(this.forms, node, index);
    const label = fileName(child.label);
    const isElement = node.form.kind === "list";
    const name = `${node.name}${label.startsWith("[") ? "" : "."}${label}`;
    const isColour = isElement ? node.isColour : COLOUR.test(label);
    return { ...child, key: node.key, path: [...node.path, step], label, name, isColour };
  }

  /** Whether it is all that its buffer holds. */
  private isOnlyMember({ key }: Node): boolean {
    const form = this.forms[this.data.find((datum) => datum.key === key)!.form];
    return form.kind === "struct" && form.members.length === 1;
  }

  /** The form of its elements, if they are scalars. */
  private component({ form, value }: Node): DataForm | undefined {
    const element = form.kind === "list" && Array.isArray(value) ? this.forms[form.element] : undefined;
    return element && isScalar(element) ? element : undefined;
  }

  private foldingSize(node: Node): number {
    return this.component(node) && sizeOf(node) <= IN_A_ROW ? 0 : sizeOf(node);
  }

  /** All that decides which cells a row has. */
  private signature(node: Node): string {
    const { form, value } = node;
    const own = isScalar(form)
      ? form
      : form.kind === "handle"
        ? [form.settings, this.forms[form.texel ?? -1]]
        : form.kind;
    return JSON.stringify([own, this.component(node), sizeOf(node), node.isColour, typeof value === "object"]);
  }

  private row(node: Node): Row {
    const { key, path, label, name } = node;
    const depth = path.length + Number(node.first !== undefined);
    const cells = this.cells(node);
    const toggle = (): void => this.unfold(node, heading.ariaExpanded === "true" ? 0 : FIRST_PARTS);
    const text = html("span", { title: depth === 0 ? key : name }, label);
    const heading =
      this.foldingSize(node) > 0
        ? button({ class: "label fold-row", "aria-label": name }, toggle, icon("down"), text)
        : html("span", { class: "label" }, text);
    const { editor } = this;
    const forget =
      editor && depth === 0
        ? button(
            { class: "square forget", title: "Make it up again", "aria-label": `Make up ${name} again` },
            () => editor.forget(key),
            icon("undo"),
          )
        : undefined;
    const isTexture = editor && node.form.kind === "handle" && node.form.texel !== undefined;
    const element = html("div", { class: "datum", "data-texture": isTexture && JSON.stringify({ key, path }) });
    element.style.setProperty("--depth", String(Math.min(depth, 6)));
    fill(element, heading, html("span", { class: "cells" }, ...cells.map((cell) => cell.element)), forget);
    let shown: Value | undefined;
    const show = ({ value, given }: Node): void => {
      element.classList.toggle("given", given !== undefined);
      if (!Object.is(value, shown)) for (const cell of cells) cell.show(value);
      shown = value;
    };
    return { element, show };
  }

  private cells(node: Node): Cell[] {
    const { editor, forms } = this;
    const { key, form, name } = node;
    const edit: Edit = editor && ((path, value) => editor.give({ key, path: [...node.path, ...path] }, value));
    const component = this.component(node);
    if (component && sizeOf(node) <= IN_A_ROW) {
      const first = node.first ?? 0;
      const inList: Edit = edit && (([at], value) => edit([first + Number(at)], value));
      const cells = (node.value as Value[]).map((_, at) =>
        within(at, inList, (edit) => scalarCell(component, `${name}[${first + at}]`, edit)),
      );
      return node.isColour && component.kind === "float" && cells.length > 2
        ? [...cells, swatchCell(name, edit)]
        : cells;
    }
    if (isScalar(form) && field(node.value, "base64") === undefined) return [scalarCell(form, name, edit)];
    if (form.kind !== "handle") return [textCell((value) => outline(form, value))];
    const choose = editor && (() => editor.chooseImage({ key, path: node.path }));
    const image =
      form.texel === undefined
        ? []
        : [
            imageCell(name, forms[form.texel], choose),
            textCell((value) =>
              sizeOfImage(value)
                .filter((side, axis) => axis < 2 || side > 1)
                .join("×"),
            ),
          ];
    // The others are for a depth comparison and for kernels, and can be given in JSON.
    const settings = form.settings.slice(0, 2);
    const choices = settings.map(([setting, words]) =>
      within(setting, edit, (edit) => choiceCell(`${name}.${setting}`, words, edit)),
    );
    return [...image, ...choices];
  }

  private moreRow(node: Node, shown: number, size: number): Row {
    const more = (): void => {
      const previous = element.previousElementSibling;
      this.unfold(node, shown + MORE_PARTS);
      previous?.nextElementSibling?.querySelector<HTMLElement>("button, input")?.focus();
    };
    const element = html(
      "div",
      { class: "datum" },
      button({ class: "label link" }, more, `${(size - shown).toLocaleString("en")} more`),
    );
    element.style.setProperty("--depth", String(Math.min(node.path.length + 1, 6)));
    return { element, show: () => {} };
  }

  private unfold(node: Node, parts: number): void {
    this.unfolded.set(idOf(node), parts);
    this.show(this.forms, this.data);
  }
}

function slice(list: Node, first: number): Node {
  const value = (list.value as Value[]).slice(first, first + IN_A_ROW);
  return { ...list, value, first, label: `[${first}]`, isColour: false };
}

function idOf({ key, path, first }: Node): string {
  return [key, ...path, first].join("/");
}

/** What a value that has no fields in its own row says there. */
function outline(form: DataForm, value: Value): string {
  const bytes = field(value, "base64");
  if (typeof bytes === "string")
    return `${count(Math.floor((bytes.replace(/=+$/, "").length * 3) / 4), "byte")}, as given`;
  if (!Array.isArray(value)) return typeof value === "object" && value ? "" : clip(scalarText(value), 40);
  return form.kind === "list" ? count(value.length, "element") : "";
}
