// The menu that gives the open document something to be compared with, or takes that away again.

import { sourceOfFile, sourcesOfFiles } from "../documents/sources.ts";
import { shownSource, type Source } from "../documents/snapshot.ts";
import { changeSources, currentSnapshot, openDocument, openLater } from "../documents/workspace.ts";
import { byId, chooseFiles, fill } from "../dom.ts";
import { menuItem } from "../widgets/menu.ts";
import { fileName } from "../wording.ts";

export function setUpCompareWith(): void {
  const menu = byId("compare-menu");
  menu.addEventListener("beforetoggle", () => {
    const { sources, shown } = currentSnapshot();
    const [now, first] = [sources[shown], asOpened()];
    const item = menuItem.bind(undefined, menu);
    fill(
      menu,
      first.text !== "" &&
        first.text !== now.text &&
        item("The document as it was opened", "See what your edits have changed.", () =>
          compare(sources.toSpliced(shown, 0, first), shown + 1),
        ),
      item("A file…", "It becomes the next stage.", () => chooseFiles({ multiple: "" }, addFiles)),
      item("The clipboard", "Its text becomes the next stage.", () => addLater("The clipboard", clipboard())),
      sources.length > 1 &&
        item("The same, in reverse", "Swap before and after.", () =>
          compare(sources.toReversed(), sources.length - 1 - shown),
        ),
      sources.length > 1 &&
        item("Nothing", `Keep only ${fileName(now.name)}. Undo brings the others back.`, () =>
          changeSources([now], 0, { compare: false }),
        ),
    );
  });
}

/** The open document holds the text that the editor was given. A binary's own text lasts longer than that. */
function asOpened(): Source {
  const { name, text, original } = shownSource(openDocument.value);
  return { name: `${name}, as opened`, text: original?.disassembly ?? text.replace(/\r\n?/g, "\n"), original };
}

async function clipboard(): Promise<Source[]> {
  return [await sourceOfFile("clipboard", new Blob([await navigator.clipboard.readText()]))];
}

function addFiles(files: File[]): Promise<boolean> {
  return addLater(files.map(({ name }) => name).join(" with "), sourcesOfFiles(files));
}

function addLater(name: string, coming: Promise<Source[]>): Promise<boolean> {
  return openLater(name, coming, (more) => {
    const { sources, shown } = currentSnapshot();
    if (more.length > 0) compare([...sources, ...more], shown);
  });
}

function compare(sources: Source[], shown: number): void {
  changeSources(sources, shown, { compare: true, stage: undefined, finding: 0, followed: undefined });
}
