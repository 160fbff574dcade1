"""The names that a Python statement binds."""

import ast
import re
from collections.abc import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINES = re.compile(r"^[ \t]*+(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_ASSIGNS = re.compile(
    r"^[ \t]*+\(?([^\W\d][\w, ]*+)\)?[ \t]*+(?::[^=\n]++)?[-+*/]?=(?!=)", re.MULTILINE
)


def bound_names(*nodes: ast.AST) -> Iterator[str]:
    """The names that the nodes bind in the scope where they stand, in order."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Dict):
            pending += reversed(node.targets)  # embedded data is long, and binds nothing
        elif not isinstance(node, SCOPES):
            pending += reversed(list(ast.iter_child_nodes(node)))


def local_names(scope: ast.AST) -> set[str]:
    """The names that a module, a function, a class or a comprehension binds for itself."""
    return set(bound_names(*ast.iter_child_nodes(scope)))


def guessed_names(text: str) -> tuple[str, ...]:
    """The names that a statement which does not parse was meant to bind."""
    defined = _DEFINES.findall(text)
    if defined and re.match(r"\s*(@|async |def |class )", text):
        return (defined[0],)
    assigned = [name.strip() for found in _ASSIGNS.findall(text) for name in found.split(",")]
    return tuple(dict.fromkeys(filter(str.isidentifier, [*defined, *assigned])))
