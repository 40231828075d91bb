// Prints diagnostics as compilers do: the place and the message, then the source line with a caret under the range.

import type { Range, Reading, Severity } from "../package/engine.ts";
import { type Colour, type Paint, escaped } from "./terminal.ts";

const COLOUR: Record<Severity, Colour> = { error: "red", warning: "yellow", note: "cyan" };

/** The most of a line that is shown, and how much of that stands before the caret if the line must be cut. */
const WINDOW = 160;
const LEAD = 60;

export type Told = Pick<Reading, "assembly" | "diagnostics">;

export function formatDiagnostics(file: string, { assembly, diagnostics }: Told, paint: Paint): string {
  if (diagnostics.length === 0) return "";
  const lines = assembly.split(/\r\n?|\n/);
  const entry = (range: Range, severity: Severity, message: string) =>
    `${paint("bold", `${file}:${range.line}:${range.column}:`)} ${paint(COLOUR[severity], `${severity}:`)} ${message}\n` +
    excerpt(lines[range.line - 1] ?? "", range, COLOUR[severity], paint);
  return diagnostics
    .flatMap((diagnostic) => [
      entry(diagnostic, diagnostic.severity, `${diagnostic.message} ${paint("dim", `[${diagnostic.code}]`)}`),
      ...diagnostic.related.map((related) => entry(related, "note", related.message)),
    ])
    .join("");
}

function excerpt(line: string, range: Range, colour: Colour, paint: Paint): string {
  // What has no place of its own is given the empty range at the start.
  if (line === "" || (range.endLine === 1 && range.endColumn === 1)) return "";
  const start = range.column - 1;
  const end = range.endLine === range.line ? range.endColumn - 1 : line.length;
  const from = line.length > WINDOW ? Math.max(0, start - LEAD) : 0;
  const to = from + WINDOW;
  const shown = (from: number, to: number) => escaped(line.slice(from, to).replaceAll("\t", "    "));
  const before = (from > 0 ? "..." : "") + shown(from, start);
  const marked = shown(start, Math.min(end, to));
  const after = shown(end, to) + (to < line.length ? "..." : "");

  const number = String(range.line).padStart(5);
  const caret = " ".repeat(widthOf(before)) + paint(colour, "^".padEnd(widthOf(marked), "~"));
  return `${paint("dim", `${number} |`)} ${before}${marked}${after}\n${paint("dim", `${" ".repeat(number.length)} |`)} ${caret}\n`;
}

function widthOf(text: string): number {
  return [...text].length;
}
