"""An otter master notebook as an outline."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.importing.outline import (
    CellError,
    Code,
    Outline,
    Piece,
    Section,
    SourceCell,
    Test,
    Text,
    Written,
    identifier,
)
from grader.grading.otter import masters

_EDGE = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
_IGNORED = re.compile(r"##\s*ignore\s*##", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_CLIENT = re.compile(
    r"^(import otter|grader = otter\.Notebook\(.*\)|grader\.(check|check_all|export)\(.*\))"
    r"[ \t]*(#.*)?$\n?",
    re.MULTILINE,
)
_RANDOM = re.compile(r"random|sample|shuffle|\.rvs\(")
_USED_SETTINGS = {"files", "autograder_files", "tests", "seed", "generate", "config_file"}


@dataclass
class _Question:
    cell: SourceCell
    settings: dict[str, Any]
    tests: list[SourceCell] = field(default_factory=list)
    model: list[str] = field(default_factory=list)
    answer_at: int | None = None
    """Where among the pieces its solution starts."""


def is_master(cells: Sequence[SourceCell]) -> bool:
    return any(cell.kind == "raw" and _EDGE.match(cell.source) for cell in _unfenced(cells))


def read_otter(cells: Sequence[SourceCell], folder: Path) -> Outline:
    return _Reader(list(_unfenced(cells)), folder).read()


def _unfenced(cells: Sequence[SourceCell]) -> Iterator[SourceCell]:
    """Where there are no raw cells, as in Colab, a fence in Markdown stands for one."""
    for cell in cells:
        pieces = _FENCE.split(cell.source) if cell.kind == "markdown" else [cell.source]
        for at, piece in enumerate(pieces):
            if piece.strip():
                yield replace(cell, kind="raw" if at % 2 else cell.kind, source=piece)


def _settings(cell: SourceCell, text: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise CellError(cell.number, f"its settings are not valid YAML: {problem}") from error
    if not isinstance(found, dict):
        raise CellError(cell.number, "its settings must be lines such as `name: q1`.")
    return found


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class _Reader:
    def __init__(self, cells: list[SourceCell], folder: Path) -> None:
        self._cells, self._folder = cells, folder
        self._outline = Outline("otter")
        self._config: dict[str, Any] = {}
        self._pieces: list[Piece] = []
        self._open: list[tuple[str, SourceCell]] = []
        self._question: _Question | None = None
        self._seeding = ""

    def read(self) -> Outline:
        for cell in self._cells:
            if cell.kind == "raw" and _CONFIG.match(cell.source):
                self._configure(cell)
        for cell in self._cells:
            if _IGNORED.match(cell.source):
                self._outline.note(cell, "left out, as it is marked `## Ignore ##`.")
            elif cell.kind == "raw" and (edge := _EDGE.match(cell.source)):
                (self._begin if edge[1].lower() == "begin" else self._end)(edge[2].upper(), cell)
            elif not (cell.kind == "raw" and _CONFIG.match(cell.source)):
                self._add(cell)
        if self._open:
            raise self._unclosed()
        self._outline.close(self._pieces)
        return self._outline

    def _configure(self, cell: SourceCell) -> None:
        config = _settings(cell, cell.source)
        if name := config.get("config_file"):
            if not (file := self._folder / str(name)).is_file():
                raise CellError(cell.number, f"its config_file, {name}, is not beside it.")
            config = _settings(cell, file.read_text("utf-8", "replace")) | config
        self._config |= config
        for key in ("files", "autograder_files"):
            if not isinstance(config.get(key) or [], list):
                raise CellError(cell.number, f"`{key}` must be a list of file names.")
        self._outline.listed_files += map(str, config.get("files") or ())
        self._outline.private_files += map(str, config.get("autograder_files") or ())
        seed = _table(config.get("generate")).get("seed")
        is_random = any(_RANDOM.search(c.source) for c in self._cells if c.kind == "code")
        if seed is not None and is_random and not _table(config.get("seed")).get("variable"):
            self._seeding = (
                f"import numpy, random as _r; numpy.random.seed({seed}); _r.seed({seed})"
            )
            self._outline.note(
                cell, "each code cell now starts by setting this seed, as otter does."
            )
        unused = [key for key in config if key not in _USED_SETTINGS]
        unused += [f"generate.{key}" for key in _table(config.get("generate")) if key != "seed"]
        if unused:
            self._outline.note(cell, f"these settings are not used: {', '.join(map(str, unused))}.")

    def _unclosed(self) -> CellError:
        block, cell = self._open[-1]
        return CellError(cell.number, f"`# BEGIN {block}` is never closed. Add `# END {block}`.")

    def _begin(self, block: str, cell: SourceCell) -> None:
        if len(self._open) > (block != "QUESTION"):
            raise self._unclosed()
        if block == "QUESTION":
            self._question = _Question(cell, _settings(cell, cell.source))
            if "name" not in self._question.settings:
                raise CellError(cell.number, "the question has no name. Add `name: q1`.")
        elif not self._question:
            raise CellError(cell.number, f"`# BEGIN {block}` is outside any question.")
        elif block != "TESTS" and self._question.answer_at is None:
            self._question.answer_at = len(self._pieces)
        self._open.append((block, cell))

    def _end(self, block: str, cell: SourceCell) -> None:
        if block not in (name for name, _ in self._open):
            raise CellError(cell.number, f"`# END {block}` has no `# BEGIN {block}` above it.")
        if self._open[-1][0] != block:
            raise self._unclosed()
        self._open.pop()
        if self._question and not self._open:
            self._finish(self._question)
            self._question = None

    def _add(self, cell: SourceCell) -> None:
        block, question = self._open[-1][0] if self._open else "", self._question
        if question and block == "TESTS":
            if cell.kind != "code":
                raise CellError(cell.number, "only code may stand among the tests.")
            question.tests.append(cell)
            return
        try:
            source = masters.without_ignored(cell.source)
            stub = masters.stub_of(source) if cell.kind == "code" else ""
        except ValueError as error:
            raise CellError(cell.number, str(error)) from error
        if source != cell.source:
            self._outline.note(cell, "the lines marked `# IGNORE` are left out.")
        if cell.kind == "code":
            self._pieces.append(Code(cell, self._code(cell, source), self._code(cell, stub)))
        elif block != "SOLUTION" or "otter_include" in cell.metadata.get("tags", ()):
            self._pieces.append(Text(cell, source))
        elif question and question.settings.get("manual"):
            question.model.append(source)
        else:
            self._pieces.append(Text(cell, source, worked=True))

    def _code(self, cell: SourceCell, source: str) -> str:
        source, removed = _CLIENT.subn("", source)
        if removed:
            self._outline.note(cell, "its calls of otter are left out; self-checks replace them.")
        seed = _table(self._config.get("seed"))
        if name := seed.get("variable"):
            pattern = rf"(?m)^([ \t]*{re.escape(str(name))}\s*=)(?!=).*"
            source, count = re.subn(pattern, rf"\1 {seed.get('autograder_value')}", source)
            if count:
                self._outline.note(cell, f"{name} has the autograder's value, for students too.")
        elif self._seeding and source.strip() and not source.startswith("%%"):
            source = f"{self._seeding}\n{source}"
        return source

    def _finish(self, question: _Question) -> None:
        name, settings = str(question.settings["name"]), question.settings
        tests = self._tests(question, identifier(name)) if question.tests else []
        if settings.get("manual"):
            points = 0 if tests else settings.get("points", 1)
            if isinstance(points, bool) or not isinstance(points, int | float) or points < 0:
                raise CellError(question.cell.number, "`points` must be a number, 0 or more.")
            if tests:
                self._outline.note(question.cell, "its tests take the points; the writing has 0.")
            elif "points" not in settings:
                self._outline.note(question.cell, f"{name} states no points, and is worth 1.")
            model = "\n\n".join(question.model)
            at = len(self._pieces) if question.answer_at is None else question.answer_at
            self._pieces.insert(at, Written(question.cell, identifier(name), points, model))
        elif not tests:
            self._outline.note(question.cell, f"{name} has no test, so it earns nothing.")
            return
        self._outline.sections.append(Section(name, [*self._pieces, *tests]))
        self._pieces = []

    def _tests(self, question: _Question, name: str) -> list[Test]:
        doctests = _table(self._config.get("tests")).get("ok_format", True)
        read = [
            _test(cell, f"{name}_test_{n}", doctests) for n, cell in enumerate(question.tests, 1)
        ]
        tests = [test for test, _ in read]
        try:
            shares = masters.points_of(question.settings.get("points"), [own for _, own in read])
        except ValueError as error:
            raise CellError(question.cell.number, str(error)) from error
        for test, share in zip(tests, shares, strict=True):
            test.points = share
        if not question.settings.get("all_or_nothing") or len(tests) == 1:
            return tests
        cells = ", ".join(str(test.cell.number) for test in tests)
        self._outline.note(question.cell, f"it is all or nothing, so cells {cells} are one part.")
        plain = [test.assertions for test in tests]
        return [
            Test(
                tests[0].cell,
                f"{name}_tests",
                round(sum(shares), 9),
                "\n".join(test.code for test in tests),
                "\n".join(test.assertions for test in tests if test.public and test.assertions),
                any(test.hidden for test in tests),
                "\n".join(plain) if all(plain) else "",
                "".join(f"{test.output}\n" for test in tests if test.output) if doctests else None,
                hint=" ".join(test.hint for test in tests if test.hint),
            )
        ]


def _test(cell: SourceCell, name: str, is_doctest: bool) -> tuple[Test, Any]:
    """The test, and the points that it states for itself."""
    first = cell.source.split("\n")[0]
    hidden = first.lstrip().startswith("#") and bool(re.search(r"\bhidden\b", first, re.I))
    settings, code = masters.split_test(cell.source)
    config = _settings(cell, settings)
    code = code.partition("\n")[2] if hidden else code
    hidden = bool(config.get("hidden", hidden))
    try:
        body = ast.parse(code).body
    except SyntaxError as error:
        raise CellError(cell.number, f"the test is not valid Python: {error.msg}.") from error
    output = None
    if is_doctest:
        output = "".join(map(_output_text, cell.outputs)).strip("\n")
        assertions = _as_assertions(body, output) if output else code
        public = assertions or masters.doctest_of(body, output)
    elif body and isinstance(function := body[0], ast.FunctionDef):
        names = [each.arg for each in function.args.args]
        given = (f"{n}=globals()" + ("" if n == "env" else f".get({n!r})") for n in names)
        code = public = f"{ast.unparse(function)}\n{function.name}({', '.join(given)})"
        assertions = "" if "env" in names else "\n".join(map(ast.unparse, function.body))
    else:
        raise CellError(cell.number, "with `ok_format: false`, a test must start with `def`.")
    hint = str(config.get("failure_message") or "")
    test = Test(
        cell, name, 0, code, "" if hidden else public, hidden, assertions, output, hint=hint
    )
    return test, config.get("points")


def _output_text(output: Any) -> str:
    text = "".join(output.get("text", ""))
    shown = "".join(output.get("data", {}).get("text/plain", ""))
    return text + shown


def _as_assertions(body: list[ast.stmt], output: str) -> str:
    """A doctest whose last line shows a plain value, with that line as an assertion."""
    if not body or not isinstance(last := body[-1], ast.Expr):
        return ""
    try:
        value = ast.literal_eval(re.sub(r"^np\.(True|False)_$", r"\1", output))
    except (ValueError, SyntaxError, TypeError):
        return ""
    test: ast.expr = ast.Compare(last.value, [ast.Eq()], [ast.parse(repr(value), mode="eval").body])
    match last.value:
        case ast.Call(ast.Name("print")):
            return ""
        case ast.Name():
            pass
        case ast.Call(ast.Name(called)) if not hasattr(builtins, called) and "close" not in called:
            pass
        case _ if value is True:
            test = last.value
    return "\n".join(map(ast.unparse, [*body[:-1], ast.Assert(test)]))
