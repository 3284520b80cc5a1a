/**
 * `--detach` on this machine. The same command is started again in a session of its own, and the
 * first process speaks for it until it owns the run. Bad input so fails in the foreground.
 */
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import type { OwnedRun } from "../../services/scheduler/main.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { type Result, say, sayTo } from "../io/output.ts";
import { localPlace, pawl, summaryResult } from "../io/summary.ts";

type Message = { line: string } | { result: Result };

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Whether this is the second process. */
export const isDetached: boolean = Boolean(process.env.PAWL_DETACHED && process.send);

/**
 * Gives the run's summary once it is owned, or the second process's failure. In the second process
 * it gives nothing, and the caller goes on to do the work.
 */
export async function leaveToChild(): Promise<Result | undefined> {
  if (!isDetached) return startChild();
  delete process.env.PAWL_DETACHED;
  // Lines take the same channel as the summary, so that none arrives after it.
  sayTo((line) => void send({ line }));
  return undefined;
}

async function startChild(): Promise<Result> {
  const [script = "", ...args] = process.argv.slice(1);
  const child = spawn(process.execPath, [...process.execArgv, script, "--json", ...args], {
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    env: { ...process.env, PAWL_DETACHED: "1", PAWL_ATTACHED: undefined },
  });
  const { promise, resolve, reject } = Promise.withResolvers<Result>();
  let printed = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    printed += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => say(text.trimEnd()));
  child.on("message", (message: Message) =>
    "line" in message ? say(message.line) : resolve(message.result),
  );
  child.on("error", reject).on("close", (code, signal) => {
    if (printed && code !== null) resolve({ json: JSON.parse(printed), lines: [], exitCode: code });
    else reject(new Error(`the run did not start: its process ended with ${signal ?? code}.`));
  });
  // Until the run is owned, Ctrl-C must still prevent it.
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    return await promise;
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
    if (child.connected) child.disconnect();
    child.stdout?.destroy();
    child.stderr?.destroy();
    child.unref();
  }
}

/** In the second process: lets the first one go. What is said later is kept in the run's directory. */
export async function handOver({ state, dir }: OwnedRun): Promise<void> {
  const place = localPlace(dir);
  const { json, lines } = summaryResult(state, place, true);
  say(`Watch it with: ${pawl} attach ${place.args}\n`);
  sayTo((line) => {
    try {
      appendFileSync(runPaths(dir).progress, `${line}\n`);
    } catch {
      // A log that cannot be written is dropped. The ledger's own failure is what stops the run.
    }
  });
  await send({ result: { json, lines: [...lines] } });
}

/** A first process that has gone is no reason to give up the run. */
function send(message: Message): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}
