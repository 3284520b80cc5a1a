"""Decides whether a polynomial is the sum of the first n p-th powers, for every n."""
import json
import sys
from fractions import Fraction


def counterexample(power, coefficients):
    """Both sides are polynomials, so agreement at one more point than their degree is a proof."""
    total = 0
    for n in range(1, max(power + 1, *coefficients) + 2):
        total += n**power
        value = sum(coefficient * n**exponent for exponent, coefficient in coefficients.items())
        if value != total:
            return f"at n = {n} the formula gives {value}, and the sum is {total}"
    return None


def report(witness):
    print(json.dumps({"result": "fails", "witness": witness} if witness else {"result": "holds"}))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        row = json.load(file)
    report(counterexample(row["power"], {int(k): Fraction(v) for k, v in row["coefficients"].items()}))
