/** What the package exports. It is public, so it stays small. */

import type { z } from "zod";
import type { kinds } from "../kinds/index.ts";
import type { Event, Outcome } from "../shared/events/events.ts";
import type { StepResult } from "../shared/events/steps.ts";
import { findRun, isOwned, runPaths } from "../shared/ledger/directory.ts";
import { LedgerReader } from "../shared/ledger/ledger.ts";
import type { Kind } from "../shared/run/kind.ts";
import { type Summary as CommonSummary, summarize } from "../shared/run/summary.ts";
import type { Asked } from "../shared/sandbox/choose.ts";
import { readState } from "./io/summary.ts";

export { InputError } from "../shared/base/errors.ts";

/** The ledger's own types leave each kind's records open, and these fill them in. */
type Records<Name extends keyof Kind["schemas"]> = z.infer<(typeof kinds)[number]["schemas"][Name]>;
type With<Base, Fields> = Omit<Base, keyof Fields> & Fields;
type TypedOutcome<Given> = Given extends { kind: "done" }
  ? With<Given, { result?: StepResult<Records<"outcome">> }>
  : Given;
interface TypedFields {
  "run.started": { problem: Records<"problem"> };
  "node.proposed": { content?: Records<"content"> };
  "node.settled": { verdict: Records<"verdict"> };
  "attempt.ended": { outcome: TypedOutcome<Outcome> };
}
type Typed<Given> = Given extends { type: keyof TypedFields }
  ? With<Given, TypedFields[Given["type"]]>
  : Given;

export type LedgerEvent = Typed<Event>;
/** What `--json` prints. Each kind of run adds keys of its own. */
export type Summary = CommonSummary & Record<string, unknown>;

export interface Options {
  /** Where runs are kept: `runs`, by default. */
  runsDir?: string;
}

/**
 * Runs a run file to its end in this process, as `pawl run` does: progress goes to stderr, and a
 * signal stops it in order. A run that fails resolves too, with its status. Bad input rejects with
 * an `InputError`.
 */
export async function run(
  file: string,
  { runsDir = "runs", sandbox }: Options & { sandbox?: Asked } = {},
): Promise<Summary> {
  const { json } = await (await import("./commands/run.ts")).run(file, { runsDir, sandbox });
  return json as Summary;
}

/** `run` is a run's id or directory. It may be running. */
export function readSummary(run: string, { runsDir = "runs" }: Options = {}): Summary {
  const dir = findRun(run, runsDir);
  return { ...summarize(readState(dir), dir, isOwned(dir)) };
}

/** Its events so far, oldest first. */
export function* readLedger(
  run: string,
  { runsDir = "runs" }: Options = {},
): Generator<LedgerEvent> {
  using ledger = new LedgerReader(runPaths(findRun(run, runsDir)).database);
  yield* ledger.events() as Generator<LedgerEvent>;
}
