/** A model under the budget: every try is reserved before it is made, and settled afterwards. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Retirement } from "../../../shared/ledger/events.ts";
import { costOf, formatUsd, worstCaseOf } from "../../../shared/money.ts";
import type { LoopAgent } from "../../../shared/run/settings.ts";
import type { Attempt } from "../desk.ts";
import type { ToolSpec } from "../tools/tool.ts";
import { callChat, type Message, type Reply, type Request, requestFor } from "./chat.ts";
import { classify, type Fault } from "./faults.ts";

/** `over` ends the iteration, and with a retirement the coder's part in the run. */
export type Answer = { kind: "reply"; reply: Reply } | { kind: "over"; retirement?: Retirement };

const TRIES = 5;
const FIRST_BACKOFF_MS = 500;
/** A token is at least one byte. This covers what a vendor's template adds around the request. */
const TEMPLATE_TOKENS = 512;
const NO_USAGE = { input: 0, cachedInput: 0, output: 0 };

export class MeteredModel {
  readonly #agent: LoopAgent;
  readonly #attempt: Attempt;
  #callCount = 0;
  /** Only time spent on the model counts, and not time at the gate or waiting for budget. */
  #leftMs: number;

  constructor(agent: LoopAgent, attempt: Attempt) {
    this.#agent = agent;
    this.#attempt = attempt;
    this.#leftMs = attempt.lease.policies.iterationMs;
  }

  async ask(messages: Message[], tools: ToolSpec[]): Promise<Answer> {
    const { api, job, signal, log } = this.#attempt;
    const request = requestFor(this.#agent, messages, tools);
    const isFirst = this.#callCount === 0;
    for (let tries = 1; this.#leftMs > 0; tries++) {
      const result = await this.#try(request);
      if (result.kind !== "fault") return result;
      log.warn({ ...job, ...result }, "model call failed");
      if (this.#leftMs <= 0) break;
      if (result.isContextFull && !isFirst) {
        await api.note(job, "the model's context is full, so the iteration ends");
        return { kind: "over" };
      }
      const waitMs = result.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (tries - 1);
      if (!result.isPassing || tries === TRIES || waitMs > this.#leftMs)
        return this.retire(result.message);
      await api.note(job, `${result.message}; trying again in ${waitMs / 1000} s`);
      this.#leftMs -= waitMs;
      await sleep(waitMs, undefined, { signal });
    }
    const timedOut = "within policies.iteration_timeout_seconds";
    if (isFirst) return this.retire(`gave no answer ${timedOut}`);
    await api.note(job, `the iteration did not end ${timedOut}`);
    return { kind: "over" };
  }

  async #try(request: Request): Promise<Answer | Fault> {
    const { api, job, signal } = this.#attempt;
    const { keyVariable, maxOutputTokens: outputTokens, price } = this.#agent;
    const key = keyVariable ? process.env[keyVariable]?.trim() : "no-key";
    if (!key) return this.retire(`${keyVariable} is not set`);

    const id = `${job.attemptId}.${++this.#callCount}`;
    const inputTokens = Buffer.byteLength(JSON.stringify(request)) + TEMPLATE_TOKENS;
    const refusal = await api.reserve(job, { id, inputTokens, outputTokens }, signal);
    if (refusal) return { kind: "over", retirement: { cause: "budget", reason: refusal.refused } };

    const startedAtMs = performance.now();
    const deadline = AbortSignal.timeout(Math.ceil(this.#leftMs));
    const result = await callChat(
      this.#agent,
      key,
      request,
      AbortSignal.any([signal, deadline]),
    ).catch((error: unknown) => classify(error, key));
    this.#leftMs = deadline.aborted ? 0 : this.#leftMs - (performance.now() - startedAtMs);
    const usage = "kind" in result ? (result.isFree ? NO_USAGE : undefined) : result.usage;
    await api.settle(job.runId, id, usage);
    signal.throwIfAborted();
    if ("kind" in result) return result;

    const reserved = worstCaseOf(inputTokens, outputTokens, price);
    if (!usage || costOf(usage, price) <= reserved) return { kind: "reply", reply: result };
    const billed = `billed ${formatUsd(costOf(usage, price))} for a call that could cost ${formatUsd(reserved)}`;
    return this.retire(
      `${billed}. If it ignores the output limit, change the provider's output_limit_field`,
    );
  }

  retire(reason: string): Answer & { kind: "over" } {
    const { vendor, model } = this.#agent;
    return {
      kind: "over",
      retirement: { cause: "fault", reason: `${vendor}/${model}: ${reason}` },
    };
  }
}
