/** `steer`, `pause` and `stop`. Each leaves a file in the run's directory, as a person could. */
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readSteeringFile, writeSteering } from "../../services/scheduler/main.ts";
import { InputError } from "../../shared/errors.ts";
import { findRun, isOwned, runPaths } from "../../shared/run/directory.ts";
import { type Result, say } from "../output.ts";
import { readState } from "../summary.ts";
import { status } from "./inspect.ts";

interface Options {
  runsDir: string;
}

const STOP_WAIT_MS = 60_000;
const POLL_MS = 50;

export function steer(
  id: string,
  words: string[],
  { runsDir, replace, clear }: Options & { replace?: boolean; clear?: boolean },
): Result {
  const dir = findRun(id, runsDir);
  const text = words.join(" ").trim();
  if (clear && text) throw new InputError("--clear takes no text. Use --replace for that.");
  if (replace && !text) throw new InputError("--replace needs the new text. --clear needs none.");
  const isChange = text !== "" || clear === true;
  const operator = isChange
    ? writeSteering(dir, text, Boolean(replace ?? clear))
    : readSteeringFile(dir);
  if (isChange)
    say(
      `Coders will see this ${isOwned(dir) ? "at their next iterations" : "when the run is resumed"}.`,
    );
  const { director } = readState(dir).steering;
  return {
    json: { operator, director },
    lines: [
      operator || "(no steering)",
      ...(director ? [`\nFrom the director:\n${director}`] : []),
    ],
  };
}

export async function pause(id: string, options: Options): Promise<Result> {
  const dir = findRun(id, options.runsDir);
  if (isOwned(dir))
    say("pausing once the iterations under way have finished; Ctrl-C ends only this wait");
  await askUntilEnded(dir, runPaths(dir).pause, Number.POSITIVE_INFINITY);
  return status(dir, options);
}

export async function stop(id: string, options: Options): Promise<Result> {
  const dir = findRun(id, options.runsDir);
  await askUntilEnded(dir, runPaths(dir).stop, STOP_WAIT_MS);
  return status(dir, options);
}

async function askUntilEnded(dir: string, request: string, waitMs: number): Promise<void> {
  if (!isOwned(dir)) say("note: the run is not running");
  const deadlineMs = performance.now() + waitMs;
  while (isOwned(dir)) {
    if (performance.now() > deadlineMs)
      throw new Error(
        "the run's process has not ended. It is safe to kill it: resume loses nothing.",
      );
    // Asked again each time, since an owner that is just starting clears any earlier request.
    writeFileSync(request, "");
    await sleep(POLL_MS);
  }
}
