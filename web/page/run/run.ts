// One run of one document, kept in step with its analysis and its settings. It draws nothing: its views watch its signals.

import { batch, computed, effect, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals-core";
import type { Remote } from "comlink";
import type {
  Explanation,
  Held,
  Motion,
  Place,
  Route,
  RunSummary,
  Standing,
  Taken,
  Value,
} from "../../package/engine.ts";
import { ask } from "../analysis/client.ts";
import type { Answers, Pixel, Topic } from "../analysis/runner.ts";
import type { Engine } from "../analysis/worker.ts";

/** Work that ends sooner shows no progress, and what it replaces stays in view meanwhile. */
const QUIET_MS = 300;

/** The JSON that the command's `--inputs` reads. It comes from links and files, and the crate checks it. */
export type RunOptions = Record<string, unknown>;

export interface RunDocument {
  /** The latest analysis. Another one starts the run again. */
  analysis: ReadonlySignal<object | undefined>;
  /** That of the selected value. */
  route: ReadonlySignal<Route | undefined>;
  isOpen: Signal<boolean>;
  options: Signal<RunOptions>;
  /** Without one, the run is at its end. */
  step: Signal<number | undefined>;
  /** Without one, it is the lane that is the fragment, or else the first. */
  lane: Signal<number | undefined>;
  /** The pixel of the picture that runs, in place of the inputs that the picture varies. */
  pixel: Signal<Pixel | undefined>;
}

export type Work = Topic | "run";

export class Run {
  readonly entries = signal<string[]>([]);
  /** Why the module does not run. */
  readonly refusal = signal<string | undefined>();
  /** The last run that there was. It stays while the text is broken or a long run is under way. */
  readonly latest = signal<RunSummary | undefined>();
  /** The same, but only if it is of the text and the options as they are now. */
  readonly summary = signal<RunSummary | undefined>();
  /** Changes with the summary, unless only the pixel did. */
  readonly basis = signal<object | undefined>();
  readonly standing = signal<Standing | undefined>();
  /** What the selected value holds at the step. */
  readonly held = signal<Held | undefined>();
  /** What the lane did along the selected value's route. */
  readonly taken = signal<{ route: Route; taken: Taken } | undefined>();
  /** The answers to "Why this value?", from the first question to the latest. */
  readonly causes = signal<Explanation[]>([]);
  /** The work that has taken a while, and how many steps the run has taken so far. */
  readonly slow = signal<Work[]>([]);
  readonly stepsSoFar = signal(0);
  /** Each is given the place of a step that the user goes to. */
  readonly onArriving = new Set<(place: Place) => void>();

  /** For each piece of work that is wanted, what tells it from an earlier one of its kind. */
  private readonly turns = new Map<Work, object>();
  /** The inputs by their JSON. One that has not changed stays the same object, and is not drawn again. */
  private parsed = new Map<string, Value>();
  private isStopped = false;
  private isSeeking = false;
  private showsArrival = false;
  private motions = Promise.resolve(true);

  constructor(readonly document: RunDocument) {
    const { isOpen, analysis, options, pixel, step, lane, route } = document;
    const basis = computed(() => (isOpen.value && analysis.value ? [analysis.value, options.value] : undefined));
    effect(() => {
      const [wanted, at] = [basis.value, pixel.value];
      untracked(() => (wanted ? void this.start(wanted, at) : this.end()));
    });
    const wanted = computed(() => this.summary.value && [step.value, lane.value]);
    wanted.subscribe(() => void this.seek(wanted));

    const invocation = computed(() => this.standing.value && `${this.lane} ${this.standing.value.invocation}`);
    effect(() => {
      const selected = this.summary.value && invocation.value ? route.value : undefined;
      untracked(() => void this.follow(selected));
    });
    effect(() => {
      const [at, id] = [this.standing.value, route.value?.id];
      if (!at || id === undefined) return void (this.held.value = undefined);
      void ask((engine) => engine.held(id, at.lane)).then(
        (held) => at === this.standing.peek() && id === route.peek()?.id && (this.held.value = held),
      );
    });
    computed(() => [this.summary.value, route.value]).subscribe(() => {
      this.turns.delete("cause");
      this.causes.value = [];
    });
  }

  get lane(): number {
    return this.standing.value?.lane ?? 0;
  }

  /** Takes out each option that is `undefined`. */
  change(options: RunOptions): void {
    const all = Object.entries({ ...this.document.options.peek(), ...options });
    this.document.options.value = Object.fromEntries(all.filter(([, value]) => value !== undefined));
  }

  /** Gives up all that is under way. The run can be stepped as far as it got. */
  stop(): void {
    this.isStopped = true;
    for (const work of this.turns.keys()) if (work !== "run") this.turns.delete(work);
  }

  /** Goes on with a run that was stopped. */
  resume(): void {
    void this.during("run", (isWanted) => this.record(this.basis.peek()!, isWanted));
  }

  goTo(step: number, lane = this.document.lane.peek()): void {
    const now = this.standing.peek();
    const isThere = now?.step === step && now.lane === (lane ?? now.lane);
    if (isThere && now.place) this.arrive(now.place);
    this.showsArrival = !isThere;
    batch(() => {
      this.document.step.value = step;
      this.document.lane.value = lane;
    });
  }

  /**
   * Steps, after any motion that is under way, and resolves to whether it found somewhere to go. The first step
   * forwards is from the start. A pane's name stands for the motion to its `line`, which goes round the ends.
   */
  move(motion: Motion, backwards: boolean, line = 0): Promise<boolean> {
    return (this.motions = this.motions.then(async () => {
      const [steps, step] = [this.summary.peek()?.steps, this.document.step.peek()];
      if (steps === undefined) return true;
      const find = (from: number) =>
        this.inquire("step", (engine) => engine.findStep(from, motion, line, backwards, this.lane));
      const [start, end] = backwards ? [steps + 1, 0] : [0, steps];
      let found = await find(step === undefined ? (backwards && !line ? steps : start) : Math.min(step, steps));
      if (found && found[0] === undefined && line) found = await find(start);
      const target = found && (found[0] ?? (line ? undefined : end));
      if (target !== undefined) this.goTo(target);
      return !found || target !== undefined;
    }));
  }

  /** Goes back to where the selected value came from. */
  async why(): Promise<void> {
    const [held, now] = [this.held.peek(), this.standing.peek()];
    if (held && now) await this.explain(held.handle, now.step, now.lane, []);
  }

  /** Goes back to where an operand of one of the causes came from. */
  async whyOperand(cause: Explanation, handle: number): Promise<void> {
    const causes = this.causes.peek();
    await this.explain(handle, cause.step ?? 0, cause.lane, causes.slice(0, causes.indexOf(cause) + 1));
  }

  /** Resolves to a list of the one answer, or to nothing if a later question of its kind, an edit or Stop came first. */
  inquire<Asked extends Topic>(
    topic: Asked,
    begin: (engine: Remote<Engine>) => Promise<void>,
  ): Promise<[Answers[Asked]] | undefined> {
    return this.during(topic, async (isWanted) => {
      await ask(begin);
      while (isWanted()) {
        const answer = await ask((engine) => engine.advance(topic));
        if (answer?.length !== 0) return isWanted() ? (answer as [Answers[Asked]] | undefined) : undefined;
      }
      return undefined;
    });
  }

  private async during<Result>(work: Work, task: (isWanted: () => boolean) => Promise<Result>): Promise<Result> {
    const turn = {};
    this.turns.set(work, turn);
    const isWanted = (): boolean => this.turns.get(work) === turn;
    const others = (): Work[] => this.slow.peek().filter((other) => other !== work);
    const timer = setTimeout(() => {
      if (!isWanted()) return;
      this.slow.value = [...others(), work];
      if (work === "run") this.summary.value = undefined;
    }, QUIET_MS);
    const result = await task(isWanted);
    clearTimeout(timer);
    if (isWanted()) this.turns.delete(work);
    if (!this.turns.has(work) && this.slow.peek().includes(work)) this.slow.value = others();
    return result;
  }

  private start(basis: object, pixel: Pixel | undefined): Promise<void> {
    const { options, step } = this.document;
    for (const work of this.turns.keys()) {
      if (work !== "picture" || basis !== this.basis.peek()) this.turns.delete(work);
    }
    // A link may bring a step.
    this.showsArrival ||= !this.latest.peek() && step.peek() !== undefined;
    this.stepsSoFar.value = 0;
    return this.during("run", async (isWanted) => {
      const started = await ask((engine) => engine.startRun(options.peek(), pixel));
      if (!started || !isWanted()) return;
      batch(() => {
        this.entries.value = started.entries;
        this.refusal.value = started.refusal;
        if (started.refusal) this.summary.value = this.basis.value = undefined;
      });
      if (!started.refusal) await this.record(basis, isWanted);
    });
  }

  private async record(basis: object, isWanted: () => boolean): Promise<void> {
    for (this.isStopped = false; !this.isStopped;) {
      const progress = await ask((engine) => engine.record());
      if (!progress || !isWanted()) return;
      this.stepsSoFar.value = progress.steps;
      if (progress.hasEnded) break;
    }
    const sent = await ask((engine) => engine.runSummary());
    if (!sent || !isWanted()) return;
    const earlier = this.parsed;
    this.parsed = new Map(sent.inputs.map(({ json }) => [json, earlier.get(json) ?? (JSON.parse(json) as Value)]));
    const inputs = sent.inputs.map(({ json, ...input }) => ({ ...input, value: this.parsed.get(json) ?? null }));
    const summary = { ...sent, inputs };
    batch(() => {
      this.latest.value = this.summary.value = summary;
      this.basis.value = basis;
    });
  }

  private end(): void {
    this.turns.clear();
    if (this.latest.peek()) void ask((engine) => engine.endRun());
    batch(() => {
      this.latest.value = this.summary.value = this.basis.value = this.refusal.value = undefined;
      this.entries.value = [];
    });
  }

  /** A drag along the timeline asks for more steps than can be shown, so only the latest is sought. */
  private async seek(wanted: ReadonlySignal<unknown>): Promise<void> {
    if (!wanted.peek()) this.standing.value = undefined;
    if (this.isSeeking) return;
    this.isSeeking = true;
    for (let sought: unknown; wanted.peek() && sought !== wanted.peek();) {
      sought = wanted.peek();
      const { step, lane } = this.document;
      const summary = this.summary.peek()!;
      const standing = await ask((engine) => engine.seek(step.peek() ?? summary.steps, lane.peek() ?? summary.lane));
      if (!standing || summary !== this.summary.peek() || this.turns.has("run")) continue;
      this.standing.value = standing;
      if (this.showsArrival && standing.place) this.arrive(standing.place);
      this.showsArrival &&= sought !== wanted.peek();
    }
    this.isSeeking = false;
  }

  private arrive(place: Place): void {
    for (const listener of this.onArriving) listener(place);
  }

  private async follow(route: Route | undefined): Promise<void> {
    this.turns.delete("taken");
    if (route !== this.taken.peek()?.route) this.taken.value = undefined;
    const answer = route && (await this.inquire("taken", (engine) => engine.followRoute(route.id, this.lane)));
    if (answer) this.taken.value = { route, taken: answer[0] };
  }

  private async explain(handle: number, step: number, lane: number, earlier: Explanation[]): Promise<void> {
    const [cause] = (await this.inquire("cause", (engine) => engine.findCause(handle, step, lane))) ?? [];
    if (!cause) return;
    this.causes.value = [...earlier, cause];
    if (cause.step !== undefined) this.goTo(cause.step, cause.lane);
  }
}
