/** `digest.md`: where the run stands, for a person who looks in now and then. */
import { renameSync, writeFileSync } from "node:fs";
import { kinds } from "../../kinds/index.ts";
import type { Arms } from "../../kinds/optimize/state/bandit.ts";
import { listed, oneLine, plural, sections } from "../../shared/base/text.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { undecided } from "../../shared/run/approvals.ts";
import { digest, oversightFacts } from "../../shared/run/digest.ts";
import { describeSpend } from "../../shared/run/spend.ts";
import type { RunState } from "../../shared/run/state.ts";
import { iterationsDone } from "../../shared/run/summary.ts";
import type { OwnedRun } from "./owned-run.ts";

const NAME_CHARS = 60;
const REASON_CHARS = 300;

/** Paced by the clock, and by the count of iterations if the run file gives one. */
export class Digests {
  readonly #run: OwnedRun;
  #due = { atMs: 0, iterations: 0 };

  constructor(run: OwnedRun) {
    this.#run = run;
  }

  writeIfDue(nowMs: number): void {
    const { state } = this.#run;
    const { digestMs, digestIterations = Number.POSITIVE_INFINITY } = state.settings.notify;
    const iterations = iterationsDone(state);
    if (nowMs < this.#due.atMs && iterations < this.#due.iterations) return;
    this.#due = { atMs: nowMs + digestMs, iterations: iterations + digestIterations };
    writeDigest(this.#run);
  }
}

export function writeDigest({ dir, state }: OwnedRun): void {
  const path = runPaths(dir).digest;
  writeFileSync(`${path}.new`, `${render(state)}\n`);
  renameSync(`${path}.new`, path);
}

function render(state: RunState): string {
  const { ending, settings, spend, bandit, clock } = state;
  const facts: [string, string | undefined][] = [
    ["as of", new Date(clock.latestMs).toISOString()],
    ["status", ending ? `${ending.status}: ${oneLine(ending.reason, REASON_CHARS)}` : "running"],
    ...kinds[state.kind].facts(state),
    ["spent", describeSpend(spend, settings.budgets.run.nanoUsd)],
    ...oversightFacts(state),
    ["waiting for approval", listed(undecided(state).map(({ number }) => `#${number}`))],
    ["strategies", plays(bandit.strategies)],
    ["models", plays(bandit.models)],
  ];
  return sections([
    [
      state.runId,
      facts.flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : [])).join("\n"),
    ],
    ["Goal", settings.goal],
    ...digest(state),
    ["From the operator", state.steering.operator],
  ]);
}

function plays(arms: Arms): string {
  return listed(
    [...arms].map(
      ([name, arm]) => `${oneLine(name, NAME_CHARS)} (${plural(arm.plays, "iteration")})`,
    ),
  );
}
