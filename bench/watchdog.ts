/** The watchdog's rules against coders that loop, and against coders that do not. Seeded. */

import { random } from "../shared/base/random.ts";
import type { Draft } from "../shared/events/events.ts";
import { must } from "../shared/run/state.ts";
import { EXACT, SimulatedRun, simulatedCoders } from "./simulated-run.ts";

export interface Pattern {
  /** The run file's default threshold for it, in the units that it is counted in. */
  threshold: number;
  /** The programs in its cycle. With none, it proposes nothing. */
  cycle: number;
  isInOneIteration?: boolean;
  isTimedOut?: boolean;
}

export const patterns: Record<string, Pattern> = {
  "proposes nothing": { threshold: 10, cycle: 0 },
  "times out with nothing measured": { threshold: 1, cycle: 0, isTimedOut: true },
  "repeats one program": { threshold: 3, cycle: 1 },
  "repeats one program within an iteration": { threshold: 3, cycle: 1, isInOneIteration: true },
  "cycles through 2": { threshold: 3, cycle: 2 },
  "cycles through 3": { threshold: 3, cycle: 3 },
  "cycles through 3 within an iteration": { threshold: 3, cycle: 3, isInOneIteration: true },
  "cycles through 20": { threshold: 3, cycle: 20 },
  "cycles through 50": { threshold: 10, cycle: 50 },
};

const GIVE_UP = 100;

function ended(attemptId: string, isTimedOut?: boolean): Draft {
  return { type: "attempt.ended", attemptId, outcome: { kind: "done", isTimedOut } };
}

function repeat(run: SimulatedRun, attemptId: string, nodeId: string): void {
  const proposal = must(run.state.attempts, attemptId).proposals.length + 1;
  run.commit({ type: "node.repeated", nodeId, attemptId, proposal });
}

/** The wasted proposals or iterations that it takes to earn a kill. */
export async function wasteBeforeKill({
  cycle,
  isInOneIteration,
  isTimedOut,
}: Pattern): Promise<number> {
  const run = new SimulatedRun(1, EXACT, { coders: simulatedCoders(1) });
  await run.calibrate();
  const programs: string[] = [];
  let { attemptId } = run.begin();
  for (let turn = 0; turn < cycle + GIVE_UP; turn++) {
    const known = programs[turn % cycle];
    if (known) repeat(run, attemptId, known);
    else if (cycle > 0) programs.push((await run.submit(attemptId, 2)).id);
    const isOver = !isInOneIteration && run.state.attempts.has(attemptId);
    if (isOver) run.commit(ended(attemptId, isTimedOut));
    if (run.state.watch.kills > 0) return turn + 1 - cycle;
    if (isOver) ({ attemptId } = run.begin());
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * Four coders that are productive and untidy. In one iteration of ten they propose nothing, and in
 * one of fifty they run out of time after a candidate. Each candidate has one chance in five of
 * being submitted twice, and each iteration one in five of ending on a resubmitted champion.
 */
export async function killsOfProductiveCoders(iterations: number): Promise<number> {
  const run = new SimulatedRun(1, EXACT, { coders: simulatedCoders(4) });
  const draw = random(1);
  await run.calibrate();
  for (let count = 0; count < iterations; count++) {
    const { attemptId, work } = run.begin();
    const isLive = (): boolean => run.state.attempts.has(attemptId);
    const candidates = draw() < 0.1 ? 0 : 1 + Math.floor(2 * draw());
    for (let made = 0; made < candidates && isLive(); made++) {
      const { id } = await run.submit(attemptId, 0.5 + draw());
      if (draw() < 0.2) repeat(run, attemptId, id);
    }
    if (isLive() && draw() < 0.2) repeat(run, attemptId, work.from);
    if (isLive()) run.commit(ended(attemptId, candidates > 0 && draw() < 0.02));
  }
  return run.state.watch.kills;
}

export async function watchdog(): Promise<void> {
  const rows = [];
  for (const [coder, pattern] of Object.entries(patterns))
    rows.push({
      coder,
      threshold: pattern.threshold,
      "killed after": await wasteBeforeKill(pattern),
    });
  console.table(rows);
  console.log(`kills in 10,000 productive iterations: ${await killsOfProductiveCoders(10_000)}`);
}
