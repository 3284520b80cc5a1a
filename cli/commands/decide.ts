/** `approve` and `reject`: the operator's word on a candidate that was held. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../shared/errors.ts";
import type { Decision } from "../../shared/ledger/events.ts";
import type { Node, RunState } from "../../shared/run/state.ts";
import { iterationsLeft } from "../../shared/run/summary.ts";
import { type Result, say } from "../output.ts";
import { openRun, type Where } from "../run-handle.ts";
import { nextStep, summaryResult } from "../summary.ts";

const POLL_MS = 100;

export async function decide(
  decision: Decision,
  id: string,
  which: string | undefined,
  where: Where,
): Promise<Result> {
  const run = await openRun(id, where);
  const node = findHeld(await run.state(), which);
  await run.decide(node.id, decision);
  say(
    `#${node.number} is ${decision}${decision === "approved" ? ", and goes back to the gate" : ""}`,
  );
  const isTaken = (state: RunState): boolean => state.nodes.get(node.id)?.decision !== undefined;
  while ((await run.isLive()) && !isTaken(await run.state())) await sleep(POLL_MS);
  const state = await run.state();
  if (isTaken(state)) return summaryResult(state, run, await run.isLive());

  // With no iterations left a resume can spend nothing, so the decision may as well take effect now.
  if (state.ending?.status === "done" && iterationsLeft(state) === 0)
    return (await import("./run.ts")).resume(id, where);
  say(`That takes effect when the run goes on. ${nextStep(state, run)}`);
  return summaryResult(state, run, false);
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
