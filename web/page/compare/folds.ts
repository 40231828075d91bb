// Folds the unchanged stretches of one side. Both sides fold the same rows, so they stay level.

import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { computed } from "@preact/signals-core";
import { button, html } from "../dom.ts";
import { watch } from "../panes/watch.ts";
import { count } from "../wording.ts";
import type { Layout, Stretch } from "./layout.ts";
import { foldsUnchanged } from "./shown.ts";

/** As `.unchanged` in the style sheet. */
const FOLD_HEIGHT = 24;

class Fold extends WidgetType {
  constructor(
    private readonly layout: Layout,
    private readonly stretch: Stretch,
  ) {
    super();
  }

  override get estimatedHeight(): number {
    return FOLD_HEIGHT;
  }

  override eq({ stretch }: Fold): boolean {
    return stretch.every((row, end) => row === this.stretch[end]);
  }

  toDOM(view: EditorView): HTMLElement {
    const unfold = (): void => {
      this.layout.unfold([this.stretch]);
      // The button has gone, so the lines that it stood for take the focus.
      view.dispatch({ selection: { anchor: view.state.doc.line(this.stretch[0]).from } });
      view.focus();
    };
    const label = count(this.stretch[1] - this.stretch[0] + 1, "unchanged line");
    return button({ class: "unchanged", title: "Show them" }, unfold, html("span", {}, label));
  }
}

export function folding(layout: Layout): Extension {
  const folds = watch(computed(() => (foldsUnchanged.value ? layout.folds.value : [])));
  return [
    folds,
    EditorView.decorations.compute([folds], (state) => {
      const fold = (stretch: Stretch) =>
        Decoration.replace({ block: true, widget: new Fold(layout, stretch) }).range(
          state.doc.line(stretch[0]).from,
          state.doc.line(stretch[1]).to,
        );
      return Decoration.set(state.field(folds).map(fold));
    }),
    // A search, or the cursor, may end up inside a fold.
    EditorView.updateListener.of(({ state, selectionSet }) => {
      const row = state.doc.lineAt(state.selection.main.head).number;
      if (selectionSet && state.field(folds).some(([a, b]) => a <= row && row <= b)) layout.unfoldAround([row]);
    }),
  ];
}
