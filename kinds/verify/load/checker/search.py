"""Tries a statement at particular values: all of them if they are few, and else a seeded sample."""
from __future__ import annotations

import itertools
import math
import random
from dataclasses import dataclass, field
from typing import Iterable, Iterator

import sympy

from build import Relation, Scope, formula
from evaluate import decide, describe
from functions import SETS
from limits import Budget, attempt
from statement import Statement

Point = dict[str, sympy.Expr]

MOST_CASES = 200_000
SAMPLES = 250
#: The first points take whole numbers in order of size, so that no small counterexample is left to chance.
SMALL_POINTS = 216
#: Most random points may fail what is given.
MOST_DRAWS = 20 * SAMPLES
POINT_SECONDS = 2


@dataclass
class Search:
    #: The points that meet what is given, and at which the claim was found true.
    points: list[Point] = field(default_factory=list)
    #: The claim is certainly true at each point that meets what is given.
    is_certain: bool = True
    witness: str | None = None


def is_finite(statement: Statement) -> bool:
    domains = statement.variables.values()
    return all(isinstance(each, range) for each in domains) and math.prod(each.stop - each.start for each in domains) <= MOST_CASES


def symbols_of(statement: Statement) -> Point:
    def assumptions(domain: range | str) -> dict[str, bool]:
        return SETS["integer" if isinstance(domain, range) else domain]

    return {name: sympy.Symbol(name, **assumptions(domain)) for name, domain in statement.variables.items()}


def solve_given(statement: Statement) -> Point:
    """Chance never meets an equation, so each is solved for a variable, where it has just one solution."""
    symbols = symbols_of(statement)
    solved: Point = {}
    for node in statement.given:
        given = attempt(POINT_SECONDS, lambda: formula(node, Scope(statement.definitions, {**symbols, **solved})))
        if not isinstance(given, Relation) or given.sign != "==":
            continue
        solution = solve_linear(given.left - given.right)
        if solution:
            symbol, root = solution
            solved = {**{other: each.subs(symbol, root) for other, each in solved.items()}, symbol.name: root}
    return solved


def solve_linear(zero: sympy.Expr) -> tuple[sympy.Symbol, sympy.Expr] | None:
    for symbol in sorted(zero.free_symbols, key=str):
        line = zero.as_poly(symbol)
        if line is not None and line.degree() == 1 and line.LC().is_nonzero:
            return symbol, -line.nth(0) / line.LC()
    return None


def search(statement: Statement, seed: int, budget: Budget) -> Search:
    if is_finite(statement):
        values = itertools.product(*statement.variables.values())
        return try_points(statement, (dict(zip(statement.variables, map(sympy.Integer, each))) for each in values), budget)
    return try_points(statement, sample(statement, random.Random(seed)), budget, SAMPLES)


def try_points(statement: Statement, points: Iterable[Point], budget: Budget, most: float = math.inf) -> Search:
    found = Search()
    for point in points:
        if budget.left() <= 0 or len(found.points) >= most:
            found.is_certain = False
            break
        seconds = min(POINT_SECONDS, budget.left()) if statement.variables else budget.left()
        if not attempt(seconds, lambda: try_point(statement, point, found)):
            found.is_certain = False
        if found.witness:
            break
    return found


def try_point(statement: Statement, point: Point, found: Search) -> bool:
    """Whether the point is settled for certain."""
    scope = Scope(statement.definitions, point)
    if not all(is_in(point[name], domain) for name, domain in statement.variables.items()):
        return True
    is_met = True
    for node in statement.given:
        truth = decide(formula(node, scope))
        if not truth.holds:
            return truth.is_certain
        is_met &= truth.is_certain
    truth = decide(formula(statement.claim, scope))
    if truth.holds:
        found.points.append(point)
    elif truth.is_certain and is_met:
        place = ", ".join(f"{name} = {each}" for name, each in point.items())
        found.witness = f"at {place}, {describe(truth.relation)}" if place else describe(truth.relation)
    return truth.holds and truth.is_certain


def is_in(number: sympy.Expr, domain: range | str) -> bool:
    if isinstance(domain, range):
        return bool(number.is_Integer) and int(number) in domain
    return all(getattr(number, f"is_{quality}") for quality in SETS[domain])


def sample(statement: Statement, chance: random.Random) -> Iterator[Point]:
    """Small values come first, so that a witness can be checked by hand."""
    symbols, solved = symbols_of(statement), solve_given(statement)
    free = {name: domain for name, domain in statement.variables.items() if name not in solved}
    small = itertools.islice(smallest_first({name: domain for name, domain in free.items() if is_whole(domain)}), SMALL_POINTS)
    seen = set()
    for turn in range(MOST_DRAWS):
        point = {name: draw(domain, turn, chance) for name, domain in statement.variables.items()}
        point.update(next(small, {}))
        values = {symbols[name]: each for name, each in point.items()}
        point.update({name: root.subs(values) for name, root in solved.items()})
        if tuple(point.values()) not in seen:
            seen.add(tuple(point.values()))
            yield point


def is_whole(domain: range | str) -> bool:
    return isinstance(domain, range) or "integer" in domain


def smallest_first(domains: dict[str, range | str]) -> Iterator[Point]:
    for size in range(SMALL_POINTS):
        for places in itertools.product(range(size + 1), repeat=len(domains)):
            if size in places:
                yield {name: sympy.Integer(nth(domains[name], place)) for name, place in zip(domains, places)}


def nth(domain: range | str, place: int) -> int:
    if isinstance(domain, range):
        return domain.start + place % (domain.stop - domain.start)
    if domain == "integer":
        return (place + 1) // 2 * (-1) ** (place + 1)
    return place + 1 if domain == "positive integer" else place


def draw(domain: range | str, turn: int, chance: random.Random) -> sympy.Expr:
    if isinstance(domain, range):
        return sympy.Integer(chance.randrange(domain.start, domain.stop))
    if domain == "complex":
        return draw("real", turn, chance) + sympy.I * draw("real", turn, chance)
    sign = chance.choice([1, -1]) if domain in ("real", "integer") else 1
    if "integer" in domain:
        return sympy.Integer(sign * chance.randint(0, min(2 + turn // 8, 30) if turn % 10 < 9 else 3 * turn))
    if turn < 20:
        return sympy.Rational(sign * chance.randint(0, 4), chance.choice([1, 1, 2]))
    return sympy.Rational(sign * chance.randint(1, 97), chance.choice([1, 10, 10, 100, 100, 100, 1000]))
