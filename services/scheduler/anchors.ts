/** Anchors the chain in git. A commit costs far more than an event, so each one covers many. */
import { fromTree } from "../../shared/files.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { anchor } from "../../shared/ledger/history.ts";
import type { OwnedRun } from "./owned-run.ts";

const AFTER_RESULT_MS = 1_000;
const AFTER_EVENTS_MS = 30_000;

export class Anchors implements AsyncDisposable {
  readonly #run: OwnedRun;
  #last: { atMs: number; length: number; result: string | undefined };
  #writing: Promise<void> = Promise.resolve();

  constructor(run: OwnedRun) {
    this.#run = run;
    this.#last = { atMs: performance.now(), length: 0, result: undefined };
  }

  dropIfDue(nowMs: number): void {
    const { state, head } = this.#run;
    const hasNewResult = kinds[state.kind].select(state)?.id !== this.#last.result;
    const waitMs = hasNewResult ? AFTER_RESULT_MS : AFTER_EVENTS_MS;
    if (head.length === this.#last.length || nowMs - this.#last.atMs < waitMs) return;
    this.drop().catch((error: unknown) => this.#run.fail(error));
  }

  drop(): Promise<void> {
    const { dir, state, head, readBlob } = this.#run;
    const kind = kinds[state.kind];
    const node = kind.select(state);
    const isNews = node && node.id !== this.#last.result;
    const subject = isNews ? kind.progress(state, node).trim() : `Anchor ${head.length} events`;
    const files = node ? fromTree(node.id, readBlob) : new Map();
    this.#last = { atMs: performance.now(), length: head.length, result: node?.id };
    this.#writing = this.#writing.then(() => anchor(dir, { head, subject, files, isFirst: false }));
    return this.#writing;
  }

  /** A failure to write has already failed the run. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled([this.#writing]);
  }
}
