"""A statement as TeX, in the order in which it was written, for a reader to hold against the source."""
from __future__ import annotations

import ast

from sympy import Symbol, latex

from build import call_parts
from statement import Statement

SIGNS = {
    **{ast.Eq: "=", ast.NotEq: r"\neq", ast.Lt: "<", ast.LtE: r"\leq", ast.Gt: ">", ast.GtE: r"\geq"},
    **{ast.Add: "+", ast.Sub: "-", ast.USub: "-", ast.UAdd: "+", ast.Not: r"\neg", ast.Mod: r"\bmod"},
    **{ast.And: r"\wedge", ast.Or: r"\vee"},
}
SETS = {
    "real": r"\in \mathbb{R}",
    "positive": "> 0",
    "nonnegative": r"\geq 0",
    "integer": r"\in \mathbb{Z}",
    "nonnegative integer": r"= 0, 1, 2, \ldots",
    "positive integer": r"= 1, 2, 3, \ldots",
    "complex": r"\in \mathbb{C}",
}
NAMES = {"oo": r"\infty", "E": "e", "I": "i"}
#: By name and number of arguments. A range counts as its three parts.
FORMS = {
    ("sqrt", 1): r"\sqrt{{{0}}}",
    ("abs", 1): r"\left| {0} \right|",
    ("floor", 1): r"\left\lfloor {0} \right\rfloor",
    ("ceil", 1): r"\left\lceil {0} \right\rceil",
    ("binomial", 2): r"\binom{{{0}}}{{{1}}}",
    ("factorial", 1): r"\left( {0} \right)!",
    ("gamma", 1): r"\Gamma \left( {0} \right)",
    ("isprime", 1): r"{0} \text{{ is prime}}",
    ("implies", 2): r"\left( {0} \Rightarrow {1} \right)",
    ("rounds_to", 2): r"{0} \text{{ rounds to }} {1}",
    ("truncates_to", 2): r"{0} = {1} \ldots",
    ("sum", 4): r"\sum_{{{1} = {2}}}^{{{3}}} \left[ {0} \right]",
    ("product", 4): r"\prod_{{{1} = {2}}}^{{{3}}} \left[ {0} \right]",
    ("integral", 4): r"\int_{{{2}}}^{{{3}}} \left[ {0} \right] d {1}",
    ("all", 4): r"\left( {0} \text{{ for each }} {1} = {2}, \ldots, {3} \right)",
    ("exists", 4): r"\left( {0} \text{{ for some }} {1} = {2}, \ldots, {3} \right)",
    ("diff", 2): r"\frac{{\partial}}{{\partial {1}}} \left[ {0} \right]",
    ("diff", 3): r"\frac{{\partial^{{{2}}}}}{{\partial {1}^{{{2}}}}} \left[ {0} \right]",
    ("series", 4): r"\left[ {0} \right]_{{\text{{below order }} {3} \text{{ at }} {1} = {2}}}",
    ("limit", 3): r"\lim_{{{1} \to {2}}} \left[ {0} \right]",
    ("limit_above", 3): r"\lim_{{{1} \to {2}^+}} \left[ {0} \right]",
    ("limit_below", 3): r"\lim_{{{1} \to {2}^-}} \left[ {0} \right]",
}
LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)


def typeset(statement: Statement) -> list[tuple[str, str]]:
    """Each formula, after the words that introduce it."""
    writer = Writer({*statement.variables, *statement.definitions, *statement.units})
    lines = [("claim", writer.tex(statement.claim))]
    for name, domain in statement.variables.items():
        within = SETS[domain] if isinstance(domain, str) else rf"= {domain.start}, \ldots, {domain.stop - 1}"
        lines.append(("for every", f"{writer.name(name)} {within}"))
    lines += [("given", writer.tex(node)) for node in statement.given]
    for name, definition in statement.definitions.items():
        parameters = ", ".join(map(writer.name, definition.parameters))
        lines.append(("where", f"{writer.name(name)}{parameters and f'({parameters})'} = {writer.tex(definition.body)}"))
    return lines


class Writer:
    def __init__(self, declared: set[str]) -> None:
        self.declared = declared

    def name(self, name: str) -> str:
        return NAMES[name] if name in NAMES and name not in self.declared else latex(Symbol(name))

    def tex(self, node: ast.expr, least: int = LOGIC) -> str:
        text, strength = self.unbracketed(node)
        return text if strength >= least else rf"\left( {text} \right)"

    def unbracketed(self, node: ast.expr) -> tuple[str, int]:
        if isinstance(node, ast.Constant):
            return node.value, ATOM
        if isinstance(node, ast.Name):
            return self.name(node.id), ATOM
        if isinstance(node, ast.BoolOp):
            return f" {SIGNS[type(node.op)]} ".join(self.tex(part, RELATION) for part in node.values), LOGIC
        if isinstance(node, ast.Compare):
            links = [f"{SIGNS[type(sign)]} {self.tex(side)}" for sign, side in zip(node.ops, node.comparators)]
            return " ".join([self.tex(node.left), *links]), RELATION
        if isinstance(node, ast.UnaryOp):
            return f"{SIGNS[type(node.op)]} {self.tex(node.operand, PRODUCT)}", SUM
        if isinstance(node, ast.BinOp):
            return self.arithmetic(node)
        if isinstance(node, ast.IfExp):
            cases = rf"{self.tex(node.body)} & {self.tex(node.test)} \\ {self.tex(node.orelse)} & \text{{otherwise}}"
            return rf"\begin{{cases}} {cases} \end{{cases}}", SUM
        if isinstance(node, ast.List):
            rows = r" \\ ".join(" & ".join(map(self.tex, row.elts)) for row in node.elts)
            return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", ATOM
        return self.call(node), POWER

    def arithmetic(self, node: ast.BinOp) -> tuple[str, int]:
        if isinstance(node.op, ast.Div):
            return rf"\frac{{{self.tex(node.left)}}}{{{self.tex(node.right)}}}", POWER
        if isinstance(node.op, ast.Pow):
            return f"{{{self.tex(node.left, ATOM)}}}^{{{self.tex(node.right)}}}", POWER
        if isinstance(node.op, ast.Mod):
            return rf"\left( {self.tex(node.left, POWER)} \bmod {self.tex(node.right, POWER)} \right)", ATOM
        right = self.tex(node.right, PRODUCT)
        if isinstance(node.op, ast.Mult):
            gap = r"\cdot" if right.lstrip("{")[0].isdigit() or right.startswith(r"\frac") else r"\,"
            return f"{self.tex(node.left, PRODUCT)} {gap} {right}", PRODUCT
        return f"{self.tex(node.left, SUM)} {SIGNS[type(node.op)]} {right}", SUM

    def call(self, node: ast.expr) -> str:
        name, arguments = call_parts(node)
        parts = [self.tex(part) for each in arguments for part in (each.elts if isinstance(each, ast.Tuple) else [each])]
        form = None if name in self.declared else FORMS.get((name, len(parts)))
        head = self.name(name) if name in self.declared else rf"\operatorname{{{name.replace('_', ' ')}}}"
        return form.format(*parts) if form else rf"{head} \left( {', '.join(parts)} \right)"
