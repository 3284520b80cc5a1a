/** Compares the library with a plain scan, on notes drawn from a seed. */
import { isDeepStrictEqual } from "node:util";
import { stemmer } from "stemmer";
import { buildIndex, search } from "../src/index.js";
import { corpus } from "./corpus.js";

const stemsOf = (text) => text.toLowerCase().split(/[^a-z0-9]/).filter(Boolean).map(stemmer);

const seed = Number(process.argv[2]);
const cases = [
  corpus(seed, 200, 100),
  corpus(seed + 1, 30, 50),
  { notes: [], queries: ["dog", ""] },
  {
    notes: ["", "Dogs, DOGS and 2 cats", "the constructor's dog"],
    queries: ["dog", "dog", "dog dogs", "2 CAT", "constructor", "valueOf", "dog absent", "?!"],
  },
];
// Every index is built before any is searched, so that they cannot share state unnoticed.
const indexes = cases.map(({ notes }) => buildIndex([...notes]));

for (const [number, { notes, queries }] of cases.entries()) {
  const stems = notes.map(stemsOf);
  for (const query of queries) {
    const wanted = stemsOf(query);
    const holdsAll = (at) => wanted.length > 0 && wanted.every((stem) => stems[at].includes(stem));
    const found = search(indexes[number], query);
    if (!isDeepStrictEqual(found, [...notes.keys()].filter(holdsAll))) {
      console.error(`search gave the wrong notes for ${JSON.stringify(query)}`);
      process.exit(1);
    }
    // The caller owns a result, and changing it must not change the index.
    found.length = 0;
  }
}
