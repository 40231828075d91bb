// Ties the panes together: the cursor and the pointer in one mark their twin in the other, and bring it into view.

import type { Extension } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import type { Pane } from "../../package/engine.ts";
import { irLineNear, selectAt } from "../selection.ts";
import { currentLines, hoveredLines, NO_LINES, remarks, stale, twinsOf } from "../state.ts";
import { positionOf } from "./positions.ts";
import { heightInPane, revealLine } from "./scrolling.ts";

/** A pointer that only passes over a pane scrolls nothing. */
const DWELL_MS = 450;
/** Nor does a pointer scroll a pane that the user has just scrolled. */
const HANDS_OFF_MS = 2500;

const lastScrolled: Record<Pane, number> = { assembly: -Infinity, ir: -Infinity };
let dwell: ReturnType<typeof setTimeout> | undefined;

export function linking(pane: Pane, other: Pane, otherView: () => EditorView): Extension {
  let pointer = "";

  function followCursor({ view, state, transactions }: ViewUpdate): void {
    const { from, to, head } = state.selection.main;
    if (!transactions.some((transaction) => transaction.isUserEvent("select"))) return;
    if (state.doc.lineAt(from).to < to || (pane === "ir" && stale.value)) return;
    clearTimeout(dwell);
    const position = positionOf(state.doc, from === to ? head : from);
    currentLines.value = twinsOf(pane, position.line);
    revealLine(otherView(), currentLines.value[other], heightInPane(view, head));
    void selectAt({ pane, ...position }).then(() => {
      const { assembly, ir } = currentLines.value;
      // A compact line shows several instructions, and only the analysis knows which the cursor is at.
      const { line = assembly } = remarks.value;
      if (pane === "ir" && view.state.selection === state.selection && line !== assembly) {
        currentLines.value = { assembly: line, ir };
        revealLine(otherView(), line, heightInPane(view, head));
      }
      if (pane === "assembly" && !ir) revealLine(otherView(), irLineNear(assembly));
    });
  }

  function followPointer(event: MouseEvent, view: EditorView): void {
    // A browser also reports a move when the text scrolls under a pointer at rest.
    const previous = pointer;
    pointer = `${event.clientX} ${event.clientY}`;
    if (pointer === previous || event.buttons) return;
    clearTimeout(dwell);
    const height = event.clientY - view.documentTop;
    const block = view.lineBlockAtHeight(height);
    if (height > block.bottom) return leave();
    const twins = twinsOf(pane, view.state.doc.lineAt(block.from).number);
    if (twins[pane] !== hoveredLines.value[pane]) hoveredLines.value = twins;
    dwell = setTimeout(() => {
      if (performance.now() - lastScrolled[other] < HANDS_OFF_MS) return;
      revealLine(otherView(), twins[other], heightInPane(view, block.from));
    }, DWELL_MS);
  }

  function leave(): void {
    clearTimeout(dwell);
    hoveredLines.value = NO_LINES;
  }

  return [
    EditorView.updateListener.of((update) => (update.docChanged ? leave() : followCursor(update))),
    EditorView.domEventObservers({
      mousemove: followPointer,
      mouseleave: leave,
      keydown: leave,
      wheel: leave,
      scroll(_event, view) {
        if (view.dom.matches(":hover")) lastScrolled[pane] = performance.now();
      },
    }),
  ];
}
