"""The edits that put a piece of the solution into a student's function, in their own names."""

import ast
import builtins
import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

from grader.checks.mending.edits import (
    SLIP,
    Edit,
    Scope,
    names_in,
    parameters_of,
    text,
    variables_of,
)
from grader.checks.mending.expression_edits import expressions_of, role_of
from grader.checks.mending.hint import Kind
from grader.checks.mending.statement_edits import does_something, gaps_of

_MOST_NODES, _MOST_RENAMINGS = 45, 24
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.Delete)
_KINDS: dict[str, Kind] = {"test": "condition", "items": "items"}


def borrowed_edits(scope: Scope, solution: ast.stmt) -> Iterator[Edit]:
    return (replace(edit, is_borrowed=True) for edit in _edits(scope, Scope(solution, ())))


def _edits(scope: Scope, theirs: Scope) -> Iterator[Edit]:
    pieces: dict[str, list[tuple[float, str]]] = {}
    for node in expressions_of(theirs):
        if not isinstance(node, ast.Name) and not _is_the_whole_answer(node, theirs, scope):
            pieces.setdefault(_use(node, theirs), []).extend(_renamed(node, theirs, scope))
    keywords = [
        (cost, f"{node.arg}={source}")
        for node in theirs.nodes
        if isinstance(node, ast.keyword) and node.arg
        for cost, source in _renamed(node.value, theirs, scope)
    ]
    for node in expressions_of(scope):
        use, role = _use(node, scope), role_of(node, scope)
        for cost, source in pieces.get(use, ()) if use else ():
            yield Edit(_KINDS.get(use, "expression"), cost, node, [(node, source)])
            for word in ("and", "or") if use == "test" else ():
                joined = f"({source} {word} {text(node)})"
                yield Edit("condition", cost + 0.5, node, [(node, joined)])
        if isinstance(node, ast.Call) and role != "called":
            yield from _with_keywords(node, keywords)
    yield from _statements(scope, theirs)


def _use(node: ast.expr, scope: Scope) -> str:
    """Pieces are only put where the solution has one of like use."""
    role = role_of(node, scope)
    return {"returned": "value", "called": "", "owner": "", "unused": ""}.get(role, role)


def _is_the_whole_answer(node: ast.expr, theirs: Scope, scope: Scope) -> bool:
    """To put a one-line solution in place of a longer attempt would not mend that attempt."""

    def length(each: Scope) -> int:
        return sum(isinstance(n, ast.stmt) and does_something(n) for n in each.nodes[1:])

    return role_of(node, theirs) == "returned" and length(theirs) == 1 and length(scope) > 1


def _with_keywords(call: ast.Call, keywords: Sequence[tuple[float, str]]) -> Iterator[Edit]:
    name = getattr(call.func, "id", "") or getattr(call.func, "attr", "")
    if name in ("sorted", "sort", "min", "max", "print") or call.keywords:
        for cost, keyword in keywords:
            kept = [each for each in call.keywords if not keyword.startswith(f"{each.arg}=")]
            arguments = ", ".join([*map(ast.unparse, (*call.args, *kept)), keyword])
            yield Edit("arguments", cost, call, [(call, f"{text(call.func)}({arguments})")])


def _statements(scope: Scope, theirs: Scope) -> Iterator[Edit]:
    own = [node for node in scope.nodes[1:] if isinstance(node, _SIMPLE) and does_something(node)]
    gaps = list(gaps_of(scope))
    for node in theirs.nodes[1:]:
        is_guard = isinstance(node, ast.If) and len(node.body) == 1
        if isinstance(node, ast.If) and is_guard and isinstance(node.body[0], _SIMPLE):
            node = ast.If(node.test, node.body, [])
        elif not (isinstance(node, _SIMPLE) and does_something(node)):
            continue
        is_return = isinstance(node, ast.Return)
        returned = node.value if isinstance(node, ast.Return) else None
        if returned and _is_the_whole_answer(returned, theirs, scope):
            continue
        for cost, source in _renamed(node, theirs, scope):
            line = " ".join(each.strip() for each in source.split("\n"))
            for each in own:
                yield Edit("statement", cost + 1, each, [(each, [line])])
            for gap, near in gaps:
                if not is_return or gap[2] == len(getattr(gap[0], gap[1])):
                    kind: Kind = "no-return" if is_return else "case" if is_guard else "missing"
                    yield Edit(kind, cost + 0.5, near, [(gap, [line])])


def _renamed(node: ast.AST, theirs: Scope, scope: Scope) -> Iterator[tuple[float, str]]:
    """Its cost and source, for each way of reading its variables as the student's."""
    inner = list(ast.walk(node))
    if len(inner) > _MOST_NODES or any(isinstance(n, ast.Yield | ast.YieldFrom) for n in inner):
        return
    bound = {each.arg for each in inner if isinstance(each, ast.arg)}
    bound |= {
        n for each in inner if isinstance(each, ast.comprehension) for n in names_in(each.target)
    }
    used = [name for name in names_in(node) if name not in bound]
    is_namesake = getattr(theirs.top, "name", "") == getattr(scope.top, "name", "")
    given = dict(zip(parameters_of(theirs.top), scope.parameters, strict=False))
    given = given if is_namesake else {}
    free = [name for name in used if name in variables_of(theirs.top) and name not in given]
    outside = [name for name in used if name not in free and name not in given]
    if not all(name in scope.known or hasattr(builtins, name) for name in outside):
        return
    spare = [name for name in scope.variables if name not in given.values()]
    fitting = (
        names
        for names in permutations(spare, len(free))
        if all(
            (mine in scope.sequences) == (name in theirs.sequences) or len(spare) < 4
            for name, mine in zip(free, names, strict=True)
        )
    )
    node = copy.deepcopy(node)
    places = [(each, each.id) for each in ast.walk(node) if isinstance(each, ast.Name)]
    for names in islice(fitting, _MOST_RENAMINGS) if len(free) <= 3 else ():
        renaming = given | dict(zip(free, names, strict=True))
        for each, name in places:
            each.id = name if name in bound else renaming.get(name, name)
        source = text(node) if isinstance(node, ast.expr) else ast.unparse(node)
        yield SLIP + 0.5 + len(inner) / 12, source
