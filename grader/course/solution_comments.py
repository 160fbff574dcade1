"""Otter's solution comments: one code cell as a stub and as a solution."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.checks.judge.solution import parse_cell
from grader.errors import AuthorError

_BLOCK = re.compile(r"(\s*)#+\s*(BEGIN|END)\s+SOLUTION(\s+NO\s+PROMPT)?\s*$", re.IGNORECASE)
_INLINE = re.compile(r"(?<=\S)\s*#+\s*SOLUTION(\s+NO\s+PROMPT)?\s*$", re.IGNORECASE)
_PROMPT = re.compile(r"""\s*(?:"{3}|'{3});?\s*#+\s*(BEGIN|END)\s+PROMPT\s*$""", re.IGNORECASE)
# A solution comment with a slip in it would otherwise hand the solution to the class.
_NEAR_MISS = re.compile(r"#\s*((BEGIN|END|START)[\s_-]*SOL|SOLU?TI?O|(BEGIN|END)\s+(PROMPT|TESTS))")


@dataclass(frozen=True)
class Split:
    stub: str
    solved: str
    origins: tuple[int, ...]
    """For each line of `solved`, its line in the marked cell, from 1."""
    hidden: tuple[int, ...]
    """The lines of `solved`, from 1, that the stub leaves out."""


@dataclass
class _Row:
    origin: int
    solved: str | None
    stub: str | None
    inline: re.Match[str] | None = None


@functools.lru_cache(maxsize=512)
def split_cell(source: str, parses: bool = False) -> Split:
    """Raises `AuthorError` with the line within the cell, and no file.

    `parses` says that the solution is already known to be valid Python.
    """
    rows = _read_rows(source)
    solved = [row for row in rows if row.solved is not None]
    text = "\n".join(row.solved or "" for row in solved)
    inline = [(number, row.inline) for number, row in enumerate(solved, 1) if row.inline]
    try:
        tree = parse_cell("" if parses and not inline else text)
    except SyntaxError as error:
        origin = solved[min(error.lineno or 1, len(solved)) - 1].origin
        raise AuthorError(f"SyntaxError in the solution: {error.msg}.", line=origin) from error
    statements = list(_statements_in(tree)) if inline else []
    for number, comment in inline:
        _blank_statement(statements, solved, number, prompt=not comment[1])
    return Split(
        stub="\n".join(row.stub for row in rows if row.stub is not None),
        solved=text,
        origins=tuple(row.origin for row in solved),
        hidden=tuple(n for n, row in enumerate(solved, 1) if row.stub != row.solved),
    )


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """At any depth. No expression holds one, and expressions are most of a tree."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, ast.expr):
            yield from _statements_in(child)


def _read_rows(source: str) -> list[_Row]:
    rows: list[_Row] = []
    inside, opened = "", 0
    for number, line in enumerate(source.split("\n"), 1):
        if "#" not in line and not inside:
            rows.append(_Row(number, line, line))
            continue
        block, prompt = _BLOCK.match(line), _PROMPT.match(line)
        if block or prompt:
            kind = "SOLUTION" if block else "PROMPT"
            edge = (block[2] if block else prompt[1] if prompt else "").upper()
            if edge == "BEGIN" and inside:
                break
            if edge == "END" and inside != kind:
                raise AuthorError(f"`END {kind}` has no `BEGIN {kind}` above it.", line=number)
            inside, opened = (kind, number) if edge == "BEGIN" else ("", 0)
            if block and inside and not block[3]:
                rows.append(_Row(number, None, f"{block[1]}..."))
        elif inside == "PROMPT":
            rows.append(_Row(number, None, line))
        elif inside:
            rows.append(_Row(number, _INLINE.sub("", line), None))
        elif inline := _INLINE.search(line):
            rows.append(_Row(number, line[: inline.start()], None, inline))
        elif _NEAR_MISS.search(line):
            raise AuthorError(
                "This looks like a solution comment but is none. Write `# SOLUTION` at the end of "
                "a statement, or `# BEGIN SOLUTION` and `# END SOLUTION` on lines of their own.",
                line=number,
            )
        else:
            rows.append(_Row(number, line, line))
    if inside:
        raise AuthorError(f"`BEGIN {inside}` is never closed. Add `# END {inside}`.", line=opened)
    return rows


def _blank_statement(statements: list[ast.stmt], rows: list[_Row], line: int, prompt: bool) -> None:
    """Hide the whole statement on `line`, however many lines it spans."""
    spanning = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
    simple = [node for node in spanning if not hasattr(node, "body")]
    if not simple:
        raise AuthorError(
            "`# SOLUTION` belongs on a simple statement. Put a `def`, `if` or loop between "
            "`# BEGIN SOLUTION` and `# END SOLUTION`.",
            line=rows[line - 1].origin,
        )
    first, last = min(node.lineno for node in simple), max(n.end_lineno or 0 for n in simple)
    for row in rows[first - 1 : last]:
        row.stub = None
    if prompt:
        before = (rows[first - 1].solved or "").encode()[: simple[0].col_offset].decode()
        rows[first - 1].stub = before + "; ".join(map(_gap, simple))


def _gap(statement: ast.stmt) -> str:
    if isinstance(statement, ast.Return):
        return "return ..."
    if isinstance(statement, ast.AnnAssign):
        return f"{ast.unparse(statement.target)}: {ast.unparse(statement.annotation)} = ..."
    if not isinstance(statement, ast.Assign):
        return "..."
    target = statement.targets[0]
    if isinstance(target, ast.Tuple | ast.List):
        return (
            f"{', '.join(map(ast.unparse, target.elts))} = {', '.join(['...'] * len(target.elts))}"
        )
    return " = ".join([*map(ast.unparse, statement.targets), "..."])
