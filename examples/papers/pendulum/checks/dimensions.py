"""Compares the dimension of each term, a product of powers, with that of the left-hand side."""
import json
import sys

UNITS = ("kg", "m", "s")
SYMBOLS = {"m": (1, 0, 0), "L": (0, 1, 0), "T": (0, 0, 1), "v": (0, 1, -1), "g": (0, 1, -2), "F": (1, 1, -2)}


def dimension(term):
    powers = (sum(SYMBOLS[name][axis] * power for name, power in term.items()) for axis in range(3))
    return " ".join(f"{unit}^{power:g}" for unit, power in zip(UNITS, powers) if power)


with open(sys.argv[1]) as file:
    claim = json.load(file)
left = dimension(claim["left"])
odd = [dimension(term) for term in claim["terms"] if dimension(term) != left]
if odd:
    print(json.dumps({"result": "fails", "witness": f"the left side is in {left}, and the right in {odd[0]}"}))
else:
    print(json.dumps({"result": "holds"}))
