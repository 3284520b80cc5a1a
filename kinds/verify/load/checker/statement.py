"""Reads a formal statement. It is parsed as Python's expressions are, and never run."""
from __future__ import annotations

import ast
import copy
import re
from dataclasses import dataclass
from typing import Iterable

MOST_DIGITS = 4000


class Malformed(Exception):
    """The statement cannot be used. The message tells its author why."""


@dataclass(frozen=True)
class Definition:
    parameters: list[str]
    body: ast.expr


@dataclass(frozen=True)
class Statement:
    #: Each variable's domain is a range of whole numbers, or the name of a set.
    variables: dict[str, range | str]
    definitions: dict[str, Definition]
    given: list[ast.expr]
    claim: ast.expr
    units: dict[str, str]


def read_statement(data: dict) -> Statement:
    statement = Statement(
        variables={legal(name): read_domain(domain) for name, domain in data["variables"]},
        definitions=dict(read_definition(head, body) for head, body in data["definitions"]),
        given=[parse(text) for text in data["given"]],
        claim=parse(data["claim"]),
        units={legal(name): unit for name, unit in data["units"]},
    )
    refuse_unused(statement)
    refuse_circular(statement)
    return statement


def legal(text: str) -> str:
    """`lambda` is a common name in mathematics, and a keyword in Python."""
    return re.sub(r"\blambda\b", "lamda", text)


def parse(text: str) -> ast.expr:
    """A number's value becomes the text of its digits, so that a decimal stays exact."""
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", " ".join(legal(text).split()).replace("^", "**"))
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Malformed(f"cannot read {text!r}. Write each product with *, and close each bracket") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = ast.get_source_segment(source, node)
            if len(node.value) > MOST_DIGITS or not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", node.value):
                raise Malformed(f"{node.value[:40]} is not a number that a statement may have")
    return tree


def show(node: ast.expr) -> str:
    return ast.unparse(node).replace("'", "").replace(" ** ", "^")


def read_domain(text: str) -> range | str:
    bounds = re.fullmatch(r"(-?\d+)\.\.(-?\d+)", text)
    return range(int(bounds[1]), int(bounds[2]) + 1) if bounds else text


def read_definition(head: str, body: str) -> tuple[str, Definition]:
    node = parse(head)
    names = [node.func, *node.args] if isinstance(node, ast.Call) else [node]
    if not all(isinstance(name, ast.Name) for name in names):
        raise Malformed(f"cannot define {head!r}. Define a name, or a function such as f(x, y)")
    return names[0].id, Definition([name.id for name in names[1:]], parse(body))


def names_in(statement: Statement, nodes: Iterable[ast.expr]) -> set[str]:
    """The names that these use, directly or through definitions."""
    names: set[str] = set()
    waiting = list(nodes)
    for tree in waiting:
        new = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - names
        names |= new
        waiting.extend(statement.definitions[name].body for name in new if name in statement.definitions)
    return names


def refuse_unused(statement: Statement) -> None:
    """What is never used would make a statement look more general, or more faithful, than it is."""
    declared = [*statement.variables, *statement.definitions, *statement.units]
    used = names_in(statement, [statement.claim, *statement.given])
    for name in declared:
        if declared.count(name) > 1:
            raise Malformed(f"{name} is declared twice")
        if name not in used:
            raise Malformed(f"{name} is declared and never used. Remove it")


def refuse_circular(statement: Statement) -> None:
    def spelled_out(node: ast.expr) -> str:
        return ast.dump(Inliner(statement.definitions).visit(copy.deepcopy(node)))

    claim = statement.claim
    if spelled_out(claim) in map(spelled_out, statement.given):
        raise Malformed("the claim is among what is given")
    is_simple = isinstance(claim, ast.Compare) and len(claim.ops) == 1
    if is_simple and spelled_out(claim.left) == spelled_out(claim.comparators[0]):
        raise Malformed("the two sides are the same by definition, so nothing is claimed")


class Inliner(ast.NodeTransformer):
    """Puts each definition in the place of its name. One that refers to itself is unfolded once."""

    def __init__(self, definitions: dict[str, Definition]) -> None:
        self.definitions = definitions

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.unfold(node.id, []) or node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        node.args = [self.visit(argument) for argument in node.args]
        return self.unfold(getattr(node.func, "id", ""), node.args) or node

    def unfold(self, name: str, arguments: list[ast.expr]) -> ast.expr | None:
        definition = self.definitions.get(name)
        if not definition or len(definition.parameters) != len(arguments):
            return None
        values = {parameter: Definition([], value) for parameter, value in zip(definition.parameters, arguments)}
        others = {other: each for other, each in self.definitions.items() if other != name}
        return Inliner({**others, **values}).visit(copy.deepcopy(definition.body))
