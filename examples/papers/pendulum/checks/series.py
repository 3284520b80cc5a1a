"""Halves the amplitude again and again, and sees the remainder fall at the order that is claimed."""
import json
import sys
from math import cos, log2, sqrt


def exact(amplitude):
    """T / T_0, by the arithmetic-geometric mean."""
    a, b = 1.0, cos(amplitude / 2)
    for _ in range(10):
        a, b = (a + b) / 2, sqrt(a * b)
    return 1 / a


with open(sys.argv[1]) as file:
    claim = json.load(file)
errors = [
    abs(exact(x) - sum(c * x**k for k, c in enumerate(claim["coefficients"]))) for x in (0.4, 0.2, 0.1, 0.05)
]
order = log2(errors[-2] / errors[-1])
if order < claim["order"] - 0.1:
    print(json.dumps({"result": "fails", "witness": f"the remainder falls at order {order:.2f}", "errors": errors}))
else:
    print(json.dumps({"result": "holds", "errors": errors}))
