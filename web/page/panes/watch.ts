// Brings the page's signals into an editor.

import { type EditorState, type Extension, Facet, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { effect, type ReadonlySignal, untracked } from "@preact/signals-core";

/** For each watched signal: the effects that bring its field up to date. */
const catchUps = Facet.define<(state: EditorState) => StateEffect<unknown>[]>();

/** Signals that change together reach the editor in one transaction. */
const watcher = ViewPlugin.define((view) => ({
  destroy: effect(() => {
    const effects = view.state.facet(catchUps).flatMap((catchUp) => catchUp(view.state));
    if (effects.length > 0) untracked(() => view.dispatch({ effects }));
  }),
}));

/** A field of the editor's state that holds the signal's value. */
export function watch<Value>(source: ReadonlySignal<Value>): StateField<Value> {
  const set = StateEffect.define<Value>();
  return StateField.define<Value>({
    create: () => source.peek(),
    update: (value, { effects }) => effects.reduce((kept, effect) => (effect.is(set) ? effect.value : kept), value),
    provide: (field) => [
      watcher,
      catchUps.of((state) => (source.value === state.field(field) ? [] : [set.of(source.value)])),
    ],
  });
}

export function changed(update: Pick<ViewUpdate, "state" | "startState">, field: StateField<unknown>): boolean {
  return update.state.field(field) !== update.startState.field(field);
}

/**
 * Decorates the viewport from a field, outside the syntax colours, so that each mark is one element.
 * From an edit until the field's next value, the decorations only move with the text.
 */
export function decorate<Value>(
  field: StateField<Value>,
  build: (value: Value, view: EditorView) => Range<Decoration>[],
): Extension {
  class Decorator {
    decorations: DecorationSet;
    private outdated = false;

    constructor(view: EditorView) {
      this.decorations = Decoration.set(build(view.state.field(field), view), true);
    }

    update(update: ViewUpdate): void {
      const fresh = changed(update, field);
      this.outdated = !fresh && (this.outdated || update.docChanged);
      if (this.outdated) this.decorations = this.decorations.map(update.changes);
      else if (fresh || update.viewportChanged) {
        this.decorations = Decoration.set(build(update.state.field(field), update.view), true);
      }
    }
  }
  return ViewPlugin.fromClass(Decorator, {
    provide: (plugin) => [field, EditorView.outerDecorations.of((view) => view.plugin(plugin)!.decorations)],
  });
}
