/** Tells the operator, by webhook and command. What has not been told is in the ledger, so a crash drops none. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import pRetry, { AbortError } from "p-retry";
import { errorMessage } from "../../shared/base/errors.ts";
import { oneLine } from "../../shared/base/text.ts";
import type { RunState } from "../../shared/run/kind.ts";
import type { News } from "../../shared/run/oversight.ts";
import { summarize } from "../../shared/run/summary.ts";
import { findKey } from "../../shared/vendors/keys.ts";
import type { OwnedRun } from "./owned-run.ts";

const TIMEOUT_MS = 10_000;
const RETRIES = { retries: 2, minTimeout: 500, factor: 4 };
const ERROR_CHARS = 200;

export class Notifier {
  readonly #run: OwnedRun;
  #sending: Promise<void> | undefined;

  constructor(run: OwnedRun) {
    this.#run = run;
  }

  /** Resolves when all news so far has been told, or has failed to be. The run never waits for it. */
  send(): Promise<void> {
    this.#sending ??= this.#drain()
      .catch((error: unknown) => this.#run.fail(error))
      .finally(() => {
        this.#sending = undefined;
      });
    return this.#sending;
  }

  async #drain(): Promise<void> {
    const { state, dir } = this.#run;
    let hasFailed = false;
    for (let [news] = state.untold; news; [news] = state.untold) {
      // A hook that is down is not tried for a champion that has already been beaten.
      const isStale =
        news.topic === "champion" &&
        state.untold.slice(1).some(({ topic }) => topic === "champion");
      const error: string | undefined = await tell(state, dir, news, hasFailed && isStale);
      hasFailed = error !== undefined || (hasFailed && isStale);
      this.#run.commit([{ type: "operator.told", about: news.about, error }]);
    }
  }
}

/** The ledger may be what has failed, so this goes round it. */
export async function tellOfFailure({ state, dir, head }: OwnedRun, error: unknown): Promise<void> {
  if (!state.settings.notify.topics.includes("end")) return;
  const ending = { status: "failed", reason: errorMessage(error) } as const;
  const news = { about: head.length + 1, topic: "end", text: `failed: ${ending.reason}` } as const;
  await tell({ ...state, ending }, dir, news);
}

/** Gives what went wrong, if anything did. */
async function tell(
  state: RunState,
  dir: string,
  news: News,
  skipsHook = false,
): Promise<string | undefined> {
  const { webhookVariable, webhook, command } = state.settings.notify;
  const text = `Pawl ${state.runId}: ${news.text}`;
  const body = JSON.stringify({
    id: `${state.runId}:${news.about}`,
    event: news.topic,
    text,
    summary: summarize(state, dir, true),
  });
  const url = webhookVariable ? findKey(webhookVariable)?.key : webhook;
  const env = { ...process.env, PAWL_EVENT: news.topic, PAWL_TEXT: text, PAWL_RUN_DIR: dir };
  const errors = await Promise.all([
    url && !skipsHook && pRetry(() => post(url, body), RETRIES).catch(errorMessage),
    webhookVariable && !url && `${webhookVariable} is not set`,
    command && run(command, env, body),
  ]);
  return oneLine(errors.filter(Boolean).join("; "), ERROR_CHARS) || undefined;
}

/** The address may be a secret, so no message holds it. */
async function post(url: string, body: string): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(new Error("the webhook could not be reached")));
  await response.body?.cancel();
  if (response.ok) return;
  const error = new Error(`the webhook answered ${response.status}`);
  throw response.status === 429 || response.status >= 500 ? error : new AbortError(error);
}

async function run(
  { argv: [program = "", ...args], cwd }: { argv: string[]; cwd: string },
  env: NodeJS.ProcessEnv,
  input: string,
): Promise<string | undefined> {
  const running = promisify(execFile)(program, args, {
    cwd,
    env,
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  // A command need not read what it is sent.
  running.child.stdin?.on("error", () => {}).end(input);
  return running.then(() => undefined, errorMessage);
}
