// An input or an output as a tree: its parts, what a field may hold, and the JSON that gives one part another value.

import type { DataForm, Value } from "../../package/engine.ts";
import { anObject } from "../settings.ts";

/** A member's or an element's index, or the name of a field. */
export type Path = (number | string)[];

export interface Part {
  form: DataForm;
  value: Value;
  /** What the options say of it. The rest is made up. */
  given: unknown;
}

export interface Child extends Part {
  label: string;
  step: number | string;
}

export function isScalar({ kind }: DataForm): boolean {
  return kind === "bool" || kind === "integer" || kind === "float";
}

export function field(value: unknown, name: string): Value | undefined {
  const fields = anObject(value);
  return fields && Object.hasOwn(fields, name) ? (fields[name] as Value) : undefined;
}

/** How many parts it has. */
export function sizeOf({ form, value }: Part): number {
  if (form.kind === "pointer") return Number(form.pointee !== undefined && field(value, "pointee") !== undefined);
  return Array.isArray(value) ? value.length : 0;
}

/** `index` is below its size. */
export function childOf(forms: DataForm[], { form, value, given }: Part, index: number): Child {
  if (form.kind === "pointer") {
    const [label, pointee] = ["pointee", forms[form.pointee!]];
    return { label, step: label, form: pointee, value: field(value, label)!, given: field(given, label) };
  }
  const [name, child] =
    form.kind === "struct" ? form.members[index] : [undefined, form.kind === "list" ? form.element : -1];
  return {
    label: name || `[${index}]`,
    step: index,
    form: forms[child] ?? { kind: "other" },
    value: (value as Value[])[index],
    given: Array.isArray(given) ? given[index] : name ? field(given, name) : undefined,
  };
}

/**
 * What to give for a part so that a path within it has a value. A struct's other members stay made up, but a list can
 * only be given whole.
 */
export function giving(forms: DataForm[], part: Part, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const { form, given } = part;
  if (form.kind === "handle") return { ...anObject(given), [step]: value };
  const inner = giving(forms, childOf(forms, part, Number(step) || 0), rest, value);
  if (typeof step === "string") return { [step]: inner };
  const names = form.kind === "struct" ? form.members.map(([name]) => name) : [];
  const name = names[step];
  if (name && !Array.isArray(given) && names.indexOf(name) === names.lastIndexOf(name)) {
    return { ...anObject(given), [name]: inner };
  }
  // The value has all that was given, unless the run that uses it is still to come.
  return (Array.isArray(given) ? given : (part.value as unknown[])).with(step, inner);
}

export function scalarText(value: Value): string {
  if (value === null) return "undef";
  if (typeof value === "object") return "…";
  return Object.is(value, -0) ? "-0" : String(value);
}

/** With four digits, unless that would make it look whole. */
export function briefNumber(number: number): string {
  const rounded = [4, 7].map((digits) => Number(number.toPrecision(digits))).find((near) => near % 1);
  return scalarText(number % 1 ? (rounded ?? number) : number);
}

/** The value that a text stands for, or why it stands for none. */
export function parseScalar(form: DataForm, typed: string): { value: Value } | { fault: string } {
  const text = typed.trim();
  if (form.kind === "integer") {
    const width = BigInt(form.name.slice(1));
    const [least, end] = form.name.startsWith("i") ? [-(1n << (width - 1n)), 1n << (width - 1n)] : [0n, 1n << width];
    const whole = /^(-?\d+|0x[\da-f]+)$/i.test(text) ? BigInt(text) : end;
    if (whole < least || whole >= end) return { fault: `Type a whole number from ${least} to ${end - 1n}.` };
    return { value: Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole) };
  }
  const number = text === "" ? NaN : Number(text.replace(/^([+-]?)inf$/i, "$1Infinity"));
  if (Number.isNaN(number) && !/^nan$/i.test(text)) return { fault: "Type a number, Infinity or NaN." };
  // JSON has no such numbers, and writes -0 as 0.
  return { value: Number.isFinite(number) && !Object.is(number, -0) ? number : scalarText(number) };
}
