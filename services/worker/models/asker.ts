/** Asks an attempt's model until it answers, within the iteration's time, and says why if it will not. */

import { setTimeout as sleep } from "node:timers/promises";
import { totalInputTokens, type Usage } from "../../../shared/base/money.ts";
import type { CoderStop } from "../../../shared/events/events.ts";
import type { MeteredModel } from "../../../shared/events/settings.ts";
import type { DirectorLease, IterationLease, ReviewLease } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import type { Clock } from "../attempt/clock.ts";
import { TRIES, waitMsAfter } from "../gateway/faults.ts";
import { type Route, routeFor } from "../gateway/route.ts";
import type { Conversation, Reply } from "./conversation.ts";
import { tryOnce } from "./try.ts";

/** `over` ends the iteration, and with a `coderStop` the coder's part in the run. */
export type Answer =
  { kind: "reply"; reply: Reply; tokens: number; isLowered: boolean | undefined } | Over;
export type Over = {
  kind: "over";
  coderStop?: CoderStop;
  isTimedOut?: boolean;
  /** What the vendor said, if it turned every call of the attempt away. */
  outage?: string;
};
export type Asking = Holding<IterationLease | DirectorLease | ReviewLease>;

/** A timer may fire a little early. With less time than this left, there is none. */
const SLACK_MS = 100;
/** No tokenizer gets this many bytes into a token, so a vendor that counts fewer has cut the prompt. */
const MOST_BYTES_PER_TOKEN = 12;
const WORTH_CHECKING_BYTES = 24_000;

export class Asker {
  readonly #attempt: Asking;
  readonly #route: Route;
  #hasAnswered = false;

  constructor(model: MeteredModel, attempt: Asking, clock: Clock) {
    this.#attempt = attempt;
    this.#route = routeFor(model, attempt, clock);
  }

  async ask(conversation: Conversation): Promise<Answer> {
    const { signal, lease } = this.#attempt;
    const { clock } = this.#route;
    // Coders wait for the director, so it does not sit out an outage.
    const isPatient = lease.kind !== "director" && (lease.hasAnswered || this.#hasAnswered);
    let outage: string | undefined;
    for (let tries = 1; clock.leftMs > SLACK_MS; tries++) {
      const { reply, refusal, fault, usage, isLowered, requestBytes } = await tryOnce(
        conversation,
        this.#route,
      );
      signal.throwIfAborted();
      if (refusal) return { kind: "over", coderStop: refusal };
      if (reply) {
        if (!this.#hasAnswered) await this.#checkCount(usage, requestBytes);
        this.#hasAnswered = true;
        const tokens = usage ? totalInputTokens(usage) + usage.output : requestBytes / 3;
        return { kind: "reply", reply, tokens, isLowered };
      }
      outage = fault?.message;
      if (!fault || clock.leftMs <= SLACK_MS) break;
      if (fault.kind === "vendor")
        return { kind: "over", coderStop: { cause: "vendor", reason: fault.message } };
      if (fault.kind === "context" && this.#hasAnswered)
        return this.end("the model's context is full");
      const waitMs = waitMsAfter(fault, tries);
      const isHopeless = !isPatient && (tries === TRIES || waitMs > clock.leftMs);
      if (fault.kind !== "passing" || isHopeless) return this.stopCoder(fault.message);
      await this.#notice(`${fault.message}; trying again in ${(waitMs / 1000).toFixed(1)} s`);
      await sleep(Math.min(waitMs, clock.leftMs), undefined, { signal });
    }
    const limit = "policies.iteration_timeout_seconds";
    if (!isPatient) return this.stopCoder(`gave no answer within ${limit}`);
    if (outage && !this.#hasAnswered) return { kind: "over", outage };
    return { ...(await this.end(`${limit} has run out`)), isTimedOut: true };
  }

  /** Ends the iteration. The next one starts from a fresh context. */
  async end(why: string): Promise<Over> {
    await this.#notice(`${why}, so the iteration ends`);
    return { kind: "over" };
  }

  stopCoder(reason: string): Over {
    const { vendor, model } = this.#route.model;
    return {
      kind: "over",
      coderStop: { cause: "fault", reason: `${vendor}/${model}: ${reason}` },
    };
  }

  async #checkCount(usage: Usage | undefined, bytes: number): Promise<void> {
    if (!usage)
      return this.#notice(
        "the vendor reports no usage, so each call is charged at its worst case. Have its gateway pass usage on",
      );
    const tokens = totalInputTokens(usage);
    if (bytes < WORTH_CHECKING_BYTES || tokens * MOST_BYTES_PER_TOKEN > bytes) return;
    const fix = "Raise the server's context size (for Ollama, OLLAMA_CONTEXT_LENGTH)";
    await this.#notice(
      `the vendor counted only ${tokens} tokens in ${bytes} bytes, so it has cut the prompt. ${fix}`,
    );
  }

  #notice(text: string): Promise<void> {
    return this.#attempt.api.notice(this.#attempt.job, text);
  }
}
