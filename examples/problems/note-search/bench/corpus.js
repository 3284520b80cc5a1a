const SYLLABLES = ["bar", "cal", "dem", "fin", "gor", "hul", "lan", "mot", "pel", "rad", "sum", "tik"];
const ENDINGS = ["", "", "s", "ed", "ing", "ation", "ful"];

/** @type {(seed: number, notes: number, queries: number) => { notes: string[], queries: string[] }} */
export function corpus(seed, noteCount, queryCount) {
  let state = seed >>> 0;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  // Early items come up more often, as common words do.
  const pick = (items) => items[Math.floor(random() ** 2 * items.length)];
  const word = () => pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES) + pick(ENDINGS);
  const text = (least, most) =>
    Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, word).join(" ");
  return {
    notes: Array.from({ length: noteCount }, () => text(10, 50)),
    queries: Array.from({ length: queryCount }, () => text(1, 3)),
  };
}

export const timedCorpus = () => corpus(1, 2000, 1000);
