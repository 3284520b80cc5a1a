/**
 * The three search policies at equal spend. The planner, the bandit, the director and the gate are
 * the real ones. The proposer is simulated: see landscapes.ts.
 */

import { random } from "../shared/base/random.ts";
import type { Settings } from "../shared/events/settings.ts";
import { totalCharged } from "../shared/run/spend.ts";
import { must } from "../shared/run/state.ts";
import { interval, lead, SEEDS, show } from "./intervals.ts";
import { type Landscape, landscapes } from "./landscapes.ts";
import { EXACT, SimulatedRun, simulatedCoders } from "./simulated-run.ts";

type Policy = Settings["search"]["policy"];

const CODERS = 4;
const CENT = 10_000_000;
/** What an iteration costs on each model, and the chance that its edit comes out as meant. */
const models = new Map([
  ["sim/small", { nanoUsd: CENT, skill: 0.6 }],
  ["sim/large", { nanoUsd: 3 * CENT, skill: 0.9 }],
]);
/** The chance that a coder who is shown a second program makes use of it. */
const TAKES_THE_HINT = 0.5;

/** The champion's cost once `cents` have been spent. */
async function bestCost(
  landscape: Landscape,
  policy: Policy,
  seed: number,
  cents: number,
): Promise<number> {
  const run = new SimulatedRun(seed, EXACT, {
    coders: simulatedCoders(CODERS, ["small", "large"]),
    search: { policy, islandCount: 3, seed },
    policies: { roundIterations: 2 * CODERS },
  });
  const { state } = run;
  const draw = random(seed, -1);
  const programs = new Map([[state.problem.trees.baseline, landscape.start]]);
  await run.calibrate();
  // Each coder's iteration was planned before the other three had their verdicts, as in a fleet.
  for (;;) {
    const { attemptId, work } = run.begin();
    const { nanoUsd, skill } = must(models, work.model ?? "");
    if (totalCharged(state.spend) + nanoUsd > cents * CENT) break;
    const call = {
      callId: attemptId,
      attemptId,
      role: "coder",
      vendor: "sim",
      model: "",
      tariff: [],
    };
    run.commit({ type: "call.reserved", ...call, nanoUsd, tokens: 0 });
    run.commit({ type: "call.forfeited", callId: attemptId });

    const own = must(programs, work.from);
    const program =
      work.with && draw() < TAKES_THE_HINT
        ? landscape.combine(own, must(programs, work.with), draw)
        : landscape.vary(own, work.strategy, draw);
    // A botched edit leaves the program as it was, only slower.
    const isBotched = draw() > skill;
    const cost = isBotched ? landscape.cost(own) * (1.05 + draw()) : landscape.cost(program);
    programs.set((await run.submit(attemptId, cost)).id, isBotched ? own : program);
    run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
  }
  return state.kindState.crowns.at(-1)?.figures.score ?? 1;
}

async function costs(landscape: Landscape, policy: Policy, cents: number): Promise<number[]> {
  const found: number[] = [];
  for (let seed = 1; seed <= SEEDS; seed++)
    found.push(await bestCost(landscape, policy, seed, cents));
  return found;
}

export async function search(): Promise<void> {
  const rows = [];
  for (const cents of [100, 300, 1_000]) {
    for (const [problem, landscape] of Object.entries(landscapes)) {
      const islands = await costs(landscape, "islands", cents);
      const greedy = await costs(landscape, "greedy", cents);
      const independent = await costs(landscape, "independent", cents);
      rows.push({
        spend: `$${cents / 100}`,
        problem,
        islands: show(interval(islands)),
        "lead over greedy": show(lead(islands, greedy)),
        "lead over independent": show(lead(islands, independent)),
      });
    }
  }
  console.log(
    `The champion's cost, from 1 at the start; ${SEEDS} seeds; the proposer is simulated.`,
  );
  console.table(rows);
}
