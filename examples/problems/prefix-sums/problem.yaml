name: prefix-sums
description: |
  prefix_sums(values) takes a list of integers and returns a list of the same length, whose item i
  is the sum of values[0] to values[i]. Make it as fast as you can, with the standard library only.
  The list may be empty, and must not be changed.
candidate: solution.py
entrypoints:
  correctness: "{python} check.py {candidate} --seed {seed}"
  benchmark: "{python} bench.py {candidate}"
score: { metric: runtime_ms, direction: minimize }
correctness: { seeds: [4099, 52711] }
timeout_seconds: 20
