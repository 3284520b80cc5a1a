/**
 * Ten rations, spent by Pawl's rule and by submitting every apparent gain. Everything is simulated:
 * an edit changes the true cost, and the proxy sees that change with a bias of the edit's own, which
 * its descendants inherit. Each proxy launch is noisy too, and so is the authority.
 */
import { findResult } from "../kinds/optimize/state/state.ts";
import { normal, random } from "../shared/base/random.ts";
import { must } from "../shared/run/state.ts";
import { interval, lead, SEEDS, show } from "./intervals.ts";
import { SimulatedRun } from "./simulated-run.ts";

const EDITS = 150;
const RATIONS = 10;
const NOISE = { proxy: 0.02, authority: 0.01 };

interface Program {
  trueCost: number;
  proxyCost: number;
}

/** `wasted` counts rations spent on a program that is truly no better than the champion was. */
interface Result {
  wasted: number;
  spent: number;
  trueCost: number;
}

const START: Program = { trueCost: 1, proxyCost: 1 };

/** One edit in ten is a gain, of 4% on average. The rest do nothing, or harm. */
function editor(seed: number, bias: number): (parent: Program) => Program {
  const draw = random(seed, 1);
  return ({ trueCost, proxyCost }) => {
    const [roll, size, error] = [draw(), -Math.log(1 - draw()), bias * normal(draw)];
    const change = roll < 0.1 ? -0.04 * size : roll < 0.5 ? 0 : 0.03 * size;
    return {
      trueCost: trueCost * Math.exp(change),
      proxyCost: proxyCost * Math.exp(change + error),
    };
  };
}

async function byPawl(seed: number, bias: number): Promise<Result> {
  const machine = { noise: NOISE.proxy, authority: { noise: NOISE.authority, rations: RATIONS } };
  const run = new SimulatedRun(seed, machine, { policies: { maxIterations: EDITS } });
  const { state } = run;
  const edit = editor(seed, bias);
  const programs = new Map([[state.problem.trees.baseline, START]]);
  await run.calibrate();
  for (let count = 0; count < EDITS; count++) {
    const { attemptId, work } = run.begin();
    const program = edit(must(programs, work.from));
    programs.set(
      (await run.submit(attemptId, program.proxyCost, "", program.trueCost)).id,
      program,
    );
    run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
  }
  await run.calibrate();
  let [wasted, championCost] = [0, 1];
  for (const { node, ruling } of state.kindState.tiers.readings.filter(
    (reading) => reading.node.author,
  )) {
    const { trueCost } = must(programs, node.id);
    wasted += trueCost >= championCost ? 1 : 0;
    if (ruling === "better") championCost = trueCost;
  }
  const { trueCost } = must(programs, `${findResult(state)?.node.id}`);
  return { wasted, spent: state.kindState.tiers.spentAtMs.length, trueCost };
}

/** An apparent gain is a launch that beats a fresh launch of the leader. The baseline's score is free. */
function byEveryGain(seed: number, bias: number): Result {
  const edit = editor(seed, bias);
  const draw = random(seed, 2);
  const read = (cost: number, noise: number): number => cost * Math.exp(noise * normal(draw));
  let [leader, champion, best] = [START, START, read(1, NOISE.authority)];
  let [wasted, spent] = [0, 0];
  for (let count = 0; count < EDITS && spent < RATIONS; count++) {
    const program = edit(leader);
    if (read(program.proxyCost, NOISE.proxy) >= read(leader.proxyCost, NOISE.proxy)) continue;
    spent += 1;
    wasted += program.trueCost >= champion.trueCost ? 1 : 0;
    const score = read(program.trueCost, NOISE.authority);
    if (score < best) [champion, best] = [program, score];
    leader = champion;
  }
  return { wasted, spent, trueCost: champion.trueCost };
}

export async function tiers(): Promise<void> {
  const rows = [];
  for (const bias of [0.005, 0.015, 0.03]) {
    const seeds = Array.from({ length: SEEDS }, (_, index) => index + 1);
    const own: Result[] = [];
    for (const seed of seeds) own.push(await byPawl(seed, bias));
    const naive = seeds.map((seed) => byEveryGain(seed, bias));
    const of = (results: Result[], key: keyof Result): number[] =>
      results.map((result) => result[key]);
    rows.push({
      "bias of an edit": `${100 * bias}%`,
      "Pawl spent": show(interval(of(own, "spent")), 1),
      "Pawl wasted": show(interval(of(own, "wasted")), 2),
      "every gain wasted": show(interval(of(naive, "wasted")), 2),
      "Pawl's champion": show(interval(of(own, "trueCost"))),
      "its lead": show(lead(of(own, "trueCost"), of(naive, "trueCost"))),
    });
  }
  console.table(rows);
}
