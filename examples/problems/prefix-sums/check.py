"""Exits 0 if the candidate is right on every list drawn from the seed."""

import random
import runpy
import sys

path, _, seed = sys.argv[1:]
prefix_sums = runpy.run_path(path)["prefix_sums"]
draw = random.Random(int(seed))

for length in (0, 1, 2, draw.randrange(3, 50), draw.randrange(300, 600)):
    values = [draw.randint(-(10**9), 10**9) for _ in range(length)]
    given = list(values)
    sums = prefix_sums(given)
    if given != values:
        sys.exit("the input was changed")
    if type(sums) is not list or len(sums) != length:
        sys.exit(f"expected a list of {length} sums")
    # Neighbouring sums differ by exactly one value.
    for index, (before, after) in enumerate(zip([0] + sums, sums)):
        if type(after) is not int or after - before != values[index]:
            sys.exit(f"sum {index} of {length} is wrong")
