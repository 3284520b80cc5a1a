"""Times one call on a fresh list, and prints the milliseconds as the score."""

import json
import random
import runpy
import sys
from time import perf_counter

prefix_sums = runpy.run_path(sys.argv[1])["prefix_sums"]
values = [random.randint(-1000, 1000) for _ in range(1500)]
total = sum(values)

start = perf_counter()
sums = prefix_sums(values)
elapsed = perf_counter() - start

if sums[-1] != total:
    sys.exit("the timed call gave a wrong total")
print(json.dumps({"score": elapsed * 1000}))
