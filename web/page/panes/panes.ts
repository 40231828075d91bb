// The two editors, each put together from the other files of this folder.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Pane } from "../../package/engine.ts";
import { opened } from "../documents/opened.ts";
import { byId } from "../dom.ts";
import { diagnostics } from "../state.ts";
import { completion } from "./completion.ts";
import { debugFolding } from "./debug-folding.ts";
import { dimming } from "./dimming.ts";
import { divergence } from "./divergence.ts";
import { adoptEditorStyles, typeOverSelection } from "./editor-styles.ts";
import { assemblyFolding, irFolding } from "./folding.ts";
import { followIr, irAnnotations } from "./ir-text.ts";
import { hovering, showDiagnostics } from "./language.ts";
import { linking } from "./linking.ts";
import { textMarks } from "./marks.ts";
import { nestingGutter } from "./nesting.ts";
import { rail } from "./rail.ts";
import { ruler } from "./ruler.ts";
import { runNotes } from "./run-notes.ts";
import { searching } from "./search.ts";
import { assemblyColours, irColours } from "./syntax.ts";

function editor(pane: Pane, label: string, own: Extension[]): EditorView {
  const other = pane === "ir" ? "assembly" : "ir";
  return new EditorView({
    parent: byId(`${pane}-editor`),
    extensions: [
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      lineNumbers(),
      own,
      hovering(pane),
      rail(pane),
      ruler(pane),
      textMarks(pane),
      dimming(pane),
      divergence(pane),
      runNotes(pane),
      linking(pane, other, () => panes[other]),
      highlightSpecialChars(),
      searching(),
      keymap.of([...searchKeymap, ...defaultKeymap]),
    ],
  });
}

adoptEditorStyles();

export const panes: Record<Pane, EditorView> = {
  assembly: editor("assembly", "SPIR-V assembly", [
    assemblyColours,
    assemblyFolding(),
    nestingGutter(),
    debugFolding(),
    completion(),
    typeOverSelection,
    opened,
    history(),
    keymap.of(historyKeymap),
    EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }]),
    placeholder("Paste SPIR-V assembly or a hex or base64 dump, or drop a .spv file."),
  ]),
  ir: editor("ir", "Structured IR", [
    irColours,
    irFolding(),
    irAnnotations(() => panes.assembly.state.doc),
    EditorState.readOnly.of(true),
    EditorView.domEventHandlers({ beforeinput: () => true }),
    EditorView.contentAttributes.of({ inputmode: "none" }),
  ]),
};

followIr(panes.ir);
diagnostics.subscribe((all) => showDiagnostics(panes.assembly, all));
