"""Small wrong edits to the lines of a solution that students must write."""

import ast
import copy
import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.authoring.verify.query_edits import query_edits
from grader.checks.judge.solution import Code, parse_cell

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = {"min": "max", "any": "all", "minimum": "maximum", "argmin": "argmax", "floor": "ceil"}
_OPPOSITES = _PAIRS | {other: name for name, other in _PAIRS.items()}
_DROPPED = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.Break, ast.Continue)
_KEY_WIDTH = 70


@dataclass(frozen=True)
class Mutant:
    place: tuple[int, int]
    """Its line in the template and its number on that line: the same in every variant."""
    key: str
    """Its name in `Question(equivalent=...)`. It outlives edits to other lines."""
    cell: int
    source: str
    """The whole of that cell, edited."""
    original: str
    file: str

    @property
    def diff(self) -> list[str]:
        before, after = self.original.split("\n"), self.source.split("\n")
        lines = list(difflib.unified_diff(before, after, lineterm="", n=1))[2:]
        return [line for line in lines if not line.startswith("@@")]


def mutants_of(
    cells: Sequence[Code], printing: Iterable[str] = (), is_program: bool = False
) -> list[Mutant]:
    """`printing` names the functions and classes whose output is compared."""
    heard = _reached_from(printing, cells)
    if is_program:  # All that it prints is compared.
        heard = {_defined(top) for cell in cells for top in parse_cell(cell.source).body} | {""}
    mutants = []
    on_line: Counter[int] = Counter()
    keys: Counter[str] = Counter()
    for position, cell in enumerate(cells):
        tree = parse_cell(cell.source)
        original = ast.unparse(tree)
        for path in _paths(tree, (), heard):
            node: Any = path[-1]
            for edited in _edits(node) if getattr(node, "lineno", 0) in cell.hidden else ():
                line, key = cell.line_in_file(node.lineno), _key(path, edited)
                on_line[line] += 1
                keys[key] += 1
                key += f" #{keys[key]}" if keys[key] > 1 else ""
                source = _text_with(tree, path, edited)
                place = line, on_line[line]
                mutants.append(Mutant(place, key, position, source, original, cell.file))
    return mutants


def _reached_from(names: Iterable[str], cells: Sequence[Code]) -> set[str]:
    """`names`, and every name that their definitions use, however indirectly."""
    reached, waiting = set[str](), list(names)
    tops = [top for cell in cells for top in parse_cell(cell.source).body] if waiting else []
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            nodes = (node for top in tops if _defined(top) == name for node in ast.walk(top))
            waiting += [node.id for node in nodes if isinstance(node, ast.Name)]
    return reached


def _defined(statement: ast.AST) -> str:
    return getattr(statement, "name", "")


def _paths(
    node: ast.AST, above: tuple[ast.AST, ...], heard: set[str]
) -> Iterator[tuple[ast.AST, ...]]:
    """Every node that does something, with those that enclose it."""
    if _is_for_show(node, bool(above) and _defined((*above, node)[1]) in heard):
        return
    yield (*above, node)
    idle = [getattr(node, name, None) for name in ("annotation", "returns", "exc", "msg")]
    for child in ast.iter_child_nodes(node):
        if child not in idle:
            yield from _paths(child, (*above, node), heard)


def _is_for_show(node: ast.AST, is_heard: bool) -> bool:
    """A docstring, an unheard `print`, or a cell's last expression, which no answer depends on."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name == "display" or (name == "print" and not is_heard)
        case ast.Expr(value):
            return isinstance(value, ast.Constant | ast.Name | ast.Tuple)
    return False


def _edits(node: Any) -> Iterator[ast.AST]:
    def but(**fields: Any) -> ast.AST:
        edited = copy.copy(node)
        vars(edited).update(fields)
        return edited

    if isinstance(node, _DROPPED):
        yield ast.Pass()
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (but(op=other()) for other in _OPERATORS.get(type(node.op), ()))
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for other in _OPERATORS[type(op)]:
                    yield but(ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
            yield operand
        case ast.Constant(bool() as value):
            yield but(value=not value)
        case ast.Constant(int() as value):
            yield but(value=value + 1)
        case ast.Constant(float() as value):
            yield but(value=2 * value or 1.0)
        case ast.Constant(str() as value):
            yield from (but(value=edited) for edited in query_edits(value))
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            yield but(func=ast.Name(_OPPOSITES[name], ast.Load()))
        case ast.Call(ast.Attribute(owner, name)) if name in _OPPOSITES:
            yield but(func=ast.Attribute(owner, _OPPOSITES[name], ast.Load()))


def _text_with(top: ast.AST, path: Sequence[ast.AST], edited: ast.AST) -> str:
    """`top` as source, with `edited` in place of the end of `path`."""
    node, parent = path[-1], path[-2]
    if top is node:
        return ast.unparse(edited)
    kept = dict(vars(parent))
    for name, value in kept.items():
        if isinstance(value, list):
            setattr(parent, name, [edited if item is node else item for item in value])
        elif value is node:
            setattr(parent, name, edited)
    try:
        return ast.unparse(top)
    finally:
        vars(parent).update(kept)


def _key(path: Sequence[ast.AST], edited: ast.AST) -> str:
    node, parent = path[-1], path[-2]
    if isinstance(edited, ast.Pass):
        return f"{_scope(path)}: drop `{_clipped(ast.unparse(node))}`"
    # A bare constant says little, so it is shown in what holds it.
    in_context = isinstance(node, ast.Constant) and not hasattr(parent, "body")
    shown = parent if in_context and len(ast.unparse(parent)) <= _KEY_WIDTH else node
    before, after = ast.unparse(shown), _text_with(shown, path, edited)
    differs = next(
        (i for i, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1), 0
    )
    start = max(0, differs - _KEY_WIDTH // 2) if len(before) > _KEY_WIDTH else 0
    return f"{_scope(path)}: `{_clipped(before, start)}` -> `{_clipped(after, start)}`"


def _clipped(text: str, start: int = 0) -> str:
    end = start + _KEY_WIDTH
    return f"{'...' if start else ''}{text[start:end]}{'...' if len(text) > end else ''}"


def _scope(path: Sequence[ast.AST]) -> str:
    """The function or method that a node is in, or else the name that its statement sets."""
    if names := [node.name for node in path if isinstance(node, ast.FunctionDef | ast.ClassDef)]:
        return ".".join(names)
    set_here = (
        node.id
        for node in ast.walk(path[1])
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    return next(set_here, "top level")
