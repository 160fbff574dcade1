"""Finding answers in what a student is given: text, cell output and attached files."""

import ast
import functools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.checks.answers.compare.reading import (
    as_float,
    as_items,
    as_mapping,
    as_number,
    is_frame,
)
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.solution import Code, parse_cell
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read
from grader.checks.probes.values import plain
from grader.course.variants.paper import Drawn, Paper, draw_name, sources_of
from grader.course.variants.shown import (
    NUMBER,
    Shown,
    as_code,
    figures_of,
    numbers_in,
    spaced,
    spellings_of,
    value_of,
)
from grader.errors import AuthorError

MAX_FILE_TEXT = 200_000
"""How much of each attached file is searched."""
STUB_OUTPUT = "the stub's output"

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_GOES_ON = r"(?![\w.]?\d|\s*(?:[-+*/^×·(]\s*[\w(]|\\|or\b|,\s*[\"\d]))"
"""After a value, a sign that it is only the start of an expression or of a list of options."""
_AFTER_NAME = r"[`$*\"']*\s*"
_STATED_NUMBER = re.compile(
    rf"{_AFTER_NAME}(?:[=:≈]=?|\\approx|is(?: about)?)\s*[`$]*({NUMBER}){_GOES_ON}"
)
_STATED_LITERAL = re.compile(
    rf"""{_AFTER_NAME}==?\s*`?("[^"\n]*"|'[^'\n]*'|True|False|[\[{{(][^`\n]*[\]}})]){_GOES_ON}"""
)
_BRIEF_OUTPUT = 12
_TELLING_ATOMS = 4
_TELLING_CODE = 16
_TELLING_PROSE = 30


@dataclass(frozen=True)
class Leak:
    part: str
    place: str
    what: str
    by_chance: bool = False

    @property
    def message(self) -> str:
        return (
            f"The handout gives it away: {self.what} is in {self.place}. "
            f'If that is meant, add allowed_leaks=["{self.part}"] to the Question.'
        )


def shown_by(paper: Paper, question_id: str, printed: str) -> list[Shown]:
    """Everything that one question puts before a student."""
    key, cells = paper.key(question_id), paper.cells(question_id)
    examples = [part.example for part in key.parts.values()]
    shown = [
        Shown("the text", "\n\n".join(cell.stub for cell in cells if cell.role == "text")),
        Shown("the code", "\n\n".join(c.stub for c in cells if c.code or c.role == "lab")),
        Shown("a self-check's example", "\n".join(examples)),
        Shown(STUB_OUTPUT, printed, "output"),
    ]
    readers = "\n".join(cell.source for cell in key.code())
    for name, content in key.files().items():
        text = content[:MAX_FILE_TEXT].decode(errors="replace")
        needed = name in readers or text.count("\n") > 100
        shown.append(Shown(f"the file {name}", text, "data" if needed else "written"))
    return [each for each in shown if each.text.strip()]


def find_leaks(paper: Paper, question_id: str, shown: Sequence[Shown]) -> Iterator[Leak]:
    """Answers of this question, or of one that it uses, that `shown` gives away."""
    key = paper.key(question_id)
    names = [part.name for holder in (*key.uses, key) for part in holder.spec.parts]
    if unknown := [name for name in key.spec.allowed_leaks if name not in names]:
        problem = f"allowed_leaks has {unknown[0]!r}, and the parts are {', '.join(names)}."
        raise AuthorError(problem, key.folder / "question.py")
    return (leak for leak in _leaks(paper, key, shown) if leak.part not in key.spec.allowed_leaks)


def _leaks(paper: Paper, key: AnswerKey, shown: Sequence[Shown]) -> Iterator[Leak]:
    chance = _Chance(paper, key)
    for holder in (*key.uses, key):
        for name in holder.parts:
            for each in shown:
                if leak := _value_leak(holder, name, each, chance) or _code_leak(
                    holder, name, each
                ):
                    yield leak
    for cell in paper.cells(key.question_id):
        model = Shown("", cell.solved.partition("\n")[2]).atoms if cell.role == "written" else ""
        for each in shown if len(model) >= _TELLING_PROSE else ():
            if each.kind != "data" and model in each.atoms:
                yield Leak(cell.part, each.place, "the model answer")


class _Chance:
    """Tells a number that gives an answer away from one that is there for another reason."""

    def __init__(self, paper: Paper, key: AnswerKey) -> None:
        self._key = key
        self._draws = [
            paper.draws[draw_name(s)] for s in sources_of(paper.question(key.question_id))
        ]
        self._original = paper.owner == "original"
        self._typed = _typed_numbers(paper.question(key.question_id).template.source)

    @functools.cached_property
    def _params(self) -> set[float]:
        return numbers_in(list(self._by_param)).union(*self._by_param.values())

    @functools.cached_property
    def _by_param(self) -> dict[str, set[float]]:
        return {name: found for drawn in self._draws for name, found in _numbers_of(drawn).items()}

    @functools.cached_property
    def _given_code(self) -> Shown:
        """The visible code that the solution works from. An answer may rightly be in it."""
        outlines = [_outline(cell) for key in (*self._key.uses, self._key) for cell in key.code()]
        read = {name for outline in outlines for name in outline.read}
        code = [text for outline in outlines for names, text in outline.given_code if names & read]
        # The `py` filter writes a Fraction as (1 / 3).
        ratios = [f"{a}/{b}" for text in code for a, b in re.findall(r"(-?\d+) / (\d+)", text)]
        return Shown("", "\n".join(code + ratios))

    @functools.cached_property
    def _inputs(self) -> set[float]:
        listed = (name for name, value in self._key.params.items() if as_number(value) is None)
        return set(map(value_of, self._given_code.numbers)).union(
            *(self._by_param[name] for name in listed)
        )

    def is_telling(self, token: str, shown: Shown) -> bool:
        value, figures = value_of(token), figures_of(token)
        if shown.kind == "data" or any(math.isclose(value, x) for x in self._inputs):
            return False
        if figures >= 4 or (figures == 3 and "." in token):
            return True
        if self._original or shown.kind == "aside":  # The original cannot be drawn again.
            return False
        if shown.kind == "output":
            return len(shown.numbers) <= _BRIEF_OUTPUT
        if value in self._params and figures < 2:
            return False
        return shown.numbers.count(token) > self._typed[token] and "example" not in shown.place

    def is_given(self, atoms: str) -> bool:
        """Whether a run of values is part of the data, as a row that is asked for would be."""
        tables = [value for value in self._key.params.values() if is_frame(value)]
        rows = (Shown("", table.head(1000).to_csv(index=False, header=False)) for table in tables)
        return any(atoms in each.atoms for each in (self._given_code, *rows))


@functools.lru_cache(maxsize=16)  # a paper's questions share its largest draws
def _numbers_of(drawn: Drawn) -> dict[str, set[float]]:
    return {name: numbers_in(value) for name, value in drawn.params.items()}


@functools.lru_cache(maxsize=64)
def _typed_numbers(template: str) -> Counter[str]:
    return Counter(Shown("", _JINJA.sub(" ", template)).numbers)


def _value_leak(key: AnswerKey, name: str, shown: Shown, chance: _Chance) -> Leak | None:
    if not isinstance(key.probe(name), Read):
        return None
    answer = key.expected(name).value

    def earns_marks(value: Any) -> bool:
        return key.judge(name, Observation("ok", value), key.case(name)).credit == 1

    if name in shown.text:
        for text, value in _labelled(name, shown):
            if earns_marks(value):
                return Leak(name, shown.place, f"the answer, {text},")
    if shown.kind == "data":
        return None
    if (number := as_number(answer)) is not None:
        number = as_float(number)
        for token, value in shown.values.items():
            near = math.isclose(value, number, rel_tol=0.1)
            if near and chance.is_telling(token, shown) and earns_marks(value):
                return Leak(name, shown.place, f"the answer, {token},", by_chance=True)
    elif isinstance(answer, str):
        is_formula = re.search(r"\w\s*[*/^+]+\s*[\w(]", answer) and len(answer) >= 5
        if is_formula and re.search(_standing_alone(answer), shown.code):
            return Leak(name, shown.place, f"the answer, {answer},")
    elif is_frame(answer) or as_items(answer) is not None or as_mapping(answer) is not None:
        for form in spellings_of(answer):
            # A list of words may be no more than the start of the options on offer.
            telling = as_mapping(answer) or any(atom[-1].isdigit() for atom in form)
            found = telling and len(form) >= _TELLING_ATOMS and spaced(form) in shown.atoms
            if found and not chance.is_given(spaced(form)):
                return Leak(name, shown.place, f"the answer, {' '.join(form[:8])}...,", True)
    return None


def _labelled(name: str, shown: Shown) -> Iterator[tuple[str, Any]]:
    """The values that the text sets beside `name`, or under it in a table of one row."""
    # The name comes first in the pattern, so that the search can skip ahead to it.
    word = re.escape(name)
    ends = [m.end() for m in re.finditer(rf"{word}(?<![\w.]{word})", shown.plain)]
    for found in filter(None, (_STATED_NUMBER.match(shown.plain, end) for end in ends)):
        yield found[1], value_of(found[1])
    texts = {stated[1] for end in ends if (stated := _STATED_LITERAL.match(shown.plain, end))}
    for text in texts if len(texts) == 1 else ():  # Several are the options on offer.
        try:
            value = plain(ast.literal_eval(text))
        except (ValueError, SyntaxError, TypeError):
            continue
        yield text[:60], value
    header, *rows = (line.split(",") for line in shown.first_lines)
    if name in header:
        cells = {row[header.index(name)] for row in rows if len(row) == len(header)}
        if len(cells) == 1 and re.fullmatch(NUMBER, cell := cells.pop()):
            yield cell, value_of(cell)


def _standing_alone(code: str) -> str:
    """A pattern for `code` in `Shown.code`, where it is not a piece of a longer expression."""
    return rf"(?<![-+*/^.]){re.escape(as_code(code))}(?![-+*/^(\[,]|\. \w+ \(|or )"


_line_as_code = functools.lru_cache(maxsize=4096)(as_code)


def _code_leak(key: AnswerKey, name: str, shown: Shown) -> Leak | None:
    lines = [line for cell in key.code() for line in _outline(cell).hidden.get(name, ())]
    if sum(map(len, lines)) < _TELLING_CODE or (shown.kind == "data" and name not in shown.text):
        return None
    if all(_line_as_code(line) in shown.code for line in lines) and (
        len(lines) > 1 or re.search(_standing_alone(lines[0]), shown.code)
    ):
        return Leak(name, shown.place, "the solution's code")
    return None


@dataclass(frozen=True)
class _Outline:
    read: frozenset[str]
    given_code: list[tuple[set[str], str]]
    """For each statement, the names that it sets and what students see of it."""
    hidden: dict[str, list[str]]
    """The lines that students must write, by the name that their statement sets."""


@functools.lru_cache(maxsize=256)
def _outline(cell: Code) -> _Outline:
    tree, lines = parse_cell(cell.source), cell.source.split("\n")
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    given_code: list[tuple[set[str], str]] = []
    hidden: dict[str, list[str]] = {}
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            bound = {statement.name}
        else:
            stored = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            bound = {node.id for node in stored if isinstance(node.ctx, ast.Store)}
        span = range(statement.lineno, (statement.end_lineno or 0) + 1)
        code = {at: re.sub(r"(^|\s)#.*", "", lines[at - 1]).strip() for at in span}
        given_code.append((bound, "\n".join(code[at] for at in span if at not in cell.hidden)))
        for name in bound:
            hidden.setdefault(name, []).extend(
                code[at] for at in span if at in cell.hidden and code[at]
            )
    return _Outline(
        frozenset(n.id for n in names if isinstance(n.ctx, ast.Load)), given_code, hidden
    )
