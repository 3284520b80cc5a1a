/** A run's summary as a command's result. */
import { quote } from "shlex";
import { displayPath } from "../shared/config/source.ts";
import { kinds } from "../shared/kinds/kinds.ts";
import { LedgerReader } from "../shared/ledger/ledger.ts";
import { formatUsd } from "../shared/money.ts";
import { runPaths } from "../shared/run/directory.ts";
import { replay } from "../shared/run/fold.ts";
import { totalCharged } from "../shared/run/spend.ts";
import type { RunState } from "../shared/run/state.ts";
import { iterationsLeft, type Summary, summarize } from "../shared/run/summary.ts";
import { plural } from "../shared/text.ts";
import { type Result, table } from "./output.ts";

export function readState(runDir: string): RunState {
  using ledger = new LedgerReader(runPaths(runDir).database);
  return replay(ledger.events());
}

export function summaryResult(
  state: RunState,
  runDir: string,
  isLive: boolean,
): Result & { json: Summary } {
  const summary = summarize(state, runDir, isLive);
  const left = iterationsLeft(state);
  const lines = table([
    ["run", displayPath(runDir)],
    ["status", [summary.status, summary.stop_reason].filter(Boolean).join(": ")],
    ...kinds[state.kind].facts(state),
    ["work", `${plural(summary.iterations, "iteration")}${left > 0 ? `, ${left} left` : ""}`],
    [
      "spent",
      `${formatUsd(totalCharged(state.spend))} of ${formatUsd(state.settings.budgets.totalNanoUsd)}`,
    ],
  ]);
  return { json: summary, lines };
}

/** The command that would be of use next, as it can be pasted. */
export function nextStep({ status, run_dir }: Summary, state: RunState): string {
  const pawl = process.env.PAWL_COMMAND ?? "pawl";
  const run = quote(displayPath(run_dir));
  if (status === "done") return `See the result with: ${pawl} champion ${run}`;
  const isOutOfMoney = [...state.seats.values()].some(
    (seat) => seat.retirement?.cause === "budget",
  );
  const more = isOutOfMoney ? " --add-budget 1" : " --config FILE_WITH_MORE_WALL_SECONDS";
  return `Go on with: ${pawl} resume ${run}${status === "budget_exhausted" ? more : ""}`;
}
