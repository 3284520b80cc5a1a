/** Who is in the fleet. Each process keeps its own entry alive in Redis, so an emptied one mends itself. */
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { z } from "zod";
import { Card } from "../devices/devices.ts";

export const serviceNames = ["scheduler", "worker", "evaluator", "watchdog"] as const;
export type ServiceName = (typeof serviceNames)[number];

export const Member = z.object({
  service: z.enum(serviceNames),
  host: z.string(),
  version: z.string(),
  /** A scheduler's API, as the other services reach it. */
  url: z.string().optional(),
  lanes: z.array(z.string()),
  seats: z.int(),
  /** The GPU queues that a scheduler's runs use, and an evaluator's healthy devices. */
  wants: z.array(z.string()).optional(),
  cards: z.array(Card).optional(),
});
export type Member = z.infer<typeof Member>;

const ANNOUNCE_MS = 1_000;
const ENTRY_MS = 10_000;
const ANSWER_MS = 2_000;

export class Roster {
  readonly #redis: Redis;
  readonly #prefix: string;

  constructor(redis: Redis, fleet: string) {
    this.#redis = redis;
    this.#prefix = `pawl:${fleet}:member:`;
  }

  get isReachable(): boolean {
    return this.#redis.status === "ready";
  }

  join(member: () => Member): Disposable {
    const key = this.#prefix + randomUUID();
    const announce = (): void => {
      if (this.isReachable)
        this.#redis.set(key, JSON.stringify(member()), "PX", ENTRY_MS).catch(() => {});
    };
    this.#redis.on("ready", announce);
    announce();
    const timer = setInterval(announce, ANNOUNCE_MS);
    return {
      [Symbol.dispose]: () => {
        clearInterval(timer);
        this.#redis
          .off("ready", announce)
          .del(key)
          .catch(() => {});
      },
    };
  }

  /** Rejects while Redis is not answering. */
  async members(): Promise<Member[]> {
    const silence = new Error("Redis is not answering");
    if (!this.isReachable) throw silence;
    const late = Promise.withResolvers<never>();
    using _timer = setTimeout(late.reject, ANSWER_MS, silence);
    return await Promise.race([this.#read(), late.promise]);
  }

  async #read(): Promise<Member[]> {
    const batches: string[][] = await this.#redis
      .scanStream({ match: `${this.#prefix}*`, count: 1_000 })
      .toArray();
    const keys = [...new Set(batches.flat())];
    const entries = keys.length > 0 ? await this.#redis.mget(keys) : [];
    return entries.flatMap((entry) => Member.safeParse(JSON.parse(entry ?? "null")).data ?? []);
  }
}
