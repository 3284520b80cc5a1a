"""Asks Z3 whether some conditions can hold together. What it cannot express is left free, so only "no" is final."""
from __future__ import annotations

import functools
import operator

import sympy
import z3
from sympy.core.relational import Relational

from evaluate import COMPARISONS

#: Z3's own measure of work, which does not depend on the machine. It is a few seconds' worth.
EFFORT = 10_000_000
HIGHEST_POWER = 40


class Translator:
    def __init__(self) -> None:
        self.terms: dict[sympy.Expr, z3.ArithRef] = {}
        self.facts: list[z3.BoolRef] = []

    def condition(self, given: sympy.Basic) -> z3.BoolRef:
        if given in (sympy.true, sympy.false):
            return z3.BoolVal(bool(given))
        if isinstance(given, Relational):
            return COMPARISONS[given.rel_op](self.term(given.lhs), self.term(given.rhs))
        connective = {sympy.And: z3.And, sympy.Or: z3.Or, sympy.Not: z3.Not}[type(given)]
        return connective(*map(self.condition, given.args))

    def term(self, given: sympy.Expr) -> z3.ArithRef:
        if given not in self.terms:
            self.terms[given] = self.translate(given)
        return self.terms[given]

    def translate(self, given: sympy.Expr) -> z3.ArithRef:
        if given.is_Rational:
            return z3.IntVal(str(given)) if given.is_Integer else z3.RealVal(str(given))
        if given.is_Add or given.is_Mul:
            return functools.reduce(operator.add if given.is_Add else operator.mul, map(self.term, given.args))
        if given.is_Pow and given.exp.is_Rational and given.exp.q <= 2 and abs(given.exp) <= HIGHEST_POWER:
            return self.power(given)
        if isinstance(given, sympy.Abs):
            return z3.Abs(self.term(given.args[0]))
        if isinstance(given, (sympy.Min, sympy.Max)):
            is_kept = operator.le if isinstance(given, sympy.Min) else operator.ge
            return functools.reduce(lambda one, other: z3.If(is_kept(one, other), one, other), map(self.term, given.args))
        if isinstance(given, (sympy.floor, sympy.ceiling)):
            sign = 1 if isinstance(given, sympy.floor) else -1
            return sign * z3.ToInt(sign * as_real(self.term(given.args[0])))
        if isinstance(given, sympy.Mod) and given.args[0].is_integer and given.args[1].is_Integer and given.args[1] > 0:
            return z3.ToInt(as_real(self.term(given.args[0]))) % int(given.args[1])
        if isinstance(given, sympy.Piecewise) and given.args[-1].cond == sympy.true:
            *first, last = given.args
            result = self.term(last.expr)
            for piece in reversed(first):
                result = z3.If(self.condition(piece.cond), self.term(piece.expr), result)
            return result
        return self.free(given)

    def power(self, given: sympy.Pow) -> z3.ArithRef:
        base = self.term(given.base)
        if given.exp.q == 2:
            # The root of a negative number is no real, and squaring it must not seem to give one.
            if not self.is_impossible_with(base < 0):
                raise NotImplementedError
            root = z3.FreshReal()
            self.facts.append(z3.And(root >= 0, root * root == base))
            base = root
        product = functools.reduce(operator.mul, [base] * abs(given.exp.p))
        return product if given.exp > 0 else 1 / as_real(product)

    def free(self, given: sympy.Expr) -> z3.ArithRef:
        if not given.is_real:
            raise NotImplementedError
        term = z3.FreshInt() if given.is_integer else z3.FreshReal()
        if given.is_nonnegative:
            self.facts.append(term > 0 if given.is_positive else term >= 0)
        if isinstance(given, (sympy.sin, sympy.cos)):
            self.facts.append(z3.Abs(term) <= 1)
        if given.is_number and not given.has(sympy.Integral, sympy.Sum):
            below = sympy.floor(given * 10**20) / 10**20
            self.facts.append(z3.And(term >= z3.RealVal(str(below)), term <= z3.RealVal(str(below + sympy.Rational(1, 10**20)))))
        return term

    def solver_with(self, *more: z3.BoolRef) -> z3.Solver:
        solver = z3.Solver()
        solver.set(rlimit=EFFORT, timeout=10_000)
        solver.add(*self.facts, *more)
        return solver

    def is_impossible_with(self, *more: z3.BoolRef) -> bool:
        return self.solver_with(*more).check() == z3.unsat


def as_real(term: z3.ArithRef) -> z3.ArithRef:
    return z3.ToReal(term) if term.is_int() else term


def assuming(facts: list[sympy.Basic]) -> Translator:
    """A fact that Z3 cannot express is left out, which can only make a proof harder."""
    translator = Translator()
    for fact in facts:
        try:
            translator.facts.append(translator.condition(fact))
        except (NotImplementedError, KeyError):
            continue
    return translator


def is_impossible(facts: list[sympy.Basic]) -> bool:
    return assuming(facts).is_impossible_with()


def find_values(facts: list[sympy.Basic], symbols: dict[str, sympy.Symbol]) -> dict[str, sympy.Expr] | None:
    """Values that may meet the facts. The caller must try them."""
    translator = assuming(facts)
    terms = {name: translator.term(symbol) for name, symbol in symbols.items()}
    solver = translator.solver_with()
    if solver.check() != z3.sat:
        return None
    values = {name: solver.model().eval(term, model_completion=True) for name, term in terms.items()}
    return {name: sympy.Rational(str(each.approx(20) if z3.is_algebraic_value(each) else each)) for name, each in values.items()}
