// Syntax colours. Each line is coloured by itself, so that only what is on screen costs anything.

import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Patterns by the name of their colour, in the order to try them. `plain` is passed over. */
type Tokens = Record<string, RegExp>;

const STRING = /"(?:[^"\\]|\\.)*"?/;

const ASSEMBLY: Tokens = {
  comment: /;.*/,
  string: STRING,
  plain: /%[\w.-]+/,
  control: /Op(?:Label|Branch\w*|Switch|\w+Merge|Return\w*|Kill|Unreachable|Terminate\w+|Function(?:End)?|Phi)\b/,
  operation: /Op[A-Z]\w*/,
  type: /[A-Za-z_][\w|]*|[1-3]D/,
  literal: /[-!]?\d[\w.+-]*/,
};

const IR: Tokens = {
  comment: /#.*/,
  string: STRING,
  plain: /%\w+|\b\w+:(?= )/,
  block: /\$B\d+/,
  attribute: /@\w+/,
  type: /(?<=:)\w+(?:<[^=%#@]*>)?|<[^=%#@]*>/,
  control:
    /(?:if|loop|switch|scope|exit_\w+|continue|next_iteration|break_if|fallthrough|ret|unreachable|terminate_invocation|func)\b/,
  literal: /-?\d[\w.+-]*|(?:true|false|undef|default)\b/,
  operation: /[A-Za-z_][\w.]*/,
};

/** Leaves plain what stands around a listing, and the source text inside a string of many lines. */
export const assemblyColours = colours(ASSEMBLY, /\bOp[A-Z]|^\s*[;%]/);
export const irColours = colours(IR, /./);

function colours(tokens: Tokens, colouredLines: RegExp): Extension {
  const groups = Object.values(tokens).map(({ source }) => `(${source})`);
  const pattern = new RegExp(groups.join("|"), "g");
  const marks = Object.keys(tokens).map((name) => name !== "plain" && Decoration.mark({ class: `syntax-${name}` }));

  function build({ state, visibleRanges }: EditorView): DecorationSet {
    const builder = new RangeSetBuilder<Decoration>();
    for (const { from, to } of visibleRanges) {
      let start = from;
      for (const line of state.sliceDoc(from, to).split("\n")) {
        for (const match of colouredLines.test(line) ? line.matchAll(pattern) : []) {
          const mark = marks[match.indexOf(match[0], 1) - 1];
          if (mark) builder.add(start + match.index, start + match.index + match[0].length, mark);
        }
        start += line.length + 1;
      }
    }
    return builder.finish();
  }

  return ViewPlugin.define(
    (view) => ({
      decorations: build(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.viewportChanged) this.decorations = build(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}
