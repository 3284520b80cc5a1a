"""Adds the powers up, in whole numbers."""
import json
import sys

from row import report

with open(sys.argv[1]) as file:
    claim = json.load(file)
total = sum(k ** claim["power"] for k in range(1, claim["n"] + 1))
report(None if total == claim["total"] else f"the sum is {total}")
