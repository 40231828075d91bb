// Keeps the editors from making inline styles, which the content security policy forbids.

import { EditorView } from "@codemirror/view";
import { StyleModule } from "style-mod";

/** Left to type over a selection itself, Chromium copies the selection's colours into a style attribute. */
export const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    if (inputType !== "insertText" || data === null || isComposing || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/**
 * Gives CodeMirror's rules a constructed sheet in place of its <style> element.
 * They go in a cascade layer, so that the page's own rules always win.
 */
export function adoptEditorStyles(): void {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);
  const mounted = new Set<StyleModule>();
  StyleModule.mount = (_root, modules) => {
    const before = mounted.size;
    for (const module of [modules].flat()) mounted.add(module);
    if (mounted.size === before) return;
    sheet.replaceSync(`@layer editor { ${[...mounted].map((module) => module.getRules()).join("\n")} }`);
  };
}
