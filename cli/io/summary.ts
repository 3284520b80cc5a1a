/** A run's summary as a command's result. */

import { join } from "node:path";
import { quote } from "shlex";
import { kinds } from "../../kinds/index.ts";
import { errorMessage, InputError } from "../../shared/base/errors.ts";
import { formatUsd } from "../../shared/base/money.ts";
import { listed, plural } from "../../shared/base/text.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { undecided } from "../../shared/run/approvals.ts";
import { watchdogFacts } from "../../shared/run/digest.ts";
import { replay } from "../../shared/run/fold.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { chargedBy, describeSpend } from "../../shared/run/spend.ts";
import { iterationsLeft, type Summary, summarize } from "../../shared/run/summary.ts";
import type { Node } from "../../shared/run/work.ts";
import { type Result, table } from "./output.ts";

export const pawl = process.env.PAWL_COMMAND ?? "pawl";

/** Where a run is: its directory or its URL, and the arguments that name it in a command. */
export interface Place {
  dir: string;
  args: string;
}

export function localPlace(dir: string): Place {
  return { dir, args: quote(displayPath(dir)) };
}

export function readState(runDir: string): RunState {
  const { database } = runPaths(runDir);
  try {
    using ledger = new LedgerReader(database);
    return replay(kinds, ledger.events());
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new Error(
      `cannot read ${displayPath(database)} (${errorMessage(error)}). "pawl audit" says where it is damaged.`,
    );
  }
}

export function summaryResult(
  state: RunState,
  place: Place,
  isLive: boolean,
): Result & { json: Summary } {
  const summary = summarize(state, place.dir, isLive);
  const left = iterationsLeft(state);
  const unmetered = summary.unmetered.length > 0 ? `; unmetered: ${listed(summary.unmetered)}` : "";
  const lines = table([
    ["run", URL.canParse(place.dir) ? place.args : displayPath(place.dir)],
    ["status", [summary.status, summary.stop_reason].filter(Boolean).join(": ")],
    ...state.kind.presenter.facts(state),
    ...[...state.held].map((node): [string, string] => ["held", heldLine(node, place)]),
    ...askedFacts(state, place),
    [
      "work",
      `${plural(summary.iterations, "iteration")}${left > 0 && Number.isFinite(left) ? `, ${left} left` : ""}`,
    ],
    ...watchdogFacts(state),
    ["spent", describeSpend(state.spend, state.settings.budgets.run.nanoUsd) + unmetered],
    ...(["role", "model", "coder"] as const).flatMap((group): [string, string][] => {
      const shares = chargedBy(state.spend, group).map(
        ([name, { nanoUsd }]) => `${name} ${formatUsd(nanoUsd)}`,
      );
      return shares.length > 0 ? [[`  by ${group}`, listed(shares)]] : [];
    }),
  ]);
  return { json: summary, lines };
}

/** Each command stands whole, so that either can be pasted. */
export function decisions(run: string, which = ""): string {
  return `${pawl} approve ${run} ${which} or ${pawl} reject ${run} ${which}`;
}

function askedFacts({ approvals: { awaiting } }: RunState, { args }: Place): [string, string][] {
  if (!awaiting) return [];
  const { node, question } = awaiting;
  const commands = decisions(args, node.id.slice(0, 12));
  return [
    ["asking", `#${node.number}, whose source is in report.html: ${question}\n  ${commands}`],
  ];
}

function heldLine({ number, evidence }: Node, { args }: Place): string {
  const commands = decisions(args, `${number}`);
  return [`#${number}, whose source is in report.html: ${commands}`, ...evidence].join("\n  ");
}

/** The command that would be of use next, as it can be pasted. */
export function nextStep(state: RunState, { dir, args: run }: Place): string {
  const status = state.ending?.status;
  if (status === "awaiting_approval")
    return `Decide with: ${decisions(run, undecided(state).at(-1)?.id.slice(0, 12))}`;
  const hasDocuments = "documents" in state.kind.presenter.result;
  if (status === "done" && hasDocuments && URL.canParse(dir))
    return `Bring back its results.md with: ${pawl} fetch ${run}`;
  if (status === "done")
    return hasDocuments
      ? `See the result in: ${join(displayPath(dir), "results.md")}`
      : `See the result with: ${pawl} ${state.kind.name === "optimize" ? "champion" : "report"} ${run}`;
  const isOutOfMoney = state.ending?.reason.includes("$");
  const more = isOutOfMoney ? " --add-budget 1" : " --config FILE_WITH_A_HIGHER_LIMIT";
  return `Go on with: ${pawl} resume ${run}${status === "budget_exhausted" ? more : ""}`;
}

/** The fleet's run and a copy of it would each think that its approvals and rations were unspent. */
export function refuseFork({ sandbox, problem, runId }: RunState): void {
  if (sandbox.asked !== "fleet" || !problem.remote?.authority) return;
  const fix = `Add --server, or start a new run with "learn_from: ${runId}".`;
  throw new InputError(
    `this is a copy of a fleet's run, and only the fleet may spend its rations. ${fix}`,
  );
}
