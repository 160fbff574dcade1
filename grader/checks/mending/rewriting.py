"""A student's functions written out again: with some edits made, or with all behind switches.

Compiling takes far longer than a call. So every edit is compiled at once, as a branch on a global
number, and trying a few together only means setting those numbers.
"""

import ast
import copy
import re
from collections.abc import Iterable, Sequence
from typing import Any

from grader.checks.mending.edits import BLOCKS, Edit, Lines, Scope, Site
from grader.checks.probes.mending.search import Choice
from grader.checks.probes.mending.trials import PREFIX

_STEP = f"{PREFIX}next({PREFIX}steps, 0) or {PREFIX}stop()"
_GROWS = re.compile(r"( *)(\w+)(?: [+*]+= .*| = .*[+*].*|\.extend\(.*\))$")
"""A line that may double something at every turn of a loop."""


class _Rewriter:
    """Copies a tree. Text stands in it as a name, which `ast.unparse` writes as it is."""

    def node(self, node: Any) -> Any:
        copied = copy.copy(node)
        for name, value in ast.iter_fields(node):
            if name in BLOCKS and value and isinstance(value, list):
                setattr(copied, name, self.block(node, name))
            elif isinstance(value, list):
                setattr(copied, name, [self.child(each) for each in value])
            else:
                setattr(copied, name, self.child(value))
        return copied

    def child(self, node: Any) -> Any:
        return self.node(node) if isinstance(node, ast.AST) else node

    def block(self, owner: ast.AST, name: str) -> list[ast.stmt]:
        raise NotImplementedError


def _line(source: str) -> ast.stmt:
    return ast.Expr(ast.Name(source))


def edited(top: ast.stmt, edits: Iterable[Edit]) -> str:
    """Where one edit lies inside what another replaces, the outer one wins, as with switches."""
    changes: dict[Site, Any] = {site: new for edit in edits for site, new in edit.changes}

    class Editor(_Rewriter):
        def child(self, node: Any) -> Any:
            is_changed = isinstance(node, ast.expr) and node in changes
            return ast.Name(changes[node]) if is_changed else super().child(node)

        def block(self, owner: ast.AST, name: str) -> list[ast.stmt]:
            body, lines = getattr(owner, name), list[Any]()
            for at in range(len(body) + 1):
                lines += changes.get((owner, name, at), ())
                for node in body[at : at + 1]:
                    lines += changes[node] if node in changes else [self.node(node)]
            lines = [_line(each) if isinstance(each, str) else each for each in lines]
            return lines or ([ast.Pass()] if name != "orelse" else [])

    # Read again, which drops the brackets that are not needed.
    tree = ast.parse(ast.unparse(Editor().node(top)))
    return ast.unparse(_Tidier(top).visit(tree) if changes else tree)


class _Tidier(ast.NodeTransformer):
    """Writes `n + 1 - 1` as `n` and `0 - 1` as `-1`, where an edit has made them."""

    def __init__(self, original: ast.stmt) -> None:
        self._own = {ast.dump(node) for node in ast.walk(original) if isinstance(node, ast.BinOp)}

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if ast.dump(node) in self._own:
            return node
        self.generic_visit(node)
        if (step := _added(node)) is None:
            return node
        left = node.left
        if isinstance(left, ast.Constant) and type(left.value) is int:
            return ast.parse(str(left.value + step), mode="eval").body
        if isinstance(left, ast.BinOp) and (inner := _added(left)) is not None:
            left, step = left.left, step + inner
        sign = ast.Add() if step > 0 else ast.Sub()
        return ast.BinOp(left, sign, ast.Constant(abs(step))) if step else left


def _added(node: ast.BinOp) -> int | None:
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub() as sign, ast.Constant(int() as step)):
            return step if isinstance(sign, ast.Add) else -step
    return None


class Switched(_Rewriter):
    """`source` has every edit, counts its own steps, and notes the places that it reaches."""

    def __init__(
        self, tops: Sequence[ast.stmt], scopes: Sequence[Scope], edits: Sequence[Edit]
    ) -> None:
        self._options: dict[Site, list[Any]] = {}
        self._numbers: dict[Site, int] = {}
        self._places: dict[Site, int] = {}
        self._is_plain = False
        for scope in scopes:
            self._number_places(scope)
        self.choices = tuple(map(self._choice, edits))
        self.switches, self.places = len(self._numbers), max(self._places.values()) + 1
        source = "\n".join(ast.unparse(self.node(top)) for top in tops)
        self.source = "\n".join(map(_with_size_check, source.split("\n")))

    def _number_places(self, scope: Scope) -> None:
        """A statement shares a place with its expressions, and with the gap before it."""
        places = self._places
        count = max(places.values(), default=-1) + 1
        places[scope.top] = count
        for owner, name, body in scope.blocks():
            for at in range(len(body) + 1):
                count += 1
                places.update(dict.fromkeys([(owner, name, at), *body[at : at + 1]], count))
        for node in scope.nodes:
            if isinstance(node, ast.expr):
                places[node] = next(places[n] for n in scope.above(node) if n in places)

    def _choice(self, edit: Edit) -> Choice:
        switches, places = [], 0
        for site, new in edit.changes:
            options = self._options.setdefault(site, [])
            if new not in options:
                options.append(new)
            number = self._numbers.setdefault(site, len(self._numbers))
            switches.append((number, options.index(new) + 1))
            places |= 1 << self._places[site]
        return Choice(edit.cost, switches, places)

    def node(self, node: Any) -> Any:
        copied = super().node(node)
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            checks = [
                _size_check(each.arg) for each in getattr(getattr(node, "args", 0), "args", ())
            ]
            first = _declarations(node) if isinstance(node, ast.FunctionDef) else []
            copied.body = [*first, *map(_line, (_STEP, *checks)), *copied.body]
        elif isinstance(node, ast.Global | ast.Nonlocal):
            return ast.Pass()  # It now comes first, before any edit that uses its names.
        elif isinstance(node, ast.comprehension):
            copied.ifs = [ast.Name(f"({_STEP})"), *copied.ifs]
        elif isinstance(node, ast.Lambda):
            copied.body = ast.BoolOp(
                ast.And(), [ast.Name(f"({self._lambda_step(node)})"), copied.body]
            )
        return copied

    def _lambda_step(self, node: ast.Lambda) -> str:
        place = self._places.get(node)
        mark = "" if place is None else f"{PREFIX}reached.__setitem__({place}, 1) or "
        checks = "".join(f"{_size_check(each.arg)} or " for each in node.args.args)
        return f"{mark}{checks}{_STEP}"

    def child(self, node: Any) -> Any:
        copied = super().child(node)
        if self._is_plain or not isinstance(node, ast.expr) or node not in self._options:
            return copied
        key, options = f"{PREFIX}{self._numbers[node]}", self._options[node]

        def pick(low: int, high: int) -> str:
            if high - low == 1:
                return str(options[low])
            middle = (low + high) // 2
            return f"({pick(low, middle)} if {key} <= {middle} else {pick(middle, high)})"

        return ast.IfExp(ast.Name(key), ast.Name(pick(0, len(options))), copied)

    def block(self, owner: ast.AST, name: str) -> list[ast.stmt]:
        body, lines = getattr(owner, name), list[ast.stmt]()
        for at in range(len(body) + 1):
            lines += self._mark(body[at] if at < len(body) else (owner, name, at))
            lines += self._switch((owner, name, at), [])
            for node in body[at : at + 1]:
                lines += self._switch(node, [self.node(node)])
        return lines

    def _mark(self, site: Site) -> list[ast.stmt]:
        place = self._places.get(site)
        return [] if place is None else [_line(f"{PREFIX}reached[{place}] = 1")]

    def _switch(self, site: Site, usual: list[ast.stmt]) -> list[ast.stmt]:
        if self._is_plain or site not in self._options:
            return usual
        key, options = f"{PREFIX}{self._numbers[site]}", self._options[site]

        def pick(low: int, high: int) -> list[ast.stmt]:
            if high - low == 1:
                return self._plain(options[low])
            middle = (low + high) // 2
            return [ast.If(ast.Name(f"{key} <= {middle}"), pick(low, middle), pick(middle, high))]

        return [ast.If(ast.Name(key), pick(0, len(options)), usual)]

    def _plain(self, lines: Lines) -> list[ast.stmt]:
        self._is_plain = True
        made = [_line(each) if isinstance(each, str) else self.node(each) for each in lines]
        self._is_plain = False
        return made or [ast.Pass()]


def _declarations(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Global | ast.Nonlocal):
        return [node]
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.FunctionDef))
    return [found for each in inner for found in _declarations(each)]


def _size_check(name: str) -> str:
    return f"{PREFIX}size({name}) > {PREFIX}room and {PREFIX}stop()"


def _with_size_check(line: str) -> str:
    found = _GROWS.match(line)
    return f"{line}; {_size_check(found[2])}" if found else line
