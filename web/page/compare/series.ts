// The stages of some inputs, and their verdicts as they arrive. Its workers are its own, so no edit waits for them.

import { signal } from "@preact/signals-core";
import { proxy, type Remote, wrap } from "comlink";
import type { Listed, Stage } from "../../package/engine.ts";
import { warn } from "../widgets/notices.ts";
import { reason } from "../wording.ts";
import type { Input, Service } from "./worker.ts";

export class Series {
  /** Empty until the inputs are split. */
  readonly stages = signal<Listed[]>([]);
  /** Those of the first stages, in order. */
  readonly verdicts = signal<Stage[]>([]);
  readonly isJudging = signal(true);

  private readonly workers = [startWorker(), startWorker()];
  private readonly viewer = wrap<Service>(this.workers[0]);

  constructor(readonly inputs: Input[]) {
    void this.ask((viewer) => viewer.open(inputs)).then((stages = []) => (this.stages.value = stages));
    const add = (verdict: Stage): void => void (this.verdicts.value = [...this.verdicts.peek(), verdict]);
    // Verdicts come by a channel of their own, so the last may come after the end of the call.
    void wrap<Service>(this.workers[1]).judge(inputs, proxy(add)).catch(complain);
    this.verdicts.subscribe(() => this.endWhenJudged());
    this.stages.subscribe(() => this.endWhenJudged());
  }

  /** Questions are answered in order. Once the series is closed, none is. */
  ask<Answer>(question: (viewer: Remote<Service>) => Promise<Answer>): Promise<Answer | undefined> {
    return question(this.viewer).catch(complain);
  }

  close(): void {
    for (const worker of this.workers) worker.terminate();
  }

  private endWhenJudged(): void {
    const [total, verdicts] = [this.stages.peek().length, this.verdicts.peek()];
    const hasFailed = verdicts.at(-1)?.diagnostics[0]?.code === "internal-error";
    if (!hasFailed && (total === 0 || verdicts.length < total)) return;
    this.isJudging.value = false;
    this.workers[1].terminate();
  }
}

function startWorker(): Worker {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", () =>
    warn("engine", "The part of the page that compares modules did not load. Reload the page to try again."),
  );
  return worker;
}

function complain(error: unknown): undefined {
  warn("engine", `Something went wrong in the comparison: ${reason(error)}. Your text is safe.`);
}
