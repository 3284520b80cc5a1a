/** What vendors have counted of earlier requests, and their free count of a new one. */
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { totalInputTokens, type Usage } from "../../../shared/base/money.ts";
import { type Model, modelName } from "../../../shared/events/settings.ts";
import { type Bound, boundByBytes, boundInput, type Counted, splitRequest } from "./input-bound.ts";
import { countRequest, type Fields, type Outgoing } from "./requests.ts";
import type { Upstream } from "./upstream.ts";

export interface Estimate extends Bound {
  /** Takes the usage that the vendor reported for this request. */
  learn(usage: Usage): void;
}

/** Below this, a request's bytes are a good enough bound, and it is not worth comparing or counting. */
const SMALL_TOKENS = 4_000;
const OPENINGS_KEPT = 3;
const COUNT_MS = 20_000;
/** Anthropic calls its count an estimate, which may be a little off. */
const COUNT_MARGIN = { share: 0.01, tokens: 64 };

/** By run and model: the first requests of its latest conversations, which later ones open much like. */
const openings = new LRUCache<string, Counted[]>({ max: 16, ttl: 3_600_000, ttlAutopurge: true });

const Count = z.object({ input_tokens: z.int().positive() });

/** For one conversation, or one attempt of a CLI. */
export class InputCounts {
  /** Whether the vendor served part of the latest request from its cache. */
  isCacheUsed = false;
  readonly #model: Model;
  readonly #id: string;
  #latest: Counted | undefined;
  #canCount: boolean;

  constructor(model: Model, runId: string) {
    this.#model = model;
    this.#id = `${runId} ${modelName(model)}`;
    this.#canCount = countRequest(model, {}) !== undefined;
  }

  estimate(fields: Fields): Estimate {
    const loose = boundByBytes(fields);
    if (loose.tokens < SMALL_TOKENS) return { ...loose, learn() {} };
    const pieces = splitRequest(fields);
    const isOpening = !this.#latest;
    const earlier = this.#latest ? [this.#latest] : (openings.get(this.#id) ?? []);
    return {
      ...boundInput(fields, pieces, earlier),
      learn: (usage) => {
        const counted = { pieces, tokens: totalInputTokens(usage) };
        if (counted.tokens === 0) return;
        this.#latest = counted;
        this.isCacheUsed = usage.cachedInput + usage.cacheWrite > 0;
        if (isOpening)
          openings.set(
            this.#id,
            [counted, ...(openings.get(this.#id) ?? [])].slice(0, OPENINGS_KEPT),
          );
      },
    };
  }

  isWorthCounting({ byteTokens }: Bound): boolean {
    return this.#canCount && byteTokens > SMALL_TOKENS;
  }

  /** Undefined if the vendor gives no count, as many gateways do not. It is then not asked again. */
  async count(
    upstream: Upstream,
    { fields, headers, signal }: Outgoing,
  ): Promise<number | undefined> {
    const request = countRequest(this.#model, fields);
    const outgoing = request && {
      ...request,
      headers,
      signal: AbortSignal.any([signal, AbortSignal.timeout(COUNT_MS)]),
    };
    const reply = await (outgoing && upstream.send(outgoing))
      ?.then((answer) => answer.json())
      .catch(() => undefined);
    const tokens = Count.safeParse(reply).data?.input_tokens;
    this.#canCount = tokens !== undefined;
    return tokens && Math.ceil(tokens * (1 + COUNT_MARGIN.share)) + COUNT_MARGIN.tokens;
  }
}
