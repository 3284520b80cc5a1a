/** A run that this process alone writes. Every change goes through `commit`. */

import { addAbortListener } from "node:events";
import { LRUCache } from "lru-cache";
import type { Draft, Event } from "../../shared/events/events.ts";
import { Artifacts } from "../../shared/ledger/artifacts.ts";
import type { Head } from "../../shared/ledger/chain.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import type { Ledger } from "../../shared/ledger/ledger.ts";
import { appendMirror } from "../../shared/ledger/mirror.ts";
import { fold } from "../../shared/run/fold.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { Memory } from "../../shared/run/memory.ts";
import { nextEvents, skipsPlanning } from "./plan.ts";

/** Every context and proposal reads the seed and the champion again. */
const CACHE_BYTES = 4 * 2 ** 20;

interface Batch {
  events: Event[];
  lines: string[];
}

export class OwnedRun {
  readonly dir: string;
  readonly state: RunState;
  readonly readBlob: Ledger["readBlob"];
  readonly memory: Memory;
  readonly artifacts: Artifacts;
  /** Each sees every event, once it is durable. */
  readonly listeners = new Set<(event: Event) => void>();
  readonly #ledger: Ledger;
  readonly #mirror: string;
  readonly #now: () => number;
  readonly #waiters = new Map<() => void, () => boolean>();
  readonly #deferred: { draft: () => Draft; blobs: Buffer[] }[] = [];
  readonly #group: { run: () => () => void; reject: (error: unknown) => void }[] = [];
  #batch: Batch | undefined;
  #failure: { error: unknown } | undefined;

  constructor(dir: string, ledger: Ledger, state: RunState, now: () => number = Date.now) {
    this.dir = dir;
    this.state = state;
    const recent = new LRUCache<string, Buffer>({
      maxSize: CACHE_BYTES,
      sizeCalculation: (bytes) => bytes.length + 1_000,
      memoMethod: (hash) => ledger.readBlob(hash),
    });
    this.readBlob = (hash) => recent.memo(hash);
    this.memory = new Memory(state, ledger.readBlob);
    this.artifacts = new Artifacts(dir, this.readBlob);
    this.#ledger = ledger;
    this.#mirror = runPaths(dir).mirror;
    this.#now = now;
  }

  get head(): Head {
    return this.#ledger.head;
  }

  /**
   * Appends these events and all that follows from them, in one transaction. It is synchronous, so
   * a caller's check of `state` still holds when the write lands. `blobs` go with the first draft.
   */
  commit(drafts: readonly Draft[], blobs: readonly Buffer[] = []): void {
    this.#write(({ events, lines }) => {
      const nowMs = this.#now();
      const written = this.#ledger.transact(nowMs, (append) => {
        const apply = (draft: Draft, bytes?: readonly Buffer[]): boolean => {
          const event = append(draft, bytes);
          if (!event) return false;
          fold(this.state, event);
          events.push(event);
          return true;
        };
        for (const later of this.#deferred.splice(0)) apply(later.draft(), later.blobs);
        for (const [index, draft] of drafts.entries()) apply(draft, index === 0 ? blobs : []);
        if (drafts.length > 0 && drafts.every(skipsPlanning)) return;
        for (
          let due = nextEvents(this.state, nowMs);
          due.length > 0;
          due = nextEvents(this.state, nowMs)
        ) {
          if (!due.every((draft) => apply(draft))) throw new Error("the plan repeats an event");
        }
      });
      for (const line of written) lines.push(line);
    });
  }

  /**
   * Runs `act`, which may check the state and commit, with all the others of this turn of the event
   * loop. They share one sync, and none is answered before it.
   */
  grouped<T>(act: () => T): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const run = (): (() => void) => {
      try {
        const value = act();
        return () => resolve(value);
      } catch (error) {
        return () => reject(error);
      }
    };
    if (this.#group.push({ run, reject }) === 1) setImmediate(() => this.#runGroup());
    return promise;
  }

  #runGroup(): void {
    const group = this.#group.splice(0);
    const answers: (() => void)[] = [];
    try {
      this.#write(() => {
        for (const { run } of group) answers.push(run());
      });
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of group) reject(error);
    }
  }

  /** The outermost call syncs, mirrors and tells the listeners. */
  #write(act: (batch: Batch) => void): void {
    if (this.#failure) throw this.#failure.error;
    const outer = this.#batch;
    const batch = outer ?? { events: [], lines: [] };
    this.#batch = batch;
    try {
      this.#ledger.atomically(() => {
        act(batch);
        if (this.#failure) throw this.#failure.error;
      });
      if (outer) return;
      appendMirror(this.#mirror, batch.lines);
    } catch (error) {
      this.fail(error);
      throw error;
    } finally {
      this.#batch = outer;
    }
    for (const listener of this.listeners) batch.events.forEach(listener);
    if (batch.events.length === 0) return;
    for (const [wake, isAwaited] of this.#waiters) if (isAwaited()) wake();
  }

  /**
   * For what nothing acts on, such as a transcript. It is written ahead of the next commit, which is
   * at most a tick away, and so costs no sync of its own.
   */
  defer(draft: () => Draft, blobs: Buffer[]): void {
    this.#deferred.push({ draft, blobs });
  }

  /** The state may now be ahead of the ledger, so nothing more is written until a resume. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    for (const wake of this.#waiters.keys()) wake();
  }

  /** Resolves after the next write that is awaited, or when `limit` (milliseconds, or a signal) runs out. */
  async nextCommit(
    limit: number | AbortSignal,
    isAwaited: () => boolean = () => true,
  ): Promise<void> {
    const signal = typeof limit === "number" ? undefined : limit;
    if (!this.#failure && !signal?.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = (): void => resolve();
      using _timer = typeof limit === "number" ? setTimeout(wake, limit) : undefined;
      using _abort = signal && addAbortListener(signal, wake);
      this.#waiters.set(wake, isAwaited);
      await promise;
      this.#waiters.delete(wake);
    }
    signal?.throwIfAborted();
    if (this.#failure) throw this.#failure.error;
  }
}
