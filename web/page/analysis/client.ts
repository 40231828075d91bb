// The page's side of the worker. An analyzer reports only its newest analysis, and its answers are always about that.

import { signal } from "@preact/signals-core";
import { releaseProxy, type Remote, wrap } from "comlink";
import { warn } from "../widgets/notices.ts";
import { reason } from "../wording.ts";
import type { Overview } from "./overview.ts";
import type { Engine, Request, Service } from "./worker.ts";

/** How long outdated work may go on. Most ends sooner than a new worker would start. */
const PATIENCE_MS = 400;

/** For each piece of work that needs the worker: what starts it again in a new one. */
const restarts = new Set<() => void>();
let { worker, service } = start();

function start(): { worker: Worker; service: Remote<Service> } {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", () => {
    busy.value = false;
    warn("engine", "The part of the page that reads SPIR-V did not load. Reload the page to try again.");
  });
  return { worker, service: wrap<Service>(worker) };
}

function replaceWorker(): void {
  worker.terminate();
  ({ worker, service } = start());
  for (const restart of restarts) restart();
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Has the worker do something that needs no analysis. */
export function call<Result>(task: (service: Remote<Service>) => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const run = (): void =>
      void task(service)
        .then(resolve, reject)
        .finally(() => restarts.delete(run));
    restarts.add(run);
    run();
  });
}

/** Holds the analysis of one text in the worker, which holds any number of them. */
export class Analyzer {
  readonly busy = signal(false);

  private engine = service.createEngine();
  private newest?: { request: () => Request; report: (result: Overview) => void };
  /** Resolves when the newest analysis has been reported. */
  private settled = Promise.resolve();
  /** Resolves when the engine is free, or has had its time. */
  private makeRoom = Promise.resolve();
  private working = false;
  /** Gives up on each question that has no answer yet. A worker that is ended answers nothing. */
  private readonly unanswered = new Set<(answer: undefined) => void>();

  constructor() {
    restarts.add(this.restart);
  }

  /** Analyzes after a delay and reports the result, unless a newer call cancels this one. */
  analyze(request: () => Request, delay: number, report: (result: Overview) => void): void {
    this.cancel();
    const mine = (this.newest = { request, report });
    const run = async (): Promise<void> => {
      await Promise.all([sleep(delay), this.makeRoom]);
      if (mine !== this.newest) return;
      // This analyzer starts again in the new worker, like every other.
      if (this.working) return replaceWorker();
      const engine = await this.engine;
      if (mine !== this.newest) return;
      this.working = true;
      const work = engine.analyze(request()).finally(() => (this.working = false));
      this.makeRoom = Promise.race([Promise.allSettled([work]), sleep(PATIENCE_MS)]).then();
      const result = await work;
      if (mine === this.newest) report(result);
    };
    this.busy.value = true;
    this.settled = run().catch((error: unknown) => warn("engine", `The module could not be read: ${reason(error)}`));
    void this.settled.then(() => (this.busy.value &&= mine !== this.newest));
  }

  /** Asks about the text as it is now. There is no answer if it changes meanwhile. */
  readonly ask = <Answer>(question: (engine: Remote<Engine>) => Promise<Answer>): Promise<Answer | undefined> =>
    new Promise((resolve) => {
      this.unanswered.add(resolve);
      void this.answer(question, () => this.unanswered.has(resolve))
        .then(resolve)
        .finally(() => this.unanswered.delete(resolve));
    });

  /** Frees the analysis. The analyzer is of no use afterwards. */
  async close(): Promise<void> {
    this.cancel();
    restarts.delete(this.restart);
    const engine = await this.engine;
    await engine.free();
    engine[releaseProxy]();
  }

  private async answer<Answer>(
    question: (engine: Remote<Engine>) => Promise<Answer>,
    isWanted: () => boolean,
  ): Promise<Answer | undefined> {
    try {
      await this.settled;
      return isWanted() ? await question(await this.engine) : undefined;
    } catch (error) {
      warn("engine", `Something went wrong in Throughline: ${reason(error)}. Your text is safe.`);
      return undefined;
    }
  }

  private cancel(): void {
    this.newest = undefined;
    for (const giveUp of this.unanswered) giveUp(undefined);
    this.unanswered.clear();
  }

  private readonly restart = (): void => {
    this.engine = service.createEngine();
    this.working = false;
    if (this.newest) this.analyze(this.newest.request, 0, this.newest.report);
  };
}

/** The analyzer of the text in the assembly pane. */
export const analyzer = new Analyzer();
export const { ask, busy } = analyzer;
