name: common-subsequence
description: |
  lcs_length(a, n, b, m) in lcs.c returns the length of the longest common subsequence of two byte
  strings. Make it as fast as you can, in portable C on one thread. main.c calls it on 6 pairs of
  4,096 letters each. The whole program is timed from outside, on a new input each time, and every
  answer must be exact.
candidate: lcs.c
visible: [main.c, lcs.h]
sealed:
  generate: "{python} generate.py {seed} {input}"
  build: "cc -O2 -o solve main.c lcs.c"
  solve: "./solve {input} {output}"
  judge: "{python} judge.py {input} {output}"
score: { metric: runtime_ms, direction: minimize, source: clock }
timeout_seconds: 30
