"""Decides a formula that has no variable left: exactly if it can, and else to many digits."""
from __future__ import annotations

import operator
from dataclasses import dataclass

import sympy
from sympy.core.evalf import PrecisionExhausted

from build import Formula, NoValue, Relation

COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SHOWN_CHARS = 60
#: Quadrature and series acceleration are trusted only this far.
QUADRATURE_ERROR = sympy.Rational(1, 10**12)


@dataclass(frozen=True)
class Truth:
    holds: bool
    #: False if it rests on two sides that merely agree to many digits.
    is_certain: bool = True
    #: The relation that decided it.
    relation: Relation | None = None


def decide(given: Formula) -> Truth:
    if isinstance(given, Relation) and given.sign == "prime":
        if not given.left.is_Rational:
            raise NoValue
        return Truth(bool(given.left.is_Integer and sympy.isprime(given.left)), relation=given)
    if isinstance(given, Relation):
        sign, is_certain = compare(given)
        return Truth(COMPARISONS[given.sign](sign, 0), is_certain, given)
    truths = [decide(part) for part in given.parts]
    if given.connective == "not":
        return Truth(not truths[0].holds, truths[0].is_certain, truths[0].relation)
    deciding = given.connective == "or"
    decisive = [truth for truth in truths if truth.holds == deciding]
    if decisive:
        return max(decisive, key=lambda truth: truth.is_certain)
    return Truth(not deciding, all(truth.is_certain for truth in truths), truths[-1].relation if truths else None)


def compare(relation: Relation) -> tuple[int, bool]:
    """The sign of left less right, and whether that is certain. Complex numbers that differ give 1."""
    left, right = summed(relation.left), summed(relation.right)
    is_ordered = relation.sign not in ("==", "!=")
    if left == right and (left.is_extended_real or not is_ordered):
        return 0, True
    gap = left - right
    if not (gap.is_Rational or gap in (sympy.oo, -sympy.oo)):
        gap = gap_by_quadrature(left, right) if gap.has(sympy.Integral, sympy.Sum, sympy.Product) else precise(gap)
    if gap is None:
        return 0, False
    if is_ordered and not gap.is_extended_real:
        raise NoValue
    return (int(sympy.sign(gap)) if gap.is_extended_real else 1), True


def summed(side: sympy.Expr) -> sympy.Expr:
    """Numerical summation would give a divergent series a value."""
    side = side.replace(lambda part: isinstance(part, sympy.Sum) and part.is_number, lambda part: part.doit(deep=False))
    if side.has(sympy.nan, sympy.zoo) or not all(part.is_convergent() for part in side.atoms(sympy.Sum)):
        raise NoValue
    return side


def precise(number: sympy.Expr, digits: int = 30) -> sympy.Expr | None:
    """None if it cannot be told from zero. Rounding errors would differ at the two precisions."""
    try:
        rough, fine = (number.evalf(count, strict=True, maxn=4 * count) for count in (digits, 2 * digits))
    except PrecisionExhausted:
        return None
    if not all(part.is_Number and part.is_finite for part in fine.as_real_imag()):
        raise NoValue
    return fine if fine != 0 and abs(rough - fine) < abs(fine) / 10**10 else None


def gap_by_quadrature(left: sympy.Expr, right: sympy.Expr) -> sympy.Expr | None:
    values = [by_quadrature(side) for side in (left, right)]
    if not all(part.is_Number for each in values for part in each.as_real_imag()):
        raise NoValue
    gap = values[0] - values[1]
    return gap if abs(gap) > QUADRATURE_ERROR * max(1, *map(abs, values)) else None


def by_quadrature(side: sympy.Expr) -> sympy.Expr:
    try:
        return side.evalf(18, strict=True, maxn=40)
    except PrecisionExhausted:
        # Zero has no significant digits. What SymPy then gives is a bound on the size.
        if abs(side.evalf(18, maxn=40)) < QUADRATURE_ERROR / 1000:
            return sympy.S.Zero
        raise


def describe(relation: Relation | None) -> str:
    if relation is None:
        return "it is false"
    if relation.sign == "prime":
        return f"{shown(relation.left)} is {'' if sympy.isprime(relation.left) else 'not '}prime"
    return f"the left side is {shown(relation.left)}, and the right side {shown(relation.right)}"


def shown(number: sympy.Expr) -> str:
    is_short = number.is_Rational and max(abs(number.p), number.q) < 10**SHOWN_CHARS
    return str(number if is_short else summed(number).evalf(15 if number.has(sympy.Integral) else 32))
