"""Controls that the author does not choose: the claim with one sign, coefficient or exponent changed."""
from __future__ import annotations

import ast
import copy
import random
from decimal import Context, Decimal

from statement import MOST_DIGITS

OPPOSITES = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.Gt, ast.GtE: ast.Lt, ast.NotEq: ast.Eq},
}


def changed_claims(claim: ast.expr, seed: int) -> list[ast.expr]:
    """Changes to a relation itself come last, since they show the least about its sides."""
    places = list(enumerate(ast.walk(claim)))
    random.Random(seed).shuffle(places)
    places.sort(key=lambda place: isinstance(place[1], ast.Compare))
    copies = [(copy.deepcopy(claim), index) for index, node in places if isinstance(node, (ast.Constant, ast.BinOp, ast.Compare))]
    return [tree for tree, index in copies if change(list(ast.walk(tree))[index])]


def change(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        node.value = str(Decimal(node.value).fma(1, last_place(node.value), Context(prec=MOST_DIGITS + 1)))
    elif isinstance(node, ast.BinOp) and type(node.op) in OPPOSITES:
        node.op = OPPOSITES[type(node.op)]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITES:
        node.ops[0] = OPPOSITES[type(node.ops[0])]()
    elif isinstance(node, ast.Compare):
        node.left = ast.BinOp(node.left, ast.Add(), ast.Constant("1"))
    else:
        return False
    return True


def last_place(digits: str) -> Decimal:
    return Decimal(1).scaleb(Decimal(digits).as_tuple().exponent)
