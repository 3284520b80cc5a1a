"""Integrates a quarter of a swing by Runge-Kutta, with ever more steps."""
import json
import sys
from math import pi, radians, sin


def step(angle, speed, h):
    a1, s1 = speed, -sin(angle)
    a2, s2 = speed + h / 2 * s1, -sin(angle + h / 2 * a1)
    a3, s3 = speed + h / 2 * s2, -sin(angle + h / 2 * a2)
    a4, s4 = speed + h * s3, -sin(angle + h * a3)
    return angle + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4), speed + h / 6 * (s1 + 2 * s2 + 2 * s3 + s4)


def ratio(degrees, steps):
    """T / T_0. Time is in units of sqrt(L / g), and the last stretch is closed by Newton's method."""
    angle, speed, time = radians(degrees), 0.0, pi / 2
    for _ in range(steps):
        angle, speed = step(angle, speed, pi / 2 / steps)
    for _ in range(200):
        h = min(-angle / speed, pi / 2 / steps)
        angle, speed = step(angle, speed, h)
        time += h
    return time / (pi / 2)


with open(sys.argv[1]) as file:
    claim = json.load(file)
ratios = [ratio(claim["degrees"], steps) for steps in (4, 8, 16, 32, 64)]
errors = [abs(found - claim["ratio"]) for found in ratios]
if errors[-1] > float(sys.argv[2]):
    print(json.dumps({"result": "fails", "witness": f"the simulation gives {ratios[-1]:.7f}", "errors": errors}))
else:
    print(json.dumps({"result": "holds", "errors": errors}))
