/** `override`: the operator's word in place of the gate's. It is recorded, and shown wherever it matters. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../shared/errors.ts";
import { Override } from "../../shared/ledger/events.ts";
import { type Result, say } from "../output.ts";
import { openRun, type Where } from "../run-handle.ts";
import { pawl, summaryResult } from "../summary.ts";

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
  if (!(await isTaken())) say(`That takes effect when the run goes on: ${pawl} resume ${run.args}`);
  return summaryResult(await run.state(), run, await run.isLive());
}
