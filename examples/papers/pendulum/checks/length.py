"""Bounds L = g (T / 2 pi)^2 in exact fractions, between two bounds on pi."""
import json
import sys
from fractions import Fraction

with open(sys.argv[1]) as file:
    claim = json.load(file)
g, seconds, metres = (Fraction(claim[key]) for key in ("g", "seconds", "metres"))
low, high = (g * (seconds / (2 * pi)) ** 2 for pi in (Fraction("3.1415927"), Fraction("3.1415926")))
half = Fraction(1, 2000)
if metres - half <= low and high <= metres + half:
    print(json.dumps({"result": "holds"}))
elif high < metres - half or metres + half < low:
    print(json.dumps({"result": "fails", "witness": f"the length is {float(low):.5f} m"}))
else:
    print(json.dumps({"result": "error", "reason": "too close to call with these bounds on pi"}))
