"""Decides whether the terms of a formula have the same dimensions."""
from __future__ import annotations

import ast
import functools

import pint
from pint.util import UnitsContainer

from build import Scope, call_parts, value
from functions import CONSTANTS, FUNCTIONS
from statement import Malformed, Statement, show

PINT = f"Pint {pint.__version__}"
NONE = UnitsContainer()


class Mismatch(Exception):
    """The message is the witness."""


@functools.cache
def registry() -> pint.UnitRegistry:
    return pint.UnitRegistry()


def find_mismatch(statement: Statement) -> str | None:
    try:
        Dimensions(statement).of(statement.claim)
    except Mismatch as mismatch:
        return str(mismatch)
    return None


class Dimensions:
    """None stands for the dimensions of zero, which agree with any."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement

    def of(self, node: ast.expr) -> UnitsContainer | None:
        if isinstance(node, ast.Constant):
            return None if float(node.value) == 0 else NONE
        if isinstance(node, ast.Name):
            return self.of_name(node.id)
        if isinstance(node, ast.UnaryOp):
            return self.of(node.operand)
        if isinstance(node, ast.Compare):
            return self.shared([node.left, *node.comparators])
        if isinstance(node, ast.BinOp):
            return self.of_arithmetic(node)
        return self.of_call(node)

    def of_name(self, name: str) -> UnitsContainer | None:
        if name in self.statement.units:
            unit = self.statement.units[name]
            try:
                return registry().parse_units("" if unit == "1" else unit).dimensionality
            except Exception:
                raise Malformed(f"Pint has no unit {unit!r}. Write one such as m/s^2, or 1 for none") from None
        if name in self.statement.definitions:
            return self.of(self.statement.definitions[name].body)
        if name in CONSTANTS:
            return NONE
        raise Malformed(f'{name} has no unit. Add it under "units"')

    def of_arithmetic(self, node: ast.BinOp) -> UnitsContainer | None:
        if isinstance(node.op, (ast.Add, ast.Sub, ast.Mod)):
            return self.shared([node.left, node.right])
        left, right = self.of(node.left), self.of(node.right)
        if isinstance(node.op, ast.Pow):
            self.require_none(node.right)
            return left ** self.exponent(node) if left else left
        if left is None or right is None:
            return None
        return left * right if isinstance(node.op, ast.Mult) else left / right

    def exponent(self, node: ast.BinOp) -> float:
        if any(isinstance(part, ast.Name) for part in ast.walk(node.right)):
            raise Malformed(f"in {show(node)}, the power of a quantity with a unit must be a number")
        return float(value(node.right, Scope({}, {})))

    def of_call(self, node: ast.expr) -> UnitsContainer | None:
        name, arguments = call_parts(node)
        if name == "sqrt" and len(arguments) == 1:
            inside = self.of(arguments[0])
            return inside**0.5 if inside else inside
        if name in ("abs", "min", "max"):
            return self.shared(arguments)
        if name == "diff" and len(arguments) in (2, 3):
            order = arguments[2] if arguments[2:] else ast.Constant("1")
            return self.of(ast.BinOp(arguments[0], ast.Div(), ast.BinOp(arguments[1], ast.Pow(), order)))
        if name == "integral" and len(arguments) == 2 and isinstance(arguments[1], ast.Tuple):
            return self.of(ast.BinOp(arguments[0], ast.Mult(), arguments[1].elts[0]))
        if name not in FUNCTIONS:
            raise Malformed(f"the dimensions of {show(node)} cannot be worked out")
        for argument in arguments:
            self.require_none(argument)
        return NONE

    def require_none(self, node: ast.expr) -> None:
        found = self.of(node)
        if found:
            raise Mismatch(f"{show(node)} must be a pure number, and has the dimensions {found}")

    def shared(self, nodes: list[ast.expr]) -> UnitsContainer | None:
        known = [(node, found) for node in nodes if (found := self.of(node)) is not None]
        for node, found in known[1:]:
            if any(abs(power) > 1e-9 for power in (found / known[0][1]).values()):
                raise Mismatch(f"{show(known[0][0])} has the dimensions {known[0][1]}, and {show(node)} has {found}")
        return known[0][1] if known else None
