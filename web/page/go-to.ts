// One box that goes anywhere: to a function by its name, or to whatever another tool's error cites.

import { effect } from "@preact/signals-core";
import type { Found, FunctionSummary, Named } from "../package/engine.ts";
import { ask } from "./analysis/client.ts";
import { shownSource } from "./documents/snapshot.ts";
import { openDocument } from "./documents/workspace.ts";
import { byId, type Child, html, onClick } from "./dom.ts";
import { assemblyCells, lineCell } from "./inspector/cells.ts";
import { goTo, goToFunction, goToValue, visit } from "./navigation.ts";
import { panes } from "./panes/panes.ts";
import { lineOf } from "./panes/positions.ts";
import { currentFunction, overview } from "./state.ts";
import { Rows } from "./widgets/rows.ts";
import { clip, count } from "./wording.ts";

type Destination = Found | Named | { summary: FunctionSummary; index: number };

const dialog = byId<HTMLDialogElement>("go-to");
const input = byId<HTMLInputElement>("go-to-input");
const rows = new Rows<Destination>(byId("destinations"), { render, choose }, input);

/** Resolves once the list is the one for what has been typed. */
let searching: Promise<void> | undefined;

export function setUpGoTo(): void {
  onClick("open-go-to", openGoTo);
  input.addEventListener("input", () => {
    const mine = search().then(() => {
      if (searching === mine) searching = undefined;
    });
    searching = mine;
  });
  // Enter straight after a paste waits for the list.
  dialog.addEventListener("keydown", holdEnter, { capture: true });
  effect(() => {
    const summary = overview.value?.outline.functions[currentFunction.value];
    byId("function-name").textContent = clip(summary?.id ?? "", 80);
  });
}

export function openGoTo(): void {
  input.value = "";
  dialog.showModal();
  show(functionsMatching(""), currentFunction.value);
}

function holdEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !searching) return;
  event.stopPropagation();
  void searching.then(() => input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" })));
}

async function search(): Promise<void> {
  const query = input.value.trim();
  const original = shownSource(openDocument.peek()).original?.binary;
  const found = (query && (await ask((engine) => engine.find(query, original)))) || [];
  const printed = query ? await ask((engine) => engine.printed(query)) : undefined;
  if (query !== input.value.trim()) return;
  // With the source's names, the IR prints most values by the id that has just been found.
  const isNew = printed && !(printed.id === `%${query.replace(/^%/, "")}` && found.length > 0);
  const functions = functionsMatching(query);
  const listed = functions.findIndex(({ summary }) => summary.assembly.line === found[0]?.range.line);
  if (listed >= 0 && found.length === 1 && !isNew) show(functions, listed);
  else show([...found, ...(isNew ? [printed] : []), ...functions], 0);
}

function functionsMatching(query: string): { summary: FunctionSummary; index: number }[] {
  const wanted = query.toLowerCase();
  return (overview.value?.outline.functions ?? [])
    .map((summary, index) => ({ summary, index }))
    .filter(({ summary }) => `${summary.id} ${summary.name ?? ""}`.toLowerCase().includes(wanted));
}

function show(destinations: Destination[], active: number): void {
  rows.show(destinations);
  rows.activate(active);
  input.ariaExpanded = String(destinations.length > 0);
  byId("nowhere").hidden = destinations.length > 0 || input.value === "";
}

function render(destination: Destination): Child[] {
  if ("range" in destination) {
    const [quote, line] = assemblyCells(destination.range.line);
    return [quote, html("span", { class: "line reason" }, destination.label), line];
  }
  if ("place" in destination) {
    const { line } = destination.place.ir!;
    const quote = clip(lineOf(panes.ir.state.doc, line).text.trim(), 200);
    const reason = `in the IR, for ${clip(destination.id, 80)}`;
    return [html("code", { class: "quote" }, quote), html("span", { class: "line reason" }, reason), lineCell(line)];
  }
  const { id, name, blocks, assembly } = destination.summary;
  return [
    html("code", {}, clip(id, 200)),
    html("span", { class: "text" }, name && `%${name}` !== id && clip(name, 200)),
    html("span", { class: "line" }, blocks > 0 ? count(blocks, "block") : "declared"),
    lineCell(assembly.line),
  ];
}

function choose(destination: Destination): void {
  dialog.close();
  if ("range" in destination) void goTo(destination.range);
  else if ("place" in destination) void goToValue(destination.id).then(() => visit(destination.place));
  else goToFunction(destination.index);
  if (!panes.ir.hasFocus) panes.assembly.focus();
}
