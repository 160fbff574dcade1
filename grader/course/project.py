"""A question's `project/` folder: as the student receives it, and with its gaps filled."""

import ast
import difflib
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.checks.judge.solution import Code
from grader.checks.probes.suite_worker import is_test_file
from grader.checks.questions.model import Params
from grader.checks.suites.files import HIDDEN, PUBLIC, files_under, parameters_read
from grader.course.solution_comments import split_cell
from grader.course.solution_template import Line, SolutionTemplate
from grader.course.sources import read_source
from grader.errors import AuthorError

INSTRUCTIONS = "INSTRUCTIONS.md"
_GAP = r"^(\s+)(?:return )?\.\.\.$"
_SOLUTION_COMMENT = re.compile(rb"(BEGIN|END) SOLUTION|# SOLUTION")


@dataclass(frozen=True)
class Module:
    """A file with gaps, which the student hands in."""

    question: str
    stub: str
    solved: Code


@dataclass(frozen=True)
class Project:
    """Files by their paths in the folder. Empty where an assignment has no project."""

    modules: Mapping[str, Module] = field(default_factory=dict)
    given: Mapping[str, bytes] = field(default_factory=dict)
    """The files with nothing to fill in. Grading uses these, whatever is handed in."""
    hidden: frozenset[str] = frozenset()
    params: Params = field(default_factory=dict)
    """Those that the public tests read."""

    def __bool__(self) -> bool:
        return bool(self.modules)

    def files(self, solved: bool) -> dict[str, bytes]:
        texts = {path: m.solved.source if solved else m.stub for path, m in self.modules.items()}
        return {**self.given, **{path: f"{text}\n".encode() for path, text in texts.items()}}


class ProjectSource:
    """What the author wrote. A `.j2` file is a template, and a `.py` file may have gaps."""

    def __init__(self, question: Path) -> None:
        self._question, self._folder = question.name, question / PUBLIC
        self.contents = files_under(self._folder)
        self._hidden = files_under(question / HIDDEN)
        self._templates = {
            name: SolutionTemplate(self._folder / name, read_source(self._folder / name))
            for name in self.contents
            if name.endswith(".j2")
        }
        self._code = {n: read_source(self._folder / n) for n in self.contents if n.endswith(".py")}
        taken = {name.lower() for name in self._hidden} | {INSTRUCTIONS.lower()}
        for name in self.contents:
            self._check_name(name, taken)
        if name := next((each for each in self._hidden if each.endswith(".j2")), ""):
            raise AuthorError(_NOT_TEMPLATES, question / HIDDEN / name)

    def render(self, params: Params, variant: str) -> Project:
        modules, given = {}, {}
        for name, content in self.contents.items():
            path, file = name.removesuffix(".j2"), self._folder / name
            if name in self._templates:
                lines = self._templates[name].render(params, variant)
                content = "".join(f"{line.text}\n" for line in lines).encode()
            elif name in self._code:
                texts = self._code[name].rstrip("\n").split("\n")
                lines = [Line(text, number) for number, text in enumerate(texts, 1)]
            if path.endswith(".py") and (module := self._module(lines, file, variant)):
                if _belongs_to_tests(path):
                    problem = f"A test file cannot have gaps. Put hidden tests in {HIDDEN}/."
                    raise AuthorError(problem, file)
                modules[path] = module
            elif not path.endswith(".py") and _SOLUTION_COMMENT.search(content):
                raise AuthorError("Solution comments hide nothing outside a .py file.", file)
            else:
                given[path] = content
        if not modules:
            problem = "A project needs a .py file with solution comments in this folder."
            raise AuthorError(problem, self._folder)
        code = (content for path, content in given.items() if path.endswith(".py"))
        return Project(modules, given, frozenset(self._hidden), parameters_read(params, code))

    def _module(self, lines: list[Line], file: Path, variant: str) -> Module | None:
        try:
            split = split_cell("\n".join(line.text for line in lines))
        except AuthorError as error:
            line = lines[(error.line or 1) - 1].number
            raise AuthorError(error.problem, file, line, variant) from error
        if split.stub == split.solved:
            return None
        numbers = tuple(lines[origin - 1].number for origin in split.origins) or (1,)
        solved = Code(str(file), split.solved, numbers, split.hidden)
        return Module(self._question, _raising(split.stub, split.solved), solved)

    def _check_name(self, name: str, taken: set[str]) -> None:
        path, file = name.removesuffix(".j2"), self._folder / name
        if path.lower() in taken:
            problem = f"Another file would also be {path} in the project's folder. Rename one."
            raise AuthorError(problem, file)
        taken.add(path.lower())
        if name != path and (_belongs_to_tests(path) or path == "pytest.ini"):
            raise AuthorError(_NOT_TEMPLATES, file)
        top = path.partition("/")[0].removesuffix(".py")
        if path in (f"{top}.py", f"{top}/__init__.py") and top in sys.stdlib_module_names:
            raise AuthorError(f"Python has its own module named {top}. Rename this one.", file)


_NOT_TEMPLATES = "Tests are not templates. Drop the .j2, and read the fixture `params` in them."


def joined(projects: Iterable[Project], data: Iterable[str], place: Path) -> Project:
    """The one folder of an assignment's project questions, beside its `data` files."""
    whole, taken = Project(), set(data)
    for each in projects:
        same = {path for path, content in each.given.items() if whole.given.get(path) == content}
        if clashes := taken & {*each.modules, *each.given} - same:
            problem = f"Two different files would be {min(clashes)} in the project. Rename one."
            raise AuthorError(problem, place)
        for name in each.params.keys() & whole.params.keys():
            if repr(each.params[name]) != repr(whole.params[name]):
                problem = f"The tests of two questions read params.{name}. Rename one parameter."
                raise AuthorError(problem, place)
        taken |= {*each.modules, *each.given}
        whole = Project(
            {**whole.modules, **each.modules},
            {**whole.given, **each.given},
            whole.hidden | each.hidden,
            {**whole.params, **each.params},
        )
    return whole


def _belongs_to_tests(path: str) -> bool:
    return is_test_file(path) or path.rpartition("/")[2] == "conftest.py"


def _raising(stub: str, solved: str) -> str:
    """A function's gap raises. Left as `...`, it would pass `assert not is_valid(x)`."""
    try:
        tree = ast.parse(stub)
    except SyntaxError:  # A prompt need not parse.
        return stub
    lines = stub.split("\n")
    blocks = difflib.SequenceMatcher(None, solved.split("\n"), lines, False).get_matching_blocks()
    given = {at for block in blocks for at in range(block.b, block.b + block.size)}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for at in set(range(node.lineno, node.end_lineno or 0)) - given:
                lines[at] = re.sub(_GAP, r"\1raise NotImplementedError", lines[at])
    return "\n".join(lines)
