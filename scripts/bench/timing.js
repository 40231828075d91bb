// How everything in the benchmark is timed.

const WARM_UP = { rounds: 3, milliseconds: 1000 };
const MEASURE = { rounds: 7, milliseconds: 1500 };

/** @param {number[]} values */
export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * The median milliseconds of each job, once warm. The jobs take turns, so that a busy moment slows them all alike.
 * @param {(() => unknown)[]} jobs
 */
export async function race(jobs) {
  await rounds(jobs, WARM_UP);
  return (await rounds(jobs, MEASURE)).map(median);
}

/**
 * @param {(() => unknown)[]} jobs
 * @param {{ rounds: number, milliseconds: number }} least
 */
async function rounds(jobs, least) {
  const times = jobs.map(() => /** @type {number[]} */ ([]));
  const end = performance.now() + least.milliseconds;
  for (let round = 0; round < least.rounds || performance.now() < end; round++) {
    for (const [index, job] of jobs.entries()) {
      // Starting a process leaves this one's pages to be copied and its caches cold, so a turn has two runs.
      await job();
      const start = performance.now();
      await job();
      times[index].push(performance.now() - start);
    }
  }
  return times;
}
