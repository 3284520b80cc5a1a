import type { Handler, Intake, Job } from "./queue.ts";

/** A consumer's jobs in hand. */
export class Slots implements AsyncDisposable {
  readonly #intake: Intake;
  readonly #handle: Handler;
  readonly #running = new Map<Promise<void>, AbortController>();
  #vacancy = Promise.withResolvers<void>();
  isClosing = false;

  constructor(intake: Intake, handle: Handler) {
    this.#intake = intake;
    this.#handle = handle;
  }

  get room(): number {
    return this.isClosing ? 0 : this.#intake.slots - this.#running.size;
  }

  /** Resolves when a job has next finished. */
  get vacancy(): Promise<void> {
    return this.#vacancy.promise;
  }

  take(job: Job): Promise<void> {
    const closing = new AbortController();
    const handled: Promise<void> = this.#handle(job, closing.signal).finally(() => {
      this.#running.delete(handled);
      this.#vacancy.resolve();
      this.#vacancy = Promise.withResolvers();
    });
    this.#running.set(handled, closing);
    return handled;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.isClosing = true;
    using _grace = setTimeout(() => {
      for (const closing of this.#running.values()) closing.abort();
    }, this.#intake.graceMs ?? 0);
    await Promise.all(this.#running.keys());
  }
}
