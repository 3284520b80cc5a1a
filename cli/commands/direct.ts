/** `steer`, `pause` and `stop`. Each leaves a file in the run's directory, as a person could. */

import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../shared/base/errors.ts";
import type { Halt } from "../../shared/run/halt.ts";
import { type Result, say } from "../io/output.ts";
import type { RunHandle } from "../io/run-handle.ts";
import { openRun, type Where } from "../run/open.ts";
import { readStatus } from "./inspect.ts";

const STOP_WAIT_MS = 60_000;
const POLL_MS = 100;

export async function steer(
  id: string,
  words: string[],
  options: Where & { replace?: boolean; clear?: boolean },
): Promise<Result> {
  const { replace, clear } = options;
  const run = await openRun(id, options);
  const text = words.join(" ").trim();
  if (clear && text) throw new InputError("--clear takes no text. Use --replace for that.");
  if (replace && !text) throw new InputError("--replace needs the new text. --clear needs none.");
  const isChange = text !== "" || clear === true;
  const operator = await (isChange ? run.steer(text, Boolean(replace ?? clear)) : run.steering());
  if (isChange)
    say(
      `Coders will see this ${(await run.isLive()) ? "at their next iterations" : "when the run is resumed"}.`,
    );
  const { director } = (await run.state()).steering;
  return {
    json: { operator, director },
    lines: [
      operator || "(no steering)",
      ...(director ? [`\nFrom the director:\n${director}`] : []),
    ],
  };
}

export async function pause(id: string, where: Where): Promise<Result> {
  const run = await openRun(id, where);
  if (await run.isLive())
    say("pausing once the iterations under way have finished; Ctrl-C ends only this wait");
  return halt(run, "pause", Number.POSITIVE_INFINITY);
}

export async function stop(id: string, options: Where & { now?: boolean }): Promise<Result> {
  const run = await openRun(id, options);
  if (options.now) return halt(run, "stop-now", STOP_WAIT_MS);
  if (!(await run.isLive()) || (await run.state()).spend.open.size === 0)
    return halt(run, "stop", STOP_WAIT_MS);
  say("stopping once the open model calls have ended; with --now, each would be charged in full");
  return halt(run, "stop", Number.POSITIVE_INFINITY);
}

async function halt(run: RunHandle, how: Halt, waitMs: number): Promise<Result> {
  if (!(await run.isLive())) {
    say("note: the run is not running");
    // A fleet would otherwise take an interrupted run up again, and go on spending.
    if (!(await run.state()).ending) await run.halt(how);
  }
  const deadlineMs = performance.now() + waitMs;
  while (await run.isLive()) {
    if (performance.now() > deadlineMs)
      throw new Error(
        "the run's process has not ended. It is safe to kill it: resume loses nothing.",
      );
    // Asked again each time, since a resume that is just starting clears any earlier request.
    await run.halt(how);
    await sleep(POLL_MS);
  }
  return readStatus(run);
}
