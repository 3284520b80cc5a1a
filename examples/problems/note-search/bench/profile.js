/** Prints the functions in which the benchmark's work spends the most time. */
import { Session } from "node:inspector/promises";
import { buildIndex, search } from "../src/index.js";
import { timedCorpus } from "./corpus.js";

const root = new URL("..", import.meta.url).href;
const { notes, queries } = timedCorpus();

const inspector = new Session();
inspector.connect();
await inspector.post("Profiler.enable");
await inspector.post("Profiler.start");
const index = buildIndex(notes);
for (const query of queries) search(index, query);
const { profile } = await inspector.post("Profiler.stop");

const hits = new Map();
for (const { callFrame, hitCount } of profile.nodes) {
  const file = callFrame.url.replace(root, "");
  if (!hitCount || file.startsWith("node:") || file.startsWith("bench/")) continue;
  const place = file ? ` ${file}:${callFrame.lineNumber + 1}` : "";
  const name = `${callFrame.functionName || "(anonymous)"}${place}`;
  hits.set(name, (hits.get(name) ?? 0) + hitCount);
}
const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
for (const [name, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, 8)) {
  console.log(`${((100 * count) / total).toFixed(0).padStart(3)}% ${name}`);
}
