"""Decides one formal statement, and prints the result as a check does.

    python3 main.py STATEMENT.json SEED SECONDS
"""
from __future__ import annotations

import json
import sys
from dataclasses import replace
from typing import Callable

from changes import changed_claims
from limits import Budget, attempt, limit_processor_time
from prove import SYMPY, prove, suspects
from search import Search, is_finite, search, try_points
from statement import Malformed, Statement, read_statement, show
from typeset import typeset

MOST_CHANGES = 8
#: The changes that must be found false before no more are tried.
ENOUGH_CHANGES = 2


def check(statement: Statement, seed: int, seconds: float) -> dict:
    if statement.units:
        return check_units(statement, seed)
    found = search(statement, seed, Budget(seconds * (0.4 if is_finite(statement) else 0.08)))
    is_exhausted = is_finite(statement) and found.is_certain
    if not found.points and not found.witness:
        found = try_points(statement, suspects(statement, is_against=False), Budget(seconds * 0.05))
    if found.witness:
        return {"result": "fails", "witness": found.witness}
    if not found.points:
        raise Malformed("it could not be evaluated at any values that meet what is given")

    proof = f"evaluation in {SYMPY}" if is_exhausted else prove(statement, Budget(seconds * 0.3))
    if not proof:
        witness = try_points(statement, suspects(statement, is_against=True), Budget(seconds * 0.05)).witness
        if witness:
            return {"result": "fails", "witness": witness}
    budget = Budget(seconds * 0.15)

    def result_of(changed: Statement) -> str:
        if try_points(changed, found.points[-20:], budget).witness:
            return "fails"
        return "holds" if budget.left() > 0 else "error"

    changes = try_changes(statement, seed, result_of)
    return {"result": "holds", "proof": proof, "cases": describe_cases(found, is_exhausted, seed), "changes": changes}


def check_units(statement: Statement, seed: int) -> dict:
    # Pint takes a second to load.
    from units import PINT, find_mismatch

    witness = find_mismatch(statement)
    if witness:
        return {"result": "fails", "witness": witness}
    changes = try_changes(statement, seed, lambda changed: "fails" if find_mismatch(changed) else "holds")
    return {"result": "holds", "proof": PINT, "changes": changes}


def try_changes(statement: Statement, seed: int, result_of: Callable[[Statement], str]) -> list[dict]:
    """A change gives "error" if the time ran out, which says nothing against the statement."""
    claims = changed_claims(statement.claim, seed)
    changes: list[dict] = []
    for claim in claims[: MOST_CHANGES - 1] + claims[MOST_CHANGES - 1 :][-1:]:
        try:
            result = result_of(replace(statement, claim=claim))
        except Malformed:
            continue
        changes.append({"change": show(claim), "result": result})
        if result == "error" or sum(each["result"] == "fails" for each in changes) == ENOUGH_CHANGES:
            break
    return changes


def describe_cases(found: Search, is_exhausted: bool, seed: int) -> str | None:
    names = list(found.points[0])
    if not names:
        return None if is_exhausted else "its two sides, to many digits"
    if is_exhausted:
        return f"all {len(found.points)} cases"
    real = {name: [point[name] for point in found.points if point[name].is_real] for name in names}
    spans = [f"{name} from {min(values)} to {max(values)}" for name, values in real.items() if values]
    count = "1 case" if len(found.points) == 1 else f"{len(found.points)} cases"
    return ", ".join([f"{count} drawn with the seed {seed}", *spans])


def main(path: str, seed: str, seconds: str) -> None:
    limit_processor_time(2 * float(seconds))
    with open(path, encoding="utf-8") as file:
        data = json.load(file)
    try:
        statement = read_statement(data)
        answer = check(statement, int(seed), float(seconds))
        answer["typeset"] = attempt(1, lambda: typeset(statement))
    except Malformed as fault:
        answer = {"result": "error", "reason": str(fault)}
    print(json.dumps({key: each for key, each in answer.items() if each is not None}))


if __name__ == "__main__":
    main(*sys.argv[1:])
