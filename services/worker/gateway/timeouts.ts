/** When one call is given up: after a silence, or when its caller's time has run out. */

const USUAL_SILENCE_MS = 300_000;
/** A reply that is being written is worth its true price and its work, so it gets this much longer. */
const OVERTIME_MS = 600_000;

export class Timeouts implements Disposable {
  readonly signal: AbortSignal;
  hasOutput = false;
  readonly #startedAtMs = performance.now();
  readonly #silence: NodeJS.Timeout;
  #deadline: NodeJS.Timeout;

  constructor(lost: AbortSignal, leftMs: number, silenceMs = USUAL_SILENCE_MS) {
    const late = new AbortController();
    const giveUp = (why: string) => (): void => late.abort(new Error(why));
    this.signal = AbortSignal.any([lost, late.signal]);
    this.#silence = setTimeout(
      giveUp(`it sent nothing for ${silenceMs / 1000} s, which is the provider's silence_seconds`),
      silenceMs,
    );
    const outOfTime = giveUp("it did not answer in the time that was left");
    this.#deadline = setTimeout(() => {
      if (this.hasOutput) this.#deadline = setTimeout(outOfTime, OVERTIME_MS);
      else outOfTime();
    }, leftMs);
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAtMs;
  }

  /** Any byte ends a silence, since vendors send empty events while a model thinks. */
  hear(): void {
    this.#silence.refresh();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#deadline);
  }
}
