/** The gateway as a vendor CLI meets it: one API's one path, answered in that API's own terms. */
import { sha256 } from "../../../shared/files.ts";
import type { Retirement } from "../../../shared/ledger/events.ts";
import type { MeteredModel } from "../../../shared/run/settings.ts";
import type { Attempt } from "../desk.ts";
import { forward, type Receipt, type Route } from "./gateway.ts";
import { routeFor } from "./route.ts";
import { vet } from "./vet.ts";

const paths = { chat: "/chat/completions", messages: "/v1/messages", responses: "/responses" };

export class Relay {
  hasAnswered = false;
  lastFault: string | undefined;
  /** Resolves when the coder may make no more calls. A CLI cannot be trusted to stop by itself. */
  readonly retirement = Promise.withResolvers<Retirement>();
  readonly #model: MeteredModel;
  readonly #attempt: Attempt;
  readonly #route: Route;
  readonly #open: Promise<unknown>[] = [];
  readonly #recorded = new Set<string>();

  constructor(model: MeteredModel, attempt: Attempt) {
    this.#model = model;
    this.#attempt = attempt;
    this.#route = routeFor(model, attempt);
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
    const { api, job, lease } = this.#attempt;
    const fields = vet(this.#model, Object(await request.json().catch(() => undefined)));
    if (typeof fields === "string") {
      await api.note(job, fields);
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
    const { response, receipt } = await forward(this.#route, upstream, lease.policies.iterationMs);
    const settled = receipt.then((final) => this.#learn(final));
    if (response) return { response, settled };
    await settled;
    const { refusal, fault } = await receipt;
    // Each API has its own way to say that there is no more money, which its clients do not retry.
    return {
      response: refusal
        ? this.#error(dialect === "responses" ? 429 : 402, refusal.refused)
        : this.#error(502, `${fault?.message}`),
    };
  }

  async #learn({ refusal, fault }: Receipt): Promise<void> {
    if (refusal) return this.retirement.resolve({ cause: refusal.cause, reason: refusal.refused });
    if (fault?.kind === "vendor")
      return this.retirement.resolve({ cause: "vendor", reason: fault.message });
    this.hasAnswered ||= !fault;
    this.lastFault = fault?.message ?? this.lastFault;
    if (fault) await this.#attempt.api.note(this.#attempt.job, fault.message);
  }

  /** Each request repeats the whole history, of which only what is new is stored. */
  async #record(history: unknown): Promise<void> {
    for (const message of Array.isArray(history) ? history : []) {
      const text = JSON.stringify(message, (name, value) =>
        name === "cache_control" ? undefined : value,
      );
      if (this.#recorded.has(sha256(text))) continue;
      this.#recorded.add(sha256(text));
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
