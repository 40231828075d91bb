// Syntax colours. Each line is coloured by itself, so that only what is on screen costs anything.

import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { view } from "../state.ts";
import { changed, watch } from "./watch.ts";

/** Patterns by the name of their colour, in the order to try them. `plain` and `word` are passed over. */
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

const COMPACT: Tokens = {
  comment: /#.*/,
  string: STRING,
  plain: /[%$]\w+|(?<=[\w)\]])\.\w+|\b\w+:(?= )/,
  attribute: /@\w+/,
  type: /\b(?:[iub]?vec\d+|mat\d(?:x\d)?|[iuf]\d\d?|bool|array|ptr|sampler|sampled_image|(?:texture|image)_(?:\dd|cube)\w*)\b/,
  control:
    /(?:if|else|loop|continuing|switch|case|default|scope|exit|yield|continue|next|fallthrough|return|unreachable|terminate_invocation|func|struct|var)\b/,
  literal: /\d[\w.]*(?:(?<=e)[+-]\d+\w*)?|(?:true|false|undef)\b/,
  operation: /[A-Za-z_][\w.]*(?=[(<])|with\b/,
  word: /\w+/,
};

/** Leaves plain what stands around a listing, and the source text inside a string of many lines. */
export const assemblyColours = colours(signal(ASSEMBLY), /\bOp[A-Z]|^\s*[;%]/);
export const irColours = colours(
  computed(() => (view.value === "compact" ? COMPACT : IR)),
  /./,
);

function compile(tokens: Tokens): { pattern: RegExp; marks: (Decoration | false)[] } {
  const groups = Object.values(tokens).map(({ source }) => `(${source})`);
  const markOf = (name: string) => name !== "plain" && name !== "word" && Decoration.mark({ class: `syntax-${name}` });
  return { pattern: new RegExp(groups.join("|"), "g"), marks: Object.keys(tokens).map(markOf) };
}

function colours(tokens: ReadonlySignal<Tokens>, colouredLines: RegExp): Extension {
  const compiled = watch(computed(() => compile(tokens.value)));

  function build({ state, visibleRanges }: EditorView): DecorationSet {
    const { pattern, marks } = state.field(compiled);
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
        if (update.docChanged || update.viewportChanged || changed(update, compiled))
          this.decorations = build(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations, provide: () => compiled },
  );
}
