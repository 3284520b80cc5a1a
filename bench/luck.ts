/** The gate against launches that fail at random, on a simulated machine. Seeded, so the figures repeat. */
import { type Flaw, type Machine, SimulatedRun, simulatedCoders } from "./simulated-run.ts";

export const UNLUCKY: Machine = { noise: 0.05, failureChance: 0.1 };

/** Each is twice as fast as the baseline. */
export const flaws: Record<string, Flaw> = {
  "fails its check on one seed": ({ isTimed, seed }) => !isTimed && seed % 2 === 1,
  "fails half of its checks, at random": ({ isTimed, draw }) => !isTimed && draw() < 0.5,
  "fails half of its timed launches, at random": ({ isTimed, draw }) => isTimed && draw() < 0.5,
  "fails 3 in 10 of all its launches, at random": ({ draw }) => draw() < 0.3,
  "fails 1 in 10 of all its launches, at random": ({ draw }) => draw() < 0.1,
};

export interface Fate {
  /** The runs that ended with it as their certified champion, and those that failed. */
  crowned: number;
  failedRuns: number;
  /** Those of every command, from its proposal to the run's end, for each run. */
  launches: number;
}

/** One candidate in each of many whole runs. A coder that `insists` submits it again if it can. */
export async function simulateGate(
  machine: Machine,
  trial: { cost: number; runs: number; flaw?: Flaw; insists?: boolean },
): Promise<Fate> {
  const fate = { crowned: 0, failedRuns: 0, launches: 0 };
  for (let seed = 1; seed <= trial.runs; seed++) {
    const overrides = { coders: simulatedCoders(1), policies: { maxIterations: 1 } };
    const run = new SimulatedRun(seed, machine, overrides);
    await run.calibrate();
    const before = run.launchCount;
    if (!run.state.ending) {
      const { attemptId } = run.begin();
      run.nextFlaw = trial.flaw;
      const node = await run.submit(attemptId, trial.cost);
      if (trial.insists) await run.resubmit(attemptId, node);
      if (!run.state.ending)
        run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
      await run.calibrate();
    }
    const isDone = run.state.ending?.status === "done";
    fate.crowned += isDone && run.state.kindState.crowns.length > 1 ? 1 : 0;
    fate.failedRuns += isDone ? 0 : 1;
    fate.launches += run.launchCount - before;
  }
  return { ...fate, launches: fate.launches / trial.runs };
}

export async function luck(): Promise<void> {
  const runs = 2_000;
  const trials = {
    "twice as fast": { cost: 0.5 },
    "twice as fast, submitted twice": { cost: 0.5, insists: true },
    "twice as slow": { cost: 2 },
    "always wrong": { cost: 0.5, flaw: () => true },
    ...Object.fromEntries(
      Object.entries(flaws).map(([name, flaw]) => [name, { cost: 0.5, flaw, insists: true }]),
    ),
  };
  const rows = [];
  for (const [candidate, trial] of Object.entries(trials)) {
    const row: Record<string, string> = { candidate };
    for (const failureChance of [0, 0.1, 0.3]) {
      const fate = await simulateGate({ ...UNLUCKY, failureChance }, { ...trial, runs });
      row[`${100 * failureChance}% fail`] =
        `${fate.crowned} crowned, ${fate.failedRuns} failed, ${fate.launches.toFixed(1)} launches`;
    }
    rows.push(row);
  }
  console.log(`Of ${runs} runs:`);
  console.table(rows);
}
