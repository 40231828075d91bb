// The page's side of the layout worker. A newer layout cancels the one in progress, whose promise never settles.

import { type Remote, wrap } from "comlink";
import type { LayOut } from "./layout-worker.ts";
import type { Layout, Shape } from "./shape.ts";

const TIME_LIMIT_MS = 20_000;

let running: { worker: Worker; layOut: Remote<LayOut> } | undefined;
/** Set while a layout is in progress. */
let deadline: ReturnType<typeof setTimeout> | undefined;

export function cancelLayout(): void {
  if (deadline === undefined) return;
  clearTimeout(deadline);
  running?.worker.terminate();
  running = deadline = undefined;
}

export function layOut(shape: Shape): Promise<Layout> {
  cancelLayout();
  return new Promise((resolve, reject) => {
    const fail = (message: string): void => {
      cancelLayout();
      reject(new Error(message));
    };
    running ??= start();
    running.worker.onerror = () => fail("the layout library did not load");
    deadline = setTimeout(() => fail("it took too long"), TIME_LIMIT_MS);
    running.layOut(shape).then(resolve, reject).finally(finish);
  });
}

function finish(): void {
  clearTimeout(deadline);
  deadline = undefined;
}

function start(): { worker: Worker; layOut: Remote<LayOut> } {
  const worker = new Worker(new URL("./layout-worker.ts", import.meta.url), { type: "module" });
  return { worker, layOut: wrap<LayOut>(worker) };
}
