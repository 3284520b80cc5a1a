/** Times one index and its queries, and weighs what is then left in memory. */
import { createHash } from "node:crypto";
import { buildIndex, search } from "../src/index.js";
import { timedCorpus } from "./corpus.js";

const ANSWERS_SHA256 = "2aae4d9ff59a2fdd0847daf74afcdd9b8498366cac0bd7ebc291e5fb761e3203";

const { notes, queries } = timedCorpus();
const started = performance.now();
const index = buildIndex(notes);
const answers = queries.map((query) => search(index, query));
const score = performance.now() - started;

if (createHash("sha256").update(JSON.stringify(answers)).digest("hex") !== ANSWERS_SHA256) {
  console.error("the timed searches gave wrong answers");
  process.exit(1);
}

globalThis.gc();
const { heapUsed, arrayBuffers } = process.memoryUsage();
// The index is used once more, so that it cannot have been collected before the weighing.
search(index, queries[0]);
console.log(JSON.stringify({ score, heap_mb: (heapUsed + arrayBuffers) / 2 ** 20 }));
