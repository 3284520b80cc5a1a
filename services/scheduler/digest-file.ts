/** `digest.md`: where the run stands, for a person who looks in now and then. */

import { renameSync, writeFileSync } from "node:fs";
import { listed, oneLine, sections } from "../../shared/base/text.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { undecided } from "../../shared/run/approvals.ts";
import { describePlays } from "../../shared/run/bandit.ts";
import {
  recentNotes,
  recentVerdicts,
  watchdogFacts,
  workUnderWay,
} from "../../shared/run/digest.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { describeSpend } from "../../shared/run/spend.ts";
import { iterationsDone } from "../../shared/run/summary.ts";
import type { OwnedRun } from "./owned-run.ts";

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
  const { ending, settings, spend, models, clock } = state;
  const facts: [string, string | undefined][] = [
    ["as of", new Date(clock.latestMs).toISOString()],
    ["status", ending ? `${ending.status}: ${oneLine(ending.reason, REASON_CHARS)}` : "running"],
    ...state.kind.presenter.facts(state),
    ["spent", describeSpend(spend, settings.budgets.run.nanoUsd)],
    ...watchdogFacts(state),
    ["waiting for approval", listed(undecided(state).map(({ number }) => `#${number}`))],
    ["models", describePlays(models)],
  ];
  return sections([
    [
      state.runId,
      facts.flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : [])).join("\n"),
    ],
    ["Goal", settings.goal],
    ...(state.kind.presenter.digest?.(state) ?? [
      recentVerdicts(state),
      recentNotes(state),
      workUnderWay(state),
    ]),
    ["From the operator", state.steering.operator],
  ]);
}
