"""Which names a statement seems to change in place. A wrong guess costs only a second run."""

import ast
from collections.abc import Iterator

from grader.formats.python_names import DEFINITIONS

_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse", "add"}
    | {"discard", "update", "setdefault", "fill", "resize"}
    | {"difference_update", "intersection_update"}
)
_FUNCTIONS = frozenset({"shuffle", "heapify", "heappop", "putmask", "place", "copyto"})
_VIEWS = frozenset({"to_numpy", "values", "ravel", "reshape", "view"})


def mutated_names(tree: ast.Module) -> frozenset[str]:
    """For a definition: the parameters and globals that a call of it would change."""
    nodes = list(ast.walk(tree))
    changed = {_root(target) for node in nodes for target in _targets(node)}
    if not any(isinstance(node, DEFINITIONS) for node in tree.body):
        return frozenset(changed - {""})
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    changed.update(_root(node.target) for node in nodes if isinstance(node, ast.AugAssign))
    fresh = {"", "self", "cls"}
    for node in reversed(nodes):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.For(target=ast.Name(id=name), iter=value)
            ) if name in changed and (source := _root(value)):
                changed.add(source)  # `rows = table` is no copy
                fresh.update({name} - {source})
            case ast.Assign(targets=targets):
                names = (each for target in targets for each in ast.walk(target))
                stored = (n for n in names if isinstance(n, ast.Name))
                fresh.update(n.id for n in stored if isinstance(n.ctx, ast.Store))
            case ast.AnnAssign(target=ast.Name(id=name)):
                fresh.add(name)
    return frozenset((changed - fresh) | declared)


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            yield node
        case ast.Call(func=function, args=args, keywords=keywords):
            yield from (keyword.value for keyword in keywords if keyword.arg == "out")
            name = getattr(function, "attr", getattr(function, "id", ""))
            if name in _FUNCTIONS:
                yield from args[:1]
            elif isinstance(function, ast.Attribute) and (
                name in _METHODS or any(keyword.arg == "inplace" for keyword in keywords)
            ):
                yield function.value


def _root(node: ast.expr) -> str:
    """The name whose data an expression shares, or nothing if it makes new data."""
    while True:
        match node:
            case ast.Name(id=name):
                return name
            case ast.Subscript(value=inner) | ast.Attribute(value=inner):
                node = inner
            case ast.Call(func=ast.Attribute(attr="asarray"), args=[inner, *_]):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in _VIEWS:
                node = inner
            case _:
                return ""
