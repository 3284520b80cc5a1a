/** Every call sends the whole conversation, so a long result is paid for again and again. Pure. */

/** A shorter result costs about as much as a note in its place. */
const LONG_CHARS = 4_000;
/** Results from this many of the latest turns may still be in use. */
const FRESH_TURNS = 3;
/** Dropping results makes the vendor read what follows them afresh, so it is done seldom. */
const STALE_CHARS = 60_000;

const REPEATED =
  "The result is a text that you were already given above, and it has not changed. If you cannot find it, make this call again.";
export const DROPPED =
  "(This result was long and is old, so it has been dropped. Call the tool again if you need it.)";

export class ToolResults {
  readonly #prompt: string;
  /** The long results that the conversation holds, by turn. */
  readonly #turns: string[][] = [];
  /** Those that the model has been told that it has. */
  readonly #referredTo = new Set<string>();

  constructor(prompt: string) {
    this.#prompt = prompt;
  }

  /** One turn's results, as they are to be sent. */
  add(results: string[]): string[] {
    const held = this.#turns.flat();
    const sent = results.map((text) => {
      const isHeld =
        text.length > LONG_CHARS && (held.includes(text) || this.#prompt.includes(text));
      if (!isHeld || this.#referredTo.has(text)) return text;
      this.#referredTo.add(text);
      return REPEATED;
    });
    this.#turns.push(sent.filter(({ length }) => length > LONG_CHARS));
    return sent;
  }

  /** The results to drop from the conversation now. Most often there are none. */
  takeStale(): Set<string> {
    const fresh = this.#turns.slice(-FRESH_TURNS).flat();
    const old = this.#turns.slice(0, -FRESH_TURNS);
    const stale = old.flat().filter((text) => !fresh.includes(text) && !this.#referredTo.has(text));
    if (stale.join("").length < STALE_CHARS) return new Set();
    for (const [index, turn] of old.entries())
      this.#turns[index] = turn.filter((text) => !stale.includes(text));
    return new Set(stale);
  }
}
