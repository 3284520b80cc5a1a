name: circles
description: |
  Pack 26 circles into the unit square so that the sum of their radii is as large as it can be. The
  best known sum is 2.635983.

  solution.py INPUT OUTPUT writes {"circles": [[x, y, radius], ...]} to OUTPUT, with the standard
  library only. INPUT is empty. Circles may touch each other and the sides, but not cross them.
  The judge takes each decimal exactly as written and allows no slack, so leave room for rounding.
  A number may have 40 digits on each side of the point, and an exponent of two digits.
candidate: solution.py
sealed:
  solve: "{python} solution.py {input} {output}"
  judge: "{python} judge.py {input} {output}"
score: { metric: sum_of_radii, direction: maximize, source: judge }
timeout_seconds: 60
