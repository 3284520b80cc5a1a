import { termsOf } from "./terms.js";

/**
 * The positions, in order, of the notes that hold every word. A query with no words finds none.
 * @type {(index: string[][], query: string) => number[]}
 */
export function search(index, query) {
  const terms = termsOf(query);
  if (terms.length === 0) return [];
  return index.flatMap((note, at) => (terms.every((term) => note.includes(term)) ? [at] : []));
}
