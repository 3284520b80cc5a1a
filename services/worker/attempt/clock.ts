/** An attempt's time. It runs through model calls and tools, and stands still while the attempt waits its turn. */
export class Clock {
  #leftMs: number;
  #sinceMs = performance.now();
  #pauses = 0;

  constructor(limitMs: number) {
    this.#leftMs = limitMs;
  }

  get leftMs(): number {
    const runMs = this.#pauses > 0 ? 0 : performance.now() - this.#sinceMs;
    return Math.max(0, this.#leftMs - runMs);
  }

  /** For a wait at the gate or for the budget, which is not the agent's doing. */
  async pauseFor<T>(waiting: Promise<T>): Promise<T> {
    this.#changePauses(1);
    try {
      return await waiting;
    } finally {
      this.#changePauses(-1);
    }
  }

  #changePauses(by: number): void {
    this.#leftMs = this.leftMs;
    this.#sinceMs = performance.now();
    this.#pauses += by;
  }
}
