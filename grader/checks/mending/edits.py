"""An edit to a student's function, and what the code around it offers to build one from."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.checks.mending.hint import Kind

Block = tuple[ast.AST, str]
"""A node, and which of its lists of statements."""
Gap = tuple[ast.AST, str, int]
"""The place in a block before the statement with that index."""
Site = ast.expr | ast.stmt | Gap
Lines = Sequence[str | ast.stmt]
"""Statements. One that is given as text has a single line."""

SLIP = 3.0
"""The highest cost of an edit that counts as mending a slip. None that borrows is so cheap."""
BLOCKS = ("body", "orelse", "finalbody")
JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
LOOPS = (ast.For, ast.While)
_UNTOUCHED = (ast.JoinedStr, ast.arguments, ast.pattern)
_SET = re.compile(r"(?:^|: )(\w+(?:, \w+)*) [-+*/%]*= ")
_IDLE = ("annotation", "returns", "decorator_list", "exc", "msg", "cause")


@dataclass(frozen=True, eq=False)
class Edit:
    kind: Kind
    cost: float
    """From 1, for the likeliest slips. Cheaper edits are tried first, and preferred."""
    at: ast.AST
    """Its line is the one that the student is sent to."""
    changes: Sequence[tuple[Site, str | Lines]]
    """For an expression the text of another, and otherwise statements."""
    is_borrowed: bool = False


class Scope:
    """One function of the student's."""

    def __init__(self, top: ast.stmt, known: Collection[str], fields: Sequence[str] = ()) -> None:
        """`known` has the work's top-level names. For a method, `fields` are such as "self.x"."""
        self.top, self.known, self.fields = top, known, fields
        self.nodes = list(walk(top))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.parameters = parameters_of(top)
        self.variables = variables_of(top)

    @cached_property
    def unknown(self) -> list[str]:
        """Names that are read and are set nowhere."""
        read = (node.id for node in self.nodes if isinstance(node, ast.Name))
        inner = {getattr(node, "name", "") for node in self.nodes}
        known = {*self.variables, *self.known, *inner, *vars(builtins)}
        return [name for name in dict.fromkeys(read) if name not in known]

    @cached_property
    def sequences(self) -> list[str]:
        """The variables that look as if they hold several items."""
        found = {name for node in self.nodes for name in _used_as_sequence(node)}
        return [name for name in self.variables if name in found]

    @cached_property
    def singles(self) -> list[str]:
        """The others, and all parameters: a wrong use may have made one look like a sequence."""
        return [v for v in self.variables if v not in self.sequences or v in self.parameters]

    def shadows(self, edit: Edit) -> bool:
        """Whether it sets a name that is not its function's own.

        That would make the name local, and so spoil the function even with the edit switched off.
        """
        for site, lines in edit.changes:
            if not isinstance(lines, str):
                node = site[0] if isinstance(site, tuple) else self.parents[site]
                home = next(each for each in (node, *self.above(node)) if each in self._settable)
                if not all(self._settable[home].issuperset(_targets(line)) for line in lines):
                    return True
        return False

    @cached_property
    def _settable(self) -> dict[ast.AST, set[str]]:
        homes = (n for n in self.nodes if n is self.top or isinstance(n, ast.FunctionDef))
        return {home: {*_own_names(home), *self.unknown} for home in homes}

    def blocks(self) -> Iterator[tuple[ast.AST, str, list[ast.stmt]]]:
        for node in self.nodes:
            for name in BLOCKS:
                body = getattr(node, name, None)
                if body and isinstance(body, list) and not isinstance(node, ast.ClassDef):
                    yield node, name, body

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def block_of(self, statement: ast.AST) -> Gap:
        owner = self.parents[statement]
        name = next(name for name in BLOCKS if statement in getattr(owner, name, ()))
        return owner, name, getattr(owner, name).index(statement)

    def loop_around(self, owner: ast.AST, name: str) -> ast.For | ast.While | None:
        """The loop that a `break` in this block would end."""
        if isinstance(owner, LOOPS) and name == "body":
            return owner
        if isinstance(owner, ast.FunctionDef) or owner not in self.parents:
            return None
        if not isinstance(owner, ast.stmt):
            return self.loop_around(self.parents[owner], "")
        return self.loop_around(*self.block_of(owner)[:2])


def walk(node: ast.AST) -> Iterator[ast.AST]:
    """In the order of the text, without what no edit is made in."""
    yield node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_open = name not in _IDLE and not isinstance(child, _UNTOUCHED)
            if is_open and isinstance(child, ast.AST):
                yield from walk(child)


def _own_names(node: ast.AST) -> Iterator[str]:
    """Those that a function sets itself, and not in a function or a comprehension inside it."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                yield name
            case ast.Global(names) | ast.Nonlocal(names):
                yield from names
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                yield from _own_names(child)


def _targets(line: str | ast.stmt) -> list[str]:
    if isinstance(line, str):
        return [name for found in _SET.findall(line) for name in found.split(", ")]
    targets = getattr(line, "targets", [getattr(line, "target", None)])
    return [each.id for each in targets if isinstance(each, ast.Name) and "." not in each.id]


def parameters_of(top: ast.AST) -> list[str]:
    first = next((node for node in ast.walk(top) if isinstance(node, ast.arguments)), None)
    return [each.arg for each in (*first.posonlyargs, *first.args)] if first else []


def variables_of(top: ast.stmt) -> list[str]:
    names = [node.arg for node in ast.walk(top) if isinstance(node, ast.arg)]
    stored = (node for node in walk(top) if isinstance(node, ast.Name))
    return list(dict.fromkeys([*names, *(n.id for n in stored if isinstance(n.ctx, ast.Store))]))


def names_in(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(each.id for each in ast.walk(node) if isinstance(each, ast.Name)))


def text(node: ast.AST) -> str:
    """Source that can stand inside any other expression."""
    if isinstance(node, ast.Starred):
        return f"(*{text(node.value)},)"
    is_whole = isinstance(node, ast.Name | ast.Call | ast.Subscript | ast.Attribute | ast.List)
    return ast.unparse(node) if is_whole else f"({ast.unparse(node)})"


def _used_as_sequence(node: ast.AST) -> list[str]:
    match node:
        case (
            ast.For(iter=ast.Name(name))
            | ast.comprehension(iter=ast.Name(name))
            | ast.Subscript(ast.Name(name))
            | ast.Attribute(ast.Name(name))
            | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.Name(name)])
            | ast.Call(
                ast.Name("len" | "max" | "min" | "sum" | "sorted" | "list" | "tuple" | "enumerate"),
                [ast.Name(name)],
            )
            | ast.Assign(
                [ast.Name(name)],
                ast.List()
                | ast.Tuple()
                | ast.Dict()
                | ast.ListComp()
                | ast.Constant(str())
                | ast.Subscript(slice=ast.Slice())
                | ast.Call(ast.Name("list" | "tuple" | "sorted" | "set" | "dict")),
            )
        ):
            return [name]
    return []
