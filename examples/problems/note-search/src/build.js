import { termsOf } from "./terms.js";

/** @type {(notes: string[]) => string[][]} Only `search` may rely on the result's shape. */
export function buildIndex(notes) {
  return notes.map(termsOf);
}
