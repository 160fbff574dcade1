"""Under stock otter, finding each program's code in the file that was handed in.

There the cells have already run as they stand, and each stopped at its first `input()`.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.checks.judge.programs import deferred
from grader.checks.judge.solution import compile_cell

_HEADING = re.compile(r"^[#*\s]*#[#*\s]*Question (\d{1,3})\b", re.MULTILINE)
_SELF_CHECK = re.compile(r"^self_check\(.*", re.MULTILINE)
_CELL_MARK = re.compile(r"^(?=# %%|# In ?\[)", re.MULTILINE)


def restore_programs(
    folder: Path,
    questions: Sequence[str],
    programs: Mapping[str, str],
    givens: Callable[[str], list[str]],
    tested: str,
    done: set[str],
    namespace: dict[str, Any],
) -> set[str]:
    """Give the programs up to the question `tested` their code, and say which are now `done`.

    `programs` has their names, and `givens` their given cells, by question.
    """
    if tested in done or (file := _work_in(folder, namespace)) is None:
        return done
    is_script = file.suffix == ".py"
    cells = list(_cells(file, questions))
    # Otter tests a notebook's questions as it comes to them, and a script's at its end.
    reached = set(questions if is_script else questions[: questions.index(tested) + 1])
    if not any(question for question, _ in cells):
        stem = file.stem.lower()
        named = [
            q
            for q, name in programs.items()
            if stem in (q, name.lower()) or not programs.keys() - {q}
        ]
        for question in named[:1]:  # A plain program may count on the givens being there.
            cells = [(question, source) for _, source in cells]
            for _, source in deferred(programs[question], [("", g) for g in givens(question)]):
                _run(source, namespace)
    is_stopped = False  # A script is one cell, so its first program ended all the rest.
    for question in (each for each in questions if each in reached - done):
        sources = [source for home, source in cells if home == question]
        if question in programs:
            labelled = [(str(at), each) for at, each in enumerate(_above_check(sources), 1)]
            sources, is_stopped = [s for _, s in deferred(programs[question], labelled)], is_script
        elif not is_stopped:
            continue
        for source in sources:
            _run(_SELF_CHECK.sub("", source), namespace)
    return reached


def _above_check(sources: list[str]) -> list[str]:
    kept: list[str] = []
    for source in sources:
        above, *below = _SELF_CHECK.split(source)
        kept += [above] if above.strip() and [above] != kept[-1:] else []
        if below and any(line.strip(". ") for line in _code_lines(kept)):
            break
    return kept


def _code_lines(sources: list[str]) -> list[str]:
    return [line for each in sources for line in each.split("\n") if not line.startswith("#")]


def _run(source: str, namespace: dict[str, Any]) -> None:
    with suppress(SyntaxError, ValueError):
        for statement in compile_cell(source, "<handed in>"):
            with suppress(Exception, SystemExit):
                exec(statement, namespace)


def _work_in(folder: Path, namespace: Mapping[str, Any]) -> Path | None:
    """Helper files may lie beside it. The work is the one whose code the kernel has run."""
    ran = "\n".join(map(str, namespace.get("In", ())))

    def overlap(file: Path) -> tuple[int, bool]:
        lines = set(_code_lines([source for _, source in _cells(file, ())]))
        return sum(line in ran for line in lines if line.strip()), file.suffix == ".ipynb"

    return max(sorted([*folder.glob("*.ipynb"), *folder.glob("*.py")]), key=overlap, default=None)


def _cells(file: Path, questions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The source of each code cell, with its question."""
    text, question = file.read_text(encoding="utf-8-sig", errors="replace"), ""
    cells: list[dict[str, Any]] = []
    if file.suffix == ".py":
        cells = [{"cell_type": "code", "source": each} for each in _CELL_MARK.split(text)]
    else:
        with suppress(ValueError, LookupError, TypeError):
            cells = json.loads(text)["cells"]
    for cell in cells:
        source, is_code = "".join(cell.get("source", "")), cell.get("cell_type") == "code"
        heading = _HEADING.search(source) if file.suffix == ".py" or not is_code else None
        if heading and 0 < int(heading[1]) <= len(questions):
            question = questions[int(heading[1]) - 1]
        elif not question or cell.get("metadata", {}).get("grader", {}).get("role") == "heading":
            question = cell.get("metadata", {}).get("grader", {}).get("question") or question
        if is_code:
            yield question, source
