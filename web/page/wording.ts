// Small pieces of the page's own prose.

import { type Child, html } from "./dom.ts";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** A user's name for a file, with whatever could reorder or break its line escaped as the crate's messages do. */
export function fileName(name: string, length = 80): string {
  return clip(name, length).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`,
  );
}

const NAME =
  /(%\w+(?:\.\w+|\[(?:\d+|…)\])*|\$B\d+|\b(?:if|loop|switch|scope)_\d+|\b(?:Op[A-Z]\w*|exit_[a-z]+|next_iteration|break_if)\b|^(?:continue|fallthrough)\b)/;

/** A sentence with its first few ids and controls set as code. */
export function prose(sentence: string): Child[] {
  const pieces = sentence.split(NAME);
  const set = pieces.slice(0, 24).map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
  return [...set, pieces.slice(24).join("")];
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
