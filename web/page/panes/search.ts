// The search panel of a pane, with a count of its matches.

import { getSearchQuery, search, searchPanelOpen, type SearchQuery } from "@codemirror/search";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { html } from "../dom.ts";

const MOST_MATCHES = 10_000;
/** A long text is searched this many characters at a time, so that typing goes on. */
const STRETCH = 50_000;
/** How far a match may run on past the end of its stretch. */
const OVERHANG = 2000;

export function searching(): Extension {
  return [
    search({ top: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
    ViewPlugin.fromClass(MatchCount),
  ];
}

function activeQuery(state: EditorState): SearchQuery | undefined {
  const query = getSearchQuery(state);
  return searchPanelOpen(state) && query.valid ? query : undefined;
}

class MatchCount {
  private readonly label = html("output", { class: "match-count" });
  /** Where each match starts. Undefined until all are found. */
  private starts: number[] | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly view: EditorView) {}

  update({ state, startState, docChanged, selectionSet }: ViewUpdate): void {
    const query = activeQuery(state);
    if (docChanged || query !== activeQuery(startState)) {
      clearTimeout(this.timer);
      this.starts = undefined;
      if (query) this.timer = setTimeout(() => this.scan(query, 0, []));
      else this.label.textContent = "";
    } else if (selectionSet) this.show();
  }

  destroy(): void {
    clearTimeout(this.timer);
  }

  private scan(query: SearchQuery, from: number, starts: number[]): void {
    const { state } = this.view;
    let end = Math.min(from + STRETCH, state.doc.length);
    const matches = query.getCursor(state, from, Math.min(end + OVERHANG, state.doc.length));
    for (let match = matches.next(); !match.done && match.value.from < end; match = matches.next()) {
      starts.push(match.value.from);
      end = Math.max(end, match.value.to);
    }
    if (end < state.doc.length && starts.length <= MOST_MATCHES) {
      this.timer = setTimeout(() => this.scan(query, end, starts));
    } else {
      this.starts = starts;
      this.show();
    }
  }

  private show(): void {
    if (!this.starts) return;
    const { from, empty } = this.view.state.selection.main;
    const { length } = this.starts;
    const total = Math.min(length, MOST_MATCHES).toLocaleString("en") + (length > MOST_MATCHES ? "+" : "");
    const current = empty ? 0 : this.starts.indexOf(from) + 1;
    const all = length === 1 ? "1 match" : `${length === 0 ? "No" : total} matches`;
    this.label.textContent = current > 0 ? `${current.toLocaleString("en")} of ${total}` : all;
    if (!this.label.isConnected) this.view.dom.querySelector(".cm-search [name=search]")?.after(this.label);
  }
}
