// The page's side of the worker. Only the newest analysis is reported, and answers are always about that one.

import { signal } from "@preact/signals-core";
import { type Remote, wrap } from "comlink";
import { warn } from "../widgets/notices.ts";
import { reason } from "../wording.ts";
import type { Overview } from "./overview.ts";
import type { Engine, Request } from "./worker.ts";

type Question<Answer> = (engine: Remote<Engine>) => Promise<Answer>;

/** How long outdated work may go on. Most ends sooner than a new worker would start. */
const PATIENCE_MS = 400;

export const busy = signal(false);

let { worker, engine } = start();
let isAnalyzing = false;
/** Stands for the analysis that was asked for last. */
let newest = {};
/** Resolves when the newest analysis has been reported. */
let settled = Promise.resolve();
/** Resolves when the worker is free, or has had its time. */
let makeRoom = Promise.resolve();
/** Gives up on each question that has no answer yet. A worker that is ended answers nothing. */
const unanswered = new Set<(answer: undefined) => void>();
/** Starts each call that is under way again, in a new worker. */
const restarts = new Set<() => void>();

function start(): { worker: Worker; engine: Remote<Engine> } {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", () => {
    busy.value = false;
    warn("engine", "The part of the page that reads SPIR-V did not load. Reload the page to try again.");
  });
  return { worker, engine: wrap<Engine>(worker) };
}

function replaceWorker(): void {
  worker.terminate();
  ({ worker, engine } = start());
  for (const restart of restarts) restart();
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Analyzes after a delay and reports the result, unless a newer call cancels this one. */
export function analyze(request: () => Request, delay: number, report: (result: Overview) => void): void {
  for (const giveUp of unanswered) giveUp(undefined);
  unanswered.clear();
  const mine = (newest = {});
  const run = async (): Promise<void> => {
    await Promise.all([sleep(delay), makeRoom]);
    if (mine !== newest) return;
    if (isAnalyzing) replaceWorker();
    isAnalyzing = true;
    const work = engine.analyze(request()).finally(() => (isAnalyzing = false));
    makeRoom = Promise.race([Promise.allSettled([work]), sleep(PATIENCE_MS)]).then();
    const result = await work;
    if (mine === newest) report(result);
  };
  busy.value = true;
  settled = run().catch((error: unknown) => warn("engine", `The module could not be read: ${reason(error)}`));
  void settled.then(() => (busy.value &&= mine !== newest));
}

/** Asks about the text as it is now. There is no answer if it changes meanwhile. */
export function ask<Answer>(question: Question<Answer>): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    unanswered.add(resolve);
    void settled
      .then(() => (unanswered.has(resolve) ? question(engine) : undefined))
      .catch((error: unknown) => {
        warn("engine", `Something went wrong in Throughline: ${reason(error)}. Your text is safe.`);
        return undefined;
      })
      .then(resolve)
      .finally(() => unanswered.delete(resolve));
  });
}

/** Has the worker do something that needs no analysis. */
export function call<Answer>(task: Question<Answer>): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const run = (): void =>
      void task(engine)
        .then(resolve, reject)
        .finally(() => restarts.delete(run));
    restarts.add(run);
    run();
  });
}
