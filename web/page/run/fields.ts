// What a row of the tree shows beside its name. Each kind of cell is made once, and then told each new value.

import type { DataForm, Value } from "../../package/engine.ts";
import { html } from "../dom.ts";
import { briefNumber, field, type Path, parseScalar, scalarText } from "./data.ts";
import { paintImage, toByte } from "./images.ts";

export interface Cell {
  element: HTMLElement;
  show: (value: Value) => void;
}

/** Gives a part of the row's value another value. An output has none. */
export type Edit = ((path: Path, value: unknown) => void) | undefined;

/** The same cell, for one part of a value. */
export function within(step: number | string, edit: Edit, make: (edit: Edit) => Cell): Cell {
  const { element, show } = make(edit && ((path, value) => edit([step, ...path], value)));
  const part = (value: Value) => (typeof step === "string" ? field(value, step) : (value as Value[])[step]);
  return { element, show: (value) => show(part(value) ?? null) };
}

export function textCell(words: (value: Value) => string): Cell {
  const element = html("span", { class: "words" });
  return { element, show: (value) => void (element.textContent = element.title = words(value)) };
}

export function scalarCell(form: DataForm, label: string, edit: Edit): Cell {
  if (!edit) {
    const element = html("span", { class: "scalar" });
    const show = (value: Value): void => {
      element.textContent = typeof value === "number" ? briefNumber(value) : scalarText(value);
      element.title = scalarText(value);
    };
    return { element, show };
  }
  if (form.kind === "bool") {
    const element = html("input", { type: "checkbox", "aria-label": label });
    element.addEventListener("change", () => edit([], element.checked));
    return { element, show: (value) => void (element.checked = value === true) };
  }
  return numberCell(form, label, (value) => edit([], value));
}

/** The run follows each key. What is being typed stays as it is until the field is left. */
function numberCell(form: DataForm, label: string, give: (value: Value) => void): Cell {
  const type = "name" in form ? form.name : undefined;
  const element = html("input", { class: "scalar", "aria-label": label, title: type, spellcheck: "false" });
  let [latest, isTyped] = ["", false];
  const take = (): void => {
    isTyped = true;
    const parsed = parseScalar(form, element.value);
    element.setCustomValidity("fault" in parsed ? parsed.fault : "");
    if ("value" in parsed) give(parsed.value);
  };
  element.addEventListener("input", take);
  element.addEventListener("focus", () => element.select());
  element.addEventListener("blur", () => {
    isTyped = false;
    element.value = latest;
    element.setCustomValidity("");
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") element.reportValidity();
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    const number = Number(element.value);
    const nudged = form.kind === "float" ? Number((number + direction / 10).toFixed(10)) : number + direction;
    if (Math.abs(number) > 1e15 || "fault" in parseScalar(form, String(nudged))) return;
    element.value = String(nudged);
    take();
  });
  const show = (value: Value): void => {
    latest = scalarText(value);
    if (!isTyped && element.value !== latest) element.value = latest;
  };
  return { element, show };
}

/** The first three components as a colour, which an input's can be picked as. */
export function swatchCell(label: string, edit: Edit): Cell {
  const picker = edit && html("input", { class: "swatch", type: "color", "aria-label": `${label} as a colour` });
  const element = picker ?? html("span", { class: "swatch", role: "img" });
  let components: Value[] = [];
  picker?.addEventListener("input", () => {
    const picked = [1, 3, 5].map((at) => Number((parseInt(picker.value.slice(at, at + 2), 16) / 255).toFixed(3)));
    edit?.([], [...picked, ...components.slice(3)]);
  });
  const show = (value: Value): void => {
    components = value as Value[];
    const digits = [0, 1, 2].map((at) => toByte(Number(components[at])).toString(16).padStart(2, "0"));
    const colour = `#${digits.join("")}`;
    if (picker) picker.value = colour;
    else element.style.background = element.ariaLabel = element.title = colour;
  };
  return { element, show };
}

export function choiceCell(label: string, words: string[], edit: Edit): Cell {
  const options = words.map((word) => html("option", {}, word));
  const element = html("select", { "aria-label": label, disabled: !edit && "" }, ...options);
  element.addEventListener("change", () => edit?.([], element.value));
  return { element, show: (value) => void (element.value = typeof value === "string" ? value : words[0]) };
}

/** A thumbnail. That of an input is a button, which `choose` answers. */
export function imageCell(label: string, texel: DataForm, choose: (() => void) | undefined): Cell {
  const canvas = html("canvas");
  const element = choose
    ? html("button", { type: "button", "aria-label": `Choose an image for ${label}` }, canvas)
    : html("span", { role: "img", "aria-label": label }, canvas);
  element.classList.add("thumbnail");
  if (choose) {
    element.title = "Choose an image, or drop one here";
    element.addEventListener("click", choose);
  }
  return { element, show: (value) => paintImage(canvas, value, texel) };
}
