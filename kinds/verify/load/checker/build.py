"""Turns a statement's syntax into SymPy's expressions, with symbols or with numbers for its variables."""
from __future__ import annotations

import ast
import operator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Callable, Union

import sympy

from functions import CONSTANTS, FAST_GROWING, FUNCTIONS, LARGEST_ARGUMENT, PRIMALITY
from statement import Definition, Malformed, show

MOST_TERMS = 100_000
MOST_BITS = 200_000
RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: sympy.Mod,
    ast.Pow: operator.pow,
}
CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


class NoValue(Exception):
    """The expression is undefined here, or too large to work out."""


@dataclass(frozen=True)
class Relation:
    #: A comparison, or "prime", which is about the left side alone.
    sign: str
    left: sympy.Expr
    right: sympy.Expr


@dataclass(frozen=True)
class Logic:
    connective: str
    parts: list[Formula]


Formula = Union[Relation, Logic]


@dataclass(frozen=True)
class Scope:
    """A definition sees the variables, and none of its caller's parameters."""

    definitions: dict[str, Definition]
    variables: dict[str, sympy.Basic]
    parameters: dict[str, sympy.Basic] = field(default_factory=dict)

    def bind(self, name: str, value: sympy.Basic) -> Scope:
        if name in self.parameters:
            return replace(self, parameters={**self.parameters, name: value})
        return replace(self, variables={**self.variables, name: value})


def formula(node: ast.expr, scope: Scope) -> Formula:
    if isinstance(node, ast.Compare) and all(type(sign) in RELATIONS for sign in node.ops):
        sides = [value(side, scope) for side in [node.left, *node.comparators]]
        links = [relation(RELATIONS[type(sign)], *pair) for sign, pair in zip(node.ops, zip(sides, sides[1:]))]
        return links[0] if len(links) == 1 else Logic("and", links)
    if isinstance(node, ast.BoolOp):
        return Logic("and" if isinstance(node.op, ast.And) else "or", [formula(part, scope) for part in node.values])
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return Logic("not", [formula(node.operand, scope)])
    name, arguments = call_parts(node)
    if (name, len(arguments)) == ("implies", 2):
        return Logic("or", [Logic("not", [formula(arguments[0], scope)]), formula(arguments[1], scope)])
    if (name, len(arguments)) == ("isprime", 1):
        return Relation("prime", value(arguments[0], scope), sympy.S.Zero)
    if name in ("all", "exists"):
        body, index, low, high = read_range(node, scope)
        parts = [formula(body, scope.bind(index, each)) for each in whole_numbers(low, high)]
        return Logic("and" if name == "all" else "or", parts)
    if name in ("rounds_to", "truncates_to") and len(arguments) == 2:
        return printed(name, value(arguments[0], scope), show(arguments[1]))
    raise Malformed(f"{show(node)} is not a relation, such as a == b or a < b")


def relation(sign: str, left: sympy.Expr, right: sympy.Expr) -> Formula:
    if not (left.is_Matrix or right.is_Matrix):
        return Relation(sign, left, right)
    if sign != "==" or getattr(left, "shape", None) != getattr(right, "shape", None):
        raise Malformed("a matrix can only be equal to another of its shape")
    return Logic("and", [Relation(sign, *pair) for pair in zip(left, right)])


def printed(name: str, exact: sympy.Expr, digits: str) -> Formula:
    try:
        last_place = sympy.Integer(10) ** Decimal(digits).as_tuple().exponent
    except (ArithmeticError, TypeError):
        raise Malformed(f"the second argument of {name} is the number as printed, such as 0.994") from None
    shown = sympy.Rational(digits)
    if name == "rounds_to":
        low, high = shown - last_place / 2, shown + last_place / 2
        return Logic("and", [Relation(">=", exact, low), Relation("<=", exact, high)])
    size = -exact if digits.startswith("-") else exact
    return Logic("and", [Relation(">=", size, abs(shown)), Relation("<", size, abs(shown) + last_place)])


def value(node: ast.expr, scope: Scope) -> sympy.Expr:
    result = unchecked_value(node, scope)
    # SymPy would go on, and take 1 / (1 / 0) for 0.
    if result.has(sympy.zoo, sympy.nan):
        raise NoValue
    return result


def unchecked_value(node: ast.expr, scope: Scope) -> sympy.Expr:
    if isinstance(node, ast.Constant):
        return sympy.Rational(node.value)
    if isinstance(node, ast.Name):
        return look_up(node.id, scope)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.UAdd)):
        return value(node.operand, scope) * (-1 if isinstance(node.op, ast.USub) else 1)
    if isinstance(node, ast.BinOp) and type(node.op) in ARITHMETIC:
        left, right = value(node.left, scope), value(node.right, scope)
        if isinstance(node.op, ast.Pow) and right.is_Rational and bits_in(left) * abs(right) > MOST_BITS:
            raise NoValue
        return ARITHMETIC[type(node.op)](left, right)
    if isinstance(node, ast.IfExp):
        condition = to_boolean(formula(node.test, scope))
        if condition in (sympy.true, sympy.false):
            return value(node.body if condition else node.orelse, scope)
        return sympy.Piecewise((value(node.body, scope), condition), (value(node.orelse, scope), True))
    if isinstance(node, ast.List) and all(isinstance(row, ast.List) for row in node.elts):
        return sympy.ImmutableMatrix([[value(cell, scope) for cell in row.elts] for row in node.elts])
    if call_parts(node)[0]:
        return call(node, scope)
    raise Malformed(f"{show(node)} is not an expression that a statement may have")


def bits_in(number: sympy.Expr) -> int:
    return max(abs(number.p), number.q).bit_length() - 1 if number.is_Rational else 1


def to_boolean(given: Formula) -> sympy.Basic:
    if isinstance(given, Relation) and given.sign == "prime":
        return sympy.Eq(PRIMALITY(given.left), 1)
    if isinstance(given, Relation):
        return sympy.Rel(given.left, given.right, given.sign)
    return CONNECTIVES[given.connective](*map(to_boolean, given.parts))


def look_up(name: str, scope: Scope) -> sympy.Expr:
    for known in (scope.parameters, scope.variables):
        if name in known:
            return known[name]
    if name in scope.definitions:
        return unfold(name, [], scope)
    if name in CONSTANTS:
        return CONSTANTS[name]
    raise Malformed(f'{name} is not declared. Add it under "for" or "where"')


def unfold(name: str, arguments: list[sympy.Expr], scope: Scope) -> sympy.Expr:
    definition = scope.definitions[name]
    if len(arguments) != len(definition.parameters):
        raise Malformed(f"{name} is defined with {len(definition.parameters)} arguments, and given {len(arguments)}")
    return value(definition.body, replace(scope, parameters=dict(zip(definition.parameters, arguments))))


def call_parts(node: ast.expr) -> tuple[str, list[ast.expr]]:
    is_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords
    return (node.func.id, node.args) if is_call else ("", [])


def call(node: ast.Call, scope: Scope) -> sympy.Expr:
    name, arguments = call_parts(node)
    if name in BINDERS and name not in scope.definitions:
        return BINDERS[name](node, scope)
    values = [value(argument, scope) for argument in arguments]
    if name in scope.definitions:
        return unfold(name, values, scope)
    if name not in FUNCTIONS:
        raise Malformed(f'there is no function {name}. Define it under "where", or write the product with *')
    if name in FAST_GROWING and any(each.is_Rational and abs(each) > LARGEST_ARGUMENT for each in values):
        raise NoValue
    return FUNCTIONS[name](*values)


def read_range(node: ast.Call, scope: Scope) -> tuple[ast.expr, str, sympy.Expr, sympy.Expr]:
    name, arguments = call_parts(node)
    bounds = arguments[1].elts if len(arguments) == 2 and isinstance(arguments[1], ast.Tuple) else []
    if len(bounds) != 3 or not isinstance(bounds[0], ast.Name):
        raise Malformed(f"write {name}(BODY, (k, FROM, TO))")
    return arguments[0], bounds[0].id, value(bounds[1], scope), value(bounds[2], scope)


def whole_numbers(low: sympy.Expr, high: sympy.Expr) -> list[sympy.Integer]:
    if not (low.is_Integer and high.is_Integer) or high - low > MOST_TERMS:
        raise NoValue
    return [sympy.Integer(each) for each in range(low, high + 1)]


def sum_or_product(node: ast.Call, scope: Scope) -> sympy.Expr:
    body, index, low, high = read_range(node, scope)
    combine, unevaluated = (sympy.Add, sympy.Sum) if node.func.id == "sum" else (sympy.Mul, sympy.Product)
    if low.is_Rational and high.is_Rational:
        return combine(*(value(body, scope.bind(index, each)) for each in whole_numbers(low, high)))
    symbol = sympy.Dummy(index, integer=True, nonnegative=low.is_nonnegative or None)
    return unevaluated(value(body, scope.bind(index, symbol)), (symbol, low, high))


def integral(node: ast.Call, scope: Scope) -> sympy.Expr:
    body, index, low, high = read_range(node, scope)
    symbol = sympy.Dummy(index, real=True)
    return sympy.Integral(value(body, scope.bind(index, symbol)), (symbol, low, high))


def read_function(node: ast.Call, scope: Scope, counts: tuple[int, ...], form: str) -> tuple[sympy.Expr, sympy.Dummy, list[sympy.Expr]]:
    """The first argument as a function of the second, and the values of the others."""
    if len(node.args) not in counts or not isinstance(node.args[1], ast.Name):
        raise Malformed(f"write {node.func.id}({form})")
    symbol = sympy.Dummy(node.args[1].id, real=True)
    body = value(node.args[0], scope.bind(node.args[1].id, symbol))
    return body, symbol, [value(argument, scope) for argument in node.args[2:]]


def derivative(node: ast.Call, scope: Scope) -> sympy.Expr:
    body, symbol, order = read_function(node, scope, (2, 3), "BODY, x, ORDER")
    if order and not order[0].is_Integer:
        raise NoValue
    return sympy.diff(body, symbol, *order).subs(symbol, look_up(node.args[1].id, scope))


def series(node: ast.Call, scope: Scope) -> sympy.Expr:
    body, symbol, (centre, order) = read_function(node, scope, (4,), "BODY, x, CENTRE, ORDER")
    terms = sympy.series(body.doit(), symbol, centre, order).removeO()
    return terms.subs(symbol, look_up(node.args[1].id, scope))


def limit(node: ast.Call, scope: Scope) -> sympy.Expr:
    body, symbol, (point,) = read_function(node, scope, (3,), "BODY, x, POINT")
    sides = {"limit": "+-", "limit_above": "+", "limit_below": "-"}[node.func.id]
    result = sympy.limit(body.doit(), symbol, point, sides)
    if result.has(sympy.AccumBounds, sympy.Limit):
        raise NoValue
    return result


#: The functions whose first argument has a variable of its own.
BINDERS: dict[str, Callable[[ast.Call, Scope], sympy.Expr]] = {
    "sum": sum_or_product,
    "product": sum_or_product,
    "integral": integral,
    "diff": derivative,
    "series": series,
    "limit": limit,
    "limit_above": limit,
    "limit_below": limit,
}
