// Starts the playground: gives each part of index.html its behaviour, then opens the first module.

import { effect } from "@preact/signals-core";
import { setUpComparison } from "./compare/comparison.ts";
import { setUpAddress } from "./documents/address.ts";
import { setUpAutosave } from "./documents/autosave.ts";
import { setUpDownloads } from "./documents/downloads.ts";
import { setUpDraftsMenu } from "./documents/drafts-menu.ts";
import { setUpExamples } from "./documents/examples.ts";
import { setUpFiles } from "./documents/files.ts";
import { setUpSharing } from "./documents/sharing.ts";
import { openFirstDocument } from "./documents/start.ts";
import { setUpWorkspace } from "./documents/workspace.ts";
import { byId, onClick } from "./dom.ts";
import { setUpGoTo } from "./go-to.ts";
import { setUpGraph } from "./graph/panel.ts";
import { setUpInspector } from "./inspector/inspector.ts";
import { setUpKeys } from "./keys.ts";
import { setUpCaptions } from "./panes/captions.ts";
import { setUpViewMenu } from "./panes/view-menu.ts";
import { setUpRun } from "./run/side.ts";
import { followsVariables, followVariables } from "./state.ts";
import { setUpDivider } from "./widgets/divider.ts";
import { setUpMenu } from "./widgets/menu.ts";

document.querySelectorAll<HTMLElement>(".divider").forEach(setUpDivider);
document.querySelectorAll<HTMLElement>(".menu").forEach(setUpMenu);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
}

onClick("follow", () => followVariables(!followsVariables.value));
effect(() => void (byId("follow").ariaChecked = String(followsVariables.value)));

setUpWorkspace();
setUpAutosave();
setUpAddress();
setUpCaptions();
setUpViewMenu();
setUpInspector();
setUpGraph();
setUpRun();
setUpGoTo();
setUpKeys();
setUpFiles();
setUpComparison();
setUpExamples();
setUpDraftsMenu();
setUpDownloads();
setUpSharing();
void openFirstDocument();
