/** The gateway as a vendor CLI meets it: one API's one path, answered in that API's own terms. */
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../../shared/base/files.ts";
import type { CoderStop, Unusable } from "../../../shared/events/events.ts";
import type { MeteredModel } from "../../../shared/events/settings.ts";
import { RunStopping } from "../../../shared/protocol/api.ts";
import type { Attempt } from "../attempt/session.ts";
import { showsToolCall } from "./events.ts";
import { CUT_OFF, type Fault, MOST_TRUNCATIONS, TRIES, waitMsAfter } from "./faults.ts";
import { forward, type Receipt } from "./gateway.ts";
import { paths, withoutCacheMarks } from "./requests.ts";
import { type Route, routeFor } from "./route.ts";
import { Signatures } from "./signatures.ts";
import { vet } from "./vet.ts";

interface Passed {
  response: Response;
  settled?: Promise<void>;
}

export class Relay {
  hasAnswered = false;
  /** The fault of the latest call, if it had one. */
  lastFault: Fault | undefined;
  /** Resolves when the coder may make no more calls. A CLI cannot be trusted to stop by itself. */
  readonly end = Promise.withResolvers<CoderStop | RunStopping>();
  readonly #model: MeteredModel;
  readonly #attempt: Attempt;
  readonly #route: Route;
  readonly #signatures = new Signatures();
  /** Failed and cut-off replies in a row, and when the vendor may next be asked. */
  #faults = 0;
  #truncations = 0;
  #readyAtMs = 0;
  #hasEnded = false;
  #hasCalledTool = false;
  #hasRefused = false;
  readonly #open: Promise<unknown>[] = [];
  /** What is already in the ledger: messages by their hashes, and objections. */
  readonly #seen = new Set<string>();

  constructor(model: MeteredModel, attempt: Attempt) {
    this.#model = model;
    this.#attempt = attempt;
    this.#route = routeFor(model, attempt, attempt.clock);
    void this.end.promise.then(() => {
      this.#hasEnded = true;
    });
  }

  /** Where a client whose base URL is the gateway's, with `/v1` as usual, sends its calls. */
  get path(): string {
    return paths[this.#model.api].replace(/^(\/v1)?/, "/v1");
  }

  get unusable(): Unusable | undefined {
    if (!this.hasAnswered || this.#hasCalledTool) return undefined;
    return this.#hasRefused ? "refused" : "no tool call";
  }

  answer(request: Request): Promise<Response> {
    const passed = this.#pass(request).catch((error: unknown): Passed => {
      if (!(error instanceof RunStopping)) throw error;
      this.end.resolve(error);
      return { response: this.#error(402, error.message) };
    });
    this.#open.push(passed.then(({ settled }) => settled).catch(() => {}));
    return passed.then(({ response }) => response);
  }

  /** A call goes on after its caller has left, until its usage has been read. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  async #pass(request: Request): Promise<Passed> {
    const { api, job, signal } = this.#attempt;
    if (this.#hasEnded) return { response: this.#error(402, "this coder has been stopped") };
    const fields = vet(this.#model, Object(await request.json().catch(() => undefined)));
    if (typeof fields === "string") {
      if (!this.#seen.has(fields)) await api.notice(job, fields);
      this.#seen.add(fields);
      return { response: this.#error(400, fields) };
    }
    await this.#record(fields.messages ?? fields.input);
    this.#signatures.restore(fields);
    // CLIs retry at their own pace, whatever the vendor asked for.
    await sleep(Math.max(0, this.#readyAtMs - performance.now()), undefined, {
      signal: AbortSignal.any([signal, request.signal]),
    });
    const { response, receipt } = await forward(this.#route, {
      ...{ fields, headers: request.headers, query: new URL(request.url).search },
      onEvent: (event) => {
        this.#signatures.see(event);
        this.#hasCalledTool ||= showsToolCall(event);
      },
    });
    const settled = receipt.then((final) => this.#learn(final));
    // The reply ends only once it has been learnt from, so that a retry cannot overtake its fault.
    const held = response?.body?.pipeThrough(new TransformStream({ flush: () => settled }));
    if (response) return { response: new Response(held, response), settled };
    await settled;
    const { refusal, fault } = await receipt;
    // Each API has its own way to say that there is no more money, which its clients do not retry.
    return {
      response: refusal
        ? this.#error(this.#model.api === "responses" ? 429 : 402, refusal.reason)
        : this.#error(502, `${fault?.message}`),
    };
  }

  async #learn({ refusal, fault, ending, isLowered }: Receipt): Promise<void> {
    if (refusal) return this.end.resolve(refusal);
    if (fault?.kind === "vendor")
      return this.end.resolve({ cause: "vendor", reason: fault.message });
    this.hasAnswered ||= !fault;
    this.lastFault = fault;
    this.#faults = fault ? this.#faults + 1 : 0;
    this.#hasRefused ||= ending === "refused";
    this.#truncations = ending === "truncated" && !isLowered ? this.#truncations + 1 : 0;
    const { vendor, model } = this.#model;
    const isOutage =
      fault?.kind === "passing" && (this.hasAnswered || this.#attempt.lease.hasAnswered);
    const isHopeless = this.#faults >= TRIES && !isOutage;
    const reason = this.#truncations >= MOST_TRUNCATIONS ? CUT_OFF : isHopeless && fault?.message;
    if (reason)
      return this.end.resolve({ cause: "fault", reason: `${vendor}/${model}: ${reason}` });
    if (fault?.kind === "passing")
      this.#readyAtMs = performance.now() + waitMsAfter(fault, this.#faults);
    if (fault) await this.#attempt.api.notice(this.#attempt.job, fault.message);
  }

  /** Each request repeats the whole history, of which only what is new is stored. */
  async #record(history: unknown): Promise<void> {
    for (const message of Array.isArray(history) ? history : []) {
      const text = withoutCacheMarks(message);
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
