"""Top-level statements and the names that they touch, found without running anything.

This only decides where questions end and what was handed out. The runner has the last word
on what parses, so code that does not parse is described as well as its text allows.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from grader.formats.digests import digest
from grader.formats.python_names import SCOPES, guessed_names, local_names
from grader.formats.python_statements import UNPARSABLE, statements
from grader.grading.submissions.mutations import mutated_names

_FILE = "<submission>"
warnings.filterwarnings("ignore", module=_FILE)  # a student's "\d" is no news to the tutor

_MAX_CACHED, _MAX_PARSED = 20_000, 100_000
_OPENING = re.compile(r"(?:#[^\n]*+\n|[ \t]*+\n)++")
_INDENTED = re.compile(r"^[ \t].*", re.MULTILINE)
_MAGIC = re.compile(r"[%!?]|get_ipython\(\)\.|pip3? install|[\w.]+\?+$")
_PYTHON_MAGIC = re.compile(r"%%?(?:time|capture|prun|debug)\b")
_RUNS_A_FILE = re.compile(r"%run\b|get_ipython\(\)\.run_line_magic\(.run.,")
_WORD = re.compile(r"[^\W\d]\w*")

Kind = Literal["import", "definition", "assignment", "call", "magic", "other", "broken"]


@dataclass(frozen=True)
class Statement:
    key: str
    """Equal for statements that differ only in layout, quotes and comments."""
    kind: Kind
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    """Global names, including those read inside the functions that it defines."""
    borrows: frozenset[str] = frozenset()
    """The names that it binds only in passing: the targets of `for`, `with` and `except`."""
    has_gap: bool = False
    """Whether a `...` stands where code should."""
    calls: str = ""
    """For a lone call such as `self_check("mean")`, the function's name."""
    argument: str = ""
    mutates: frozenset[str] = frozenset()
    """The names that it changes in place, or for a definition, that a call of it would."""


def split(source: str) -> Iterator[tuple[int, str]]:
    """Each top-level statement with the index of its first line. Comments between are left out."""
    # Without its opening comments, the long set-up cell is the same for most of a class.
    opening = _OPENING.match(source)
    start = opening.end() if opening else 0
    code, above = source[start:], source.count("\n", 0, start)
    found = (_split_small if len(code) < _MAX_CACHED else _split_large)(code)
    return ((above + line, text) for line, text in found)


def _split(source: str) -> tuple[tuple[int, str], ...]:
    first = source.lstrip()
    if first.startswith("%%") and not _PYTHON_MAGIC.match(first):
        return ((0, source),)  # the whole cell belongs to its magic
    return tuple(statements(source, lambda text: describe(text).kind not in ("broken", "magic")))


_split_small = lru_cache(maxsize=512)(_split)
_split_large = lru_cache(maxsize=4)(_split)


def describe(text: str) -> Statement:
    return (_describe_small if len(text) < _MAX_CACHED else _describe_large)(text)


def _describe(text: str) -> Statement:
    if _MAGIC.match(text):
        if _RUNS_A_FILE.match(text):
            return Statement(digest(text), "call")
        code = text.partition(" ")[2] if text.startswith(("%time ", "%debug ")) else ""
        return describe(code) if code.strip() else Statement(digest(text), "magic")
    try:
        if len(text) > _MAX_PARSED:
            return _guess(text, "other")
        tree = ast.parse(textwrap.dedent(text) if text[0] in " \t" else text, _FILE)
        return _from_tree(_folded(tree))
    except UNPARSABLE:
        return _guess(text, "broken")


_describe_small = lru_cache(maxsize=2048)(_describe)
_describe_large = lru_cache(maxsize=8)(_describe)


def _folded(tree: ast.Module) -> ast.Module:
    """A table that is typed out holds no names, and would cost more than all the other code."""
    match tree.body:
        case [ast.Assign(value=ast.Call(args=arguments))]:
            arguments[:] = map(_as_constant, arguments)
        case [ast.Assign() as assignment]:
            assignment.value = _as_constant(assignment.value)
    return tree


def _as_constant(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Dict | ast.List):
        with suppress(ValueError, TypeError):
            return ast.Constant(repr(ast.literal_eval(node)), "folded")
    return node


def _guess(text: str, kind: Kind) -> Statement:
    start = text[:_MAX_CACHED]
    bound = guessed_names(_INDENTED.sub("", start.lstrip()))
    reads = frozenset(_WORD.findall(start)).difference(bound)
    return Statement(digest("".join(text.split())), kind, frozenset(bound), reads)


def _from_tree(tree: ast.Module) -> Statement:
    names = _Names(tree)
    node = tree.body[0] if len(tree.body) == 1 else None
    kind: Kind = "other"
    calls = argument = ""
    match node:
        case ast.Import() | ast.ImportFrom():
            kind = "import"
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            kind = "definition"
        case ast.Assign() | ast.AnnAssign():
            kind = "assignment"
        case ast.Expr(value=ast.Call(func=ast.Name(id=calls), args=args)):
            kind = "call"
            argument = str(args[0].value) if args and isinstance(args[0], ast.Constant) else ""
    binds, reads, borrows = map(frozenset, (names.binds, names.reads, names.borrows))
    key = digest(ast.dump(tree))
    mutates = mutated_names(tree)
    return Statement(key, kind, binds, reads, borrows, names.has_gap, calls, argument, mutates)


class _Names:
    """The names bound and read in one scope."""

    def __init__(self, scope: ast.AST) -> None:
        self.binds = local_names(scope)
        self.reads: set[str] = set()
        self.borrows: set[str] = set()
        self.has_gap = False
        self._scan(scope)

    def _scan(self, parent: ast.AST) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Load):
                    self.reads.add(node.id)
                elif isinstance(node.ctx, ast.Del):
                    self.binds.add(node.id)
            elif isinstance(node, SCOPES):
                inner = _Names(node)
                self.reads |= inner.reads - inner.binds
                self.has_gap |= inner.has_gap
            elif not isinstance(node, ast.Constant):
                self._note(node)
                self._scan(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.AugAssign(target=ast.Name(id=name)):
                self.reads.add(name)
            case ast.For(target=target) | ast.withitem(optional_vars=ast.expr() as target):
                self.borrows.update(n.id for n in ast.walk(target) if isinstance(n, ast.Name))
            case ast.ExceptHandler(name=str(name)):
                self.borrows.add(name)
            case ast.Expr() | ast.Assign() | ast.AnnAssign() | ast.Return():
                self.has_gap |= isinstance(node.value, ast.Constant) and node.value.value is ...
