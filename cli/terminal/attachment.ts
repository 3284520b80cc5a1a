/** Follows one run, here or on a fleet. Each event is read and folded once. */

import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { kinds } from "../../kinds/index.ts";
import { errorMessage } from "../../shared/base/errors.ts";
import type { Event } from "../../shared/events/events.ts";
import { advance } from "../../shared/run/fold.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { describeProgress } from "../io/progress.ts";
import type { RunHandle } from "../io/run-handle.ts";
import { nextStep, summaryResult } from "../io/summary.ts";
import { openRun, type Where } from "../run/open.ts";
import { type Feed, openFeed } from "./feed.ts";
import { type Glance, glanceAt } from "./glance.ts";

const TICK_MS = 200;
/** How much of what happened before the attachment is told. */
const BACKLOG_LINES = 200;

export interface News {
  text: string;
  /** When it happened, if it comes from an event. */
  at?: string;
}

export class Attachment {
  readonly run: RunHandle;
  /** How another process names the run. */
  readonly id: string;
  state!: RunState;
  glance!: Glance;
  isLive = false;
  /** Why the ledger cannot be followed just now. */
  trouble: string | undefined;
  readonly #feed: Feed;
  readonly #closing = new AbortController();
  #length = 0;
  #untold: News[] = [];
  /** The ledger's length when the run was last said to have ended. */
  #endedAt = 0;
  #listener: ((news: News[]) => void) | undefined;

  private constructor(run: RunHandle, id: string, feed: Feed) {
    this.run = run;
    this.id = id;
    this.#feed = feed;
  }

  /** Resolves when all that the ledger now holds has been read. */
  static async open(id: string, where: Where): Promise<Attachment> {
    const run = await openRun(id, where);
    const attachment = new Attachment(run, where.server ? id : run.dir, openFeed(run));
    await attachment.#read(false);
    return attachment;
  }

  /** `listener` is called at each change, until `close`. Its first call has the backlog. */
  follow(listener: (news: News[]) => void): void {
    this.#listener = listener;
    const skipped = this.#untold.splice(0, this.#untold.length - BACKLOG_LINES).length;
    if (skipped > 0) this.#untold.unshift({ text: `  (${skipped} earlier lines are left out)` });
    listener(this.#untold.splice(0));
    void this.#loop();
  }

  async #loop(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      await sleep(TICK_MS, undefined, { signal }).catch(() => {});
      await this.refresh(this.isLive && !this.trouble);
    }
  }

  /** Never rejects: a ledger that cannot be read now is trouble to report, and to wait out. */
  async refresh(mayWait = false): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const before = [this.#length, this.isLive, this.trouble].join();
    await this.#read(mayWait).catch((error: unknown) => this.#setTrouble(errorMessage(error)));
    if (this.#closing.signal.aborted) return;
    if (before !== [this.#length, this.isLive, this.trouble].join())
      this.#listener?.(this.#untold.splice(0));
  }

  close(): void {
    this.#closing.abort();
  }

  summary(): string {
    return [...summaryResult(this.state, this.run, this.isLive).lines].join("\n");
  }

  async #read(mayWait: boolean): Promise<void> {
    const [length, wasLive] = [this.#length, this.isLive];
    for (;;) {
      const page = await this.#feed(this.#length, mayWait, this.#closing.signal);
      for (const event of page.events) this.#take(event);
      if (!this.state) throw new Error(`${this.id} has an empty ledger`);
      if (page.hasMore) {
        await breathe();
        continue;
      }
      this.isLive = page.isLive;
      this.#setTrouble(page.isLive || this.state.ending ? undefined : page.whyIdle);
      break;
    }
    if (this.#length !== length || this.isLive !== wasLive)
      this.glance = glanceAt(this.state, this.isLive);
    if (this.state.ending && !this.isLive && this.#endedAt !== this.#length) {
      this.#endedAt = this.#length;
      this.#untold.push({ text: `\n${this.summary()}\n\n${nextStep(this.state, this.run)}` });
    }
  }

  #take(event: Event): void {
    // Two reads may have been in flight at once.
    if (event.seq <= this.#length) return;
    this.state = advance(kinds, this.state, event);
    this.#length = event.seq;
    const text =
      event.type === "run.resumed" ? "  resumed" : describeProgress(this.state, event, this.run);
    if (text) this.#untold.push({ text, at: event.at });
  }

  #setTrouble(trouble: string | undefined): void {
    if (trouble && !this.trouble) this.#untold.push({ text: `! ${trouble}` });
    if (!trouble && this.trouble) this.#untold.push({ text: "  following the run again" });
    this.trouble = trouble;
  }
}
