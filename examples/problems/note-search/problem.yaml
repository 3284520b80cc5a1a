name: note-search
description: |
  A small library that finds the notes holding every word of a query, in any form of the word.
  Make buildIndex and search faster together. The exports of src/index.js must behave as they do
  now, and the index may not take over 10% more memory. `npm test` runs the tests that you can see.
repository: .
hidden: [bench]
protected: [package.json, package-lock.json, test]
entrypoints:
  setup: "npm ci --ignore-scripts"
  correctness: "node bench/check.js {seed}"
  benchmark: "node --expose-gc bench/measure.js"
  profile: "node bench/profile.js"
score:
  metric: runtime_ms
  direction: minimize
  constraints: { heap_mb: { max_increase_pct: 10 } }
correctness: { seeds: [6151, 90821] }
timeout_seconds: 60
