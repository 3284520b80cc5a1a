/** `approve` and `reject`: the operator's word on a candidate that was held. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { leaveDecision } from "../../services/scheduler/main.ts";
import { InputError } from "../../shared/errors.ts";
import type { Decision } from "../../shared/ledger/events.ts";
import { findRun, isOwned } from "../../shared/run/directory.ts";
import type { Node, RunState } from "../../shared/run/state.ts";
import { iterationsLeft } from "../../shared/run/summary.ts";
import { type Result, say } from "../output.ts";
import { nextStep, readState, summaryResult } from "../summary.ts";

const POLL_MS = 50;

export async function decide(
  decision: Decision,
  id: string,
  which: string | undefined,
  options: { runsDir: string },
): Promise<Result> {
  const dir = findRun(id, options.runsDir);
  const node = findHeld(readState(dir), which);
  const request = leaveDecision(dir, node.id, decision);
  say(
    `#${node.number} is ${decision}${decision === "approved" ? ", and goes back to the gate" : ""}`,
  );
  while (isOwned(dir) && existsSync(request)) await sleep(POLL_MS);
  const state = readState(dir);
  if (!existsSync(request)) return summaryResult(state, dir, isOwned(dir));

  // With no iterations left a resume can spend nothing, so the decision may as well take effect now.
  if (state.ending && iterationsLeft(state) === 0 && state.ending.status === "done") {
    return (await import("./run.ts")).resume(dir, options);
  }
  const result = summaryResult(state, dir, false);
  say(`That takes effect when the run goes on. ${nextStep(result.json, state)}`);
  return result;
}

/** `which` is a node's number or the start of its hash. It may be left out when only one is held. */
function findHeld({ held }: RunState, which: string | undefined): Node {
  const matches = [...held].filter(
    ({ id, number }) =>
      which === undefined ||
      which.replace(/^#/, "") === String(number) ||
      (which.length >= 6 && id.startsWith(which)),
  );
  const [node] = matches;
  if (node && matches.length === 1) return node;
  if (held.size === 0) throw new InputError("nothing in this run is held.");
  throw new InputError(
    `name one of the held candidates: ${[...held].map(({ number }) => number).join(", ")}`,
  );
}
