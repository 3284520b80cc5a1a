/** `override`: the operator's word in place of the gate's. It is recorded, and shown wherever it matters. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { explore } from "../../kinds/explore/index.ts";
import { InputError } from "../../shared/base/errors.ts";
import { Override } from "../../shared/events/events.ts";
import { isOfKind } from "../../shared/run/kind.ts";
import { hasNoWorkLeft } from "../../shared/run/summary.ts";
import { type Result, say } from "../io/output.ts";
import { pawl, summaryResult } from "../io/summary.ts";
import { openRun, type Where } from "../run/open.ts";

const POLL_MS = 100;

export async function override(
  id: string,
  subject: string,
  status: string,
  { reason, ...where }: Where & { reason: string },
): Promise<Result> {
  const { data: word } = Override.safeParse({ ticket: randomUUID(), subject, status, reason });
  if (!word) throw new InputError("that is too long. A reason may have 2000 characters.");
  const run = await openRun(id, where);
  await run.override(word);
  const isTaken = async (): Promise<boolean> => (await run.state()).overrides.has(word.ticket);
  while ((await run.isLive()) && !(await isTaken())) await sleep(POLL_MS);
  const state = await run.state();
  // What makes more work is for the operator to start.
  if (
    !(await isTaken()) &&
    isOfKind(state, explore) &&
    !["unblocked", "reopened"].includes(status) &&
    hasNoWorkLeft(state)
  )
    return (await import("./run.ts")).resume(id, { ...where, isOver: true });
  if (!(await isTaken())) say(`That takes effect when the run goes on: ${pawl} resume ${run.args}`);
  return summaryResult(await run.state(), run, await run.isLive());
}
