// The two panes of a comparison, which scroll as one, and their captions.

import { EditorView } from "@codemirror/view";
import { effect } from "@preact/signals-core";
import { button, byId, html } from "../dom.ts";
import { lineOf, offsetOf } from "../panes/positions.ts";
import { heightInPane, isInView, revealOffset } from "../panes/scrolling.ts";
import { currentFinding, findings } from "./findings.ts";
import { routeOn, routes } from "./followed.ts";
import { type Layout, type Side, SIDES } from "./layout.ts";
import { leaveFor } from "./moves.ts";
import { comparedAs, foldsUnchanged, layout } from "./shown.ts";
import { routeMarks, SIDE_NAMES, stateOf } from "./side.ts";
import { isComparing, stages } from "./stages.ts";

export class Panes {
  private readonly views = SIDES.map((side) => new EditorView({ parent: byId(`compared-editor-${side}`) }));
  private revealing = 0;

  constructor() {
    for (const side of SIDES) {
      setUpCaption(side);
      this.scrollWith(side);
    }
    setUpChoices();
    layout.subscribe((laid) => this.show(laid));
    findings.subscribe((all) => {
      layout.value?.unfoldAround(all.flatMap(({ isFault, rows }) => (isFault ? rows : [])));
      this.reveal((currentFinding.value ?? all.find(({ rows }) => rows.some(Boolean)))?.rows ?? []);
    });
    currentFinding.subscribe((finding) => finding && this.reveal(finding.rows));
    routes.subscribe((found) => found && found.layout === layout.value && this.showRoutes(found.layout));
  }

  private show(laid: Layout | undefined): void {
    cancelAnimationFrame(this.revealing);
    byId("comparison").dataset.pane = laid?.pane;
    byId("compared-0").hidden = byId("compared-divider").hidden = laid !== undefined && laid.stages[1] === 1;
    for (const side of SIDES) {
      if (laid) this.views[side].setState(stateOf(laid, side));
      this.views[side].dom.hidden = !laid;
      this.views[side].dispatch({ effects: EditorView.scrollIntoView(0, { y: "start", yMargin: 100 }) });
    }
  }

  /** A route opens the folds that it is in. The line that was clicked stays under the pointer. */
  private showRoutes(laid: Layout): void {
    const clicked = this.views.find((view) => view.hasFocus && view.state.selection.main.head > 0);
    const head = clicked?.state.selection.main.head ?? 0;
    const height = clicked && isInView(clicked, head) ? heightInPane(clicked, head) : undefined;
    laid.unfoldAround(SIDES.flatMap((side) => routeMarks(laid, side).map(({ range }) => range.line)));
    if (height !== undefined) {
      // The folds reach the editors when this batch of signals ends.
      const effects = EditorView.scrollIntoView(head, { y: "start", yMargin: height });
      queueMicrotask(() => clicked?.dispatch({ effects }));
    } else if (!currentFinding.value) {
      this.reveal(SIDES.map((side) => laid.placed(side, routeOn(side)?.steps[0]?.place[laid.pane])?.line ?? 0));
    }
  }

  /** Takes both panes to the later side's row, or else to the earlier one's. */
  private reveal([before, after]: number[]): void {
    const [row, side] = after ? [after, 1 as const] : [before, 0 as const];
    if (!row) return;
    const [view, column] = [this.views[side], layout.peek()?.firstWordEnd(side, row)];
    // Until the editors have measured a new text or new folds, they cannot tell what is in view.
    cancelAnimationFrame(this.revealing);
    this.revealing = requestAnimationFrame(() =>
      revealOffset(view, offsetOf(view.state.doc, row, column ?? lineOf(view.state.doc, row).text.search(/\S|$/) + 1)),
    );
  }

  private scrollWith(side: Side): void {
    const [own, other] = [this.views[side].scrollDOM, this.views[1 - side].scrollDOM];
    own.addEventListener("scroll", () => {
      const isEcho = echoes.get(own) === `${own.scrollLeft} ${own.scrollTop}`;
      echoes.delete(own);
      if (isEcho) return;
      other.scrollTo(own.scrollLeft, own.scrollTop);
      echoes.set(other, `${other.scrollLeft} ${other.scrollTop}`);
    });
  }
}

/** Where a pane was last put to follow the other. It must not lead that one back. */
const echoes = new WeakMap<Element, string>();

function setUpCaption(side: Side): void {
  const [heading, name] = [html("h2"), html("span", { class: "name" })];
  const title = "Leave the comparison for this stage, as an ordinary document";
  const open = button({ class: "link", title }, () => leaveFor(layout.value?.stages[side] ?? 1), "Open");
  open.ariaLabel = `Open the stage ${SIDE_NAMES[side].toLowerCase()}`;
  byId(`compared-caption-${side}`).prepend(heading, name, open);
  effect(() => {
    const stage = layout.value?.stages[side];
    heading.textContent = side === 1 && stage === 1 ? "First" : SIDE_NAMES[side];
    name.title = name.textContent = stage ? `${stage} · ${stages.value[stage - 1]?.name ?? ""}` : "";
    open.hidden = !stage;
  });
}

function setUpChoices(): void {
  for (const pane of ["ir", "assembly"] as const) {
    const choice = byId(`compare-as-${pane}`);
    choice.addEventListener("click", () => (comparedAs.value = pane));
    effect(() => void (choice.ariaPressed = String((layout.value?.pane ?? comparedAs.value) === pane)));
  }
  effect(() => {
    const lacksIr = comparedAs.value === "ir" && layout.value?.pane === "assembly";
    byId<HTMLButtonElement>("compare-as-ir").disabled = lacksIr;
    byId("compare-as-ir").title = lacksIr ? "One of the two stages has no IR" : "With variables followed";
  });
  byId("fold-unchanged").addEventListener("click", () => (foldsUnchanged.value = !foldsUnchanged.value));
  effect(() => void (byId("fold-unchanged").ariaPressed = String(foldsUnchanged.value)));

  // The one menu of how the IR is shown goes where the IR is.
  const menu = [byId("open-view-menu"), byId("view-menu")];
  effect(() => (isComparing.value ? byId("compared-caption-1").append(...menu) : byId("search-ir").before(...menu)));
}
