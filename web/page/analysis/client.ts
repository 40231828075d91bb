// The page's side of the worker. Only the newest analysis is ever reported, and an answer is always about it.

import { signal } from "@preact/signals-core";
import { type Remote, wrap } from "comlink";
import { options, selectedId } from "../state.ts";
import { warn } from "../widgets/notices.ts";
import { reason } from "../wording.ts";
import type { Overview } from "./overview.ts";
import type { Engine } from "./worker.ts";

/** How long outdated work may go on. Most ends sooner than a new worker would start. */
const PATIENCE_MS = 400;

export const busy = signal(false);

let { worker, engine } = start();
let revision = 0;
/** Resolves when the newest analysis has been reported. */
let settled = Promise.resolve();
/** Resolves when the worker is free, or has had its time. */
let makeRoom = Promise.resolve();
let working = false;
/** Gives up on each question that has no answer yet. A worker that is ended answers nothing. */
const unanswered = new Set<(answer: undefined) => void>();

function start(): { worker: Worker; engine: Remote<Engine> } {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", () => {
    busy.value = false;
    warn("engine", "The part of the page that reads SPIR-V did not load. Reload the page to try again.");
  });
  return { worker, engine: wrap<Engine>(worker) };
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Analyzes the input after a delay and reports the result, unless a newer call cancels this one. */
export function analyze(input: () => string | Uint8Array, delay: number, report: (result: Overview) => void): void {
  const mine = ++revision;
  for (const giveUp of unanswered) giveUp(undefined);
  unanswered.clear();
  busy.value = true;
  settled = run().catch((error: unknown) => warn("engine", `The module could not be read: ${reason(error)}`));
  void settled.then(() => (busy.value &&= mine !== revision));

  async function run(): Promise<void> {
    await Promise.all([sleep(delay), makeRoom]);
    if (mine !== revision) return;
    if (working) {
      worker.terminate();
      ({ worker, engine } = start());
    }
    working = true;
    const work = engine.analyze(input(), options.peek(), selectedId.peek()).finally(() => (working = false));
    makeRoom = Promise.race([Promise.allSettled([work]), sleep(PATIENCE_MS)]).then();
    const result = await work;
    if (mine === revision) report(result);
  }
}

/** Asks about the text as it is now. There is no answer if it changes meanwhile. */
export function ask<Answer>(question: (engine: Remote<Engine>) => Promise<Answer>): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    unanswered.add(resolve);
    settled
      .then(() => (unanswered.has(resolve) ? question(engine) : undefined))
      .then(resolve, (error: unknown) => {
        warn("engine", `Something went wrong in Throughline: ${reason(error)}. Your text is safe.`);
        resolve(undefined);
      })
      .finally(() => unanswered.delete(resolve));
  });
}
