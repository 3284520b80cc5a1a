"""Builds each row from Bernoulli's rule, and decides it as row.py does."""
import json
import sys
from fractions import Fraction
from math import comb

from row import counterexample, report


def row_of(power, constants):
    row = {power + 1: Fraction(1, power + 1), power: Fraction(1, 2)}
    for k in range(1, power // 2 + 1):
        row[power + 1 - 2 * k] = Fraction(comb(power, 2 * k - 1), 2 * k) * Fraction(constants[k - 1])
    return row


with open(sys.argv[1]) as file:
    rule = json.load(file)
found = ((c, counterexample(c, row_of(c, rule["constants"]))) for c in range(1, rule["up_to"] + 1))
report(next((f"for c = {c}, {witness}" for c, witness in found if witness), None))
