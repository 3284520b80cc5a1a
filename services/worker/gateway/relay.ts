/** The gateway as a vendor CLI meets it: one API's one path, answered in that API's own terms. */
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../../shared/files.ts";
import type { Retirement } from "../../../shared/ledger/events.ts";
import type { MeteredModel } from "../../../shared/run/settings.ts";
import type { Attempt, Desk } from "../desk.ts";
import { CUT_OFF, type Fault, MOST_TRUNCATIONS, TRIES, waitMsAfter } from "./faults.ts";
import { forward, type Receipt, type Route } from "./gateway.ts";
import { routeFor } from "./route.ts";
import { vet } from "./vet.ts";

/** A reply that is nearly done when time runs out is worth its true price, not its worst case. */
const GRACE_MS = 3_000;
const paths = { chat: "/chat/completions", messages: "/v1/messages", responses: "/responses" };

export class Relay {
  hasAnswered = false;
  /** The fault of the latest call, if it had one. */
  lastFault: Fault | undefined;
  /** Resolves when the coder may make no more calls. A CLI cannot be trusted to stop by itself. */
  readonly retirement = Promise.withResolvers<Retirement>();
  readonly #model: MeteredModel;
  readonly #attempt: Attempt;
  readonly #route: Route;
  readonly #desk: Desk;
  /** Failed and cut-off replies in a row, and when the vendor may next be asked. */
  #faults = 0;
  #truncations = 0;
  #readyAtMs = 0;
  #isRetired = false;
  readonly #open: Promise<unknown>[] = [];
  /** What is already in the ledger: messages by their hashes, and objections. */
  readonly #seen = new Set<string>();

  constructor(model: MeteredModel, desk: Desk) {
    const { attempt } = desk;
    this.#desk = desk;
    this.#model = model;
    this.#attempt = attempt;
    this.#route = routeFor(model, attempt);
    void this.retirement.promise.then(() => {
      this.#isRetired = true;
    });
  }

  /** Where a client whose base URL is the gateway's, with `/v1` as usual, sends its calls. */
  get path(): string {
    return paths[this.#model.api].replace(/^(\/v1)?/, "/v1");
  }

  answer(request: Request): Promise<Response> {
    const passed = this.#pass(request);
    this.#open.push(passed.then(({ settled }) => settled).catch(() => {}));
    return passed.then(({ response }) => response);
  }

  /** A call goes on after its caller has left, until its usage has been read. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  async #pass(request: Request): Promise<{ response: Response; settled?: Promise<void> }> {
    const { api, job, signal } = this.#attempt;
    if (this.#isRetired) return { response: this.#error(402, "this coder has been stopped") };
    const fields = vet(this.#model, Object(await request.json().catch(() => undefined)));
    if (typeof fields === "string") {
      if (!this.#seen.has(fields)) await api.notice(job, fields);
      this.#seen.add(fields);
      return { response: this.#error(400, fields) };
    }
    await this.#record(fields.messages ?? fields.input);
    const { baseUrl, api: dialect } = this.#model;
    const base = baseUrl.replace(dialect === "messages" ? /(\/v1)?\/?$/ : /\/?$/, "");
    const url = base + paths[dialect] + new URL(request.url).search;
    const upstream = new Request(url, {
      method: "POST",
      headers: request.headers,
      body: JSON.stringify(fields),
    });
    // CLIs retry at their own pace, whatever the vendor asked for.
    await sleep(Math.max(0, this.#readyAtMs - performance.now()), undefined, {
      signal: AbortSignal.any([signal, request.signal]),
    });
    const { response, receipt } = await forward(
      this.#route,
      upstream,
      Math.max(0, this.#desk.leftMs) + GRACE_MS,
    );
    const settled = receipt.then((final) => this.#learn(final));
    // The reply ends only once it has been learnt from, so that a retry cannot overtake its fault.
    const held = response?.body?.pipeThrough(new TransformStream({ flush: () => settled }));
    if (response) return { response: new Response(held, response), settled };
    await settled;
    const { refusal, fault } = await receipt;
    // Each API has its own way to say that there is no more money, which its clients do not retry.
    return {
      response: refusal
        ? this.#error(dialect === "responses" ? 429 : 402, refusal.refused)
        : this.#error(502, `${fault?.message}`),
    };
  }

  async #learn({ refusal, fault, isTruncated }: Receipt): Promise<void> {
    if (refusal) return this.retirement.resolve({ cause: refusal.cause, reason: refusal.refused });
    if (fault?.kind === "vendor")
      return this.retirement.resolve({ cause: "vendor", reason: fault.message });
    this.hasAnswered ||= !fault;
    this.lastFault = fault;
    this.#faults = fault ? this.#faults + 1 : 0;
    this.#truncations = isTruncated ? this.#truncations + 1 : 0;
    const { vendor, model } = this.#model;
    const isOutage =
      fault?.kind === "passing" && (this.hasAnswered || this.#attempt.lease.hasAnswered);
    const isHopeless = this.#faults >= TRIES && !isOutage;
    const reason = this.#truncations >= MOST_TRUNCATIONS ? CUT_OFF : isHopeless && fault?.message;
    if (reason)
      return this.retirement.resolve({ cause: "fault", reason: `${vendor}/${model}: ${reason}` });
    if (fault?.kind === "passing")
      this.#readyAtMs = performance.now() + waitMsAfter(fault, this.#faults);
    if (fault) await this.#attempt.api.notice(this.#attempt.job, fault.message);
  }

  /** Each request repeats the whole history, of which only what is new is stored. */
  async #record(history: unknown): Promise<void> {
    for (const message of Array.isArray(history) ? history : []) {
      const text = JSON.stringify(message, (name, value) =>
        name === "cache_control" ? undefined : value,
      );
      if (this.#seen.has(sha256(text))) continue;
      this.#seen.add(sha256(text));
      await this.#attempt.api.record(this.#attempt.job, "agent", text);
    }
  }

  #error(status: number, message: string): Response {
    const type =
      status === 400
        ? "invalid_request_error"
        : status === 502
          ? "api_error"
          : "insufficient_quota";
    const headers = { "x-should-retry": String(status === 502) };
    return Response.json(
      { type: "error", error: { type, code: type, message } },
      { status, headers },
    );
  }
}
