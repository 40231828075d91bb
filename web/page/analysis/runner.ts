// The worker's side of a run. No call takes long, so that an edit is never kept waiting: the page asks again for more.

import type { Analysis, Explanation, Motion, Pixels, Session, Taken, Task } from "../../package/engine.ts";
import { checkRunOptions } from "../../package/engine.ts";
import { isTrap, owned } from "../../package/instance.ts";
import { reason } from "../wording.ts";

const TURN_MS = 25;

/** What each kind of long question answers. One of each kind can be under way. */
export interface Answers {
  step: number | undefined;
  taken: Taken;
  cause: Explanation;
  picture: Pixels;
}
export type Topic = keyof Answers;

export type Pixel = [x: number, y: number];

/** What a picture is coloured by: an output's key, a value's id or a control's name. */
export interface Pigment {
  by: "output" | "value" | "exit";
  name: string;
}

type Ask = <Answer>(question: (analysis: Analysis) => Answer) => Answer | undefined;

export function createRunner(ask: Ask) {
  let session: Session | undefined;
  const tasks = new Map<Topic, Task>();

  function askSession<Answer>(question: (session: Session) => Answer): Answer | undefined {
    return ask(() => session && question(session));
  }

  function drop(topic: Topic): void {
    tasks.get(topic)?.free();
    tasks.delete(topic);
  }

  function begin(topic: Topic, make: (session: Session) => Task | undefined): void {
    drop(topic);
    const task = askSession(make);
    if (task) tasks.set(topic, owned(task));
  }

  function dropSession(): void {
    session?.free();
    session = undefined;
  }

  return {
    /** A picture that is being drawn goes on, since it is the same whichever pixel runs. */
    startRun: (options: object, pixel: Pixel | undefined) =>
      ask((analysis) => {
        dropSession();
        const refusal = refusalOf(() => (session = owned(analysis.session(options, pixel && Uint32Array.from(pixel)))));
        return { entries: analysis.entries(), refusal };
      }),
    checkRunOptions: (options: unknown) => ask(() => refusalOf(() => checkRunOptions(options))),
    endRun(): void {
      dropSession();
      for (const topic of tasks.keys()) drop(topic);
    },
    record: () => askSession((session) => ({ hasEnded: forATurn(() => session.record()), steps: session.steps() })),
    /** The inputs are large and most edits leave them alone, so they come as JSON, which the page can compare. */
    runSummary: () =>
      askSession((session) => {
        const { inputs, ...summary } = session.summary();
        return { ...summary, inputs: inputs.map(({ value, ...input }) => ({ ...input, json: JSON.stringify(value) })) };
      }),
    seek: (step: number, lane: number) => askSession((session) => session.seek(step, lane)),
    held: (id: string, lane: number) => askSession((session) => session.held(id, lane)),

    findStep: (from: number, motion: Motion, line: number, backwards: boolean, lane: number) =>
      begin("step", (session) => session.find(from, motion, line, backwards, lane)),
    followRoute: (id: string, lane: number) => begin("taken", (session) => session.taken(id, lane)),
    findCause: (handle: number, step: number, lane: number) =>
      begin("cause", (session) => session.cause(handle, step, lane)),
    draw: ({ by, name }: Pigment) => begin("picture", (session) => session.picture(by, name)),

    /** Gives a list of the one answer, an empty list if there is more to do, or nothing if there is no such task. */
    advance(topic: Topic): unknown[] | undefined {
      const task = tasks.get(topic);
      const answer = task && ask(() => forATurn(() => task.advance()) ?? []);
      if (answer?.length) drop(topic);
      return answer;
    },
  };
}

/** Repeats a step until it gives something, or the turn is over. */
function forATurn<Result>(step: () => Result): Result {
  for (const end = performance.now() + TURN_MS; ;) {
    const result = step();
    if (result || performance.now() >= end) return result;
  }
}

/** Why the crate refuses a call, if it does. */
function refusalOf(call: () => unknown): string | undefined {
  try {
    return void call();
  } catch (error) {
    if (isTrap(error)) throw error;
    return reason(error);
  }
}
