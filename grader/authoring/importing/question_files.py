"""An outline as the files of an assignment and its questions."""

import importlib.util
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from grader.authoring.importing.data_files import sources_of
from grader.authoring.importing.outline import Outline, Section, Test, Written, unused
from grader.authoring.importing.python_code import imported_by
from grader.authoring.importing.solution_text import Solution, solution_of

SECONDS = 30
"""What nbgrader allows a cell."""


@dataclass
class Draft:
    files: dict[str, bytes] = field(default_factory=dict)
    """By their paths in the course."""
    solutions: dict[str, Solution] = field(default_factory=dict)
    """By question id."""


def draft_of(
    name: str, title: str, outline: Outline, folder: Path, data: dict[str, bytes]
) -> Draft:
    draft, taken, previous = Draft(), set[str](), ""
    for section in outline.sections:
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", section.title).strip("-_")[:34].lower()
        question = unused(stem or "question", taken, "-")
        solution = draft.solutions[question] = solution_of(section, outline, folder)
        files = {
            "question.py": _question(section, previous).encode(errors="replace"),
            "solution.py.j2": solution.text.encode(errors="replace"),
            **solution.figures,
            **({} if previous else {f"data/{file}": content for file, content in data.items()}),
        }
        draft.files |= {f"solutions/{name}/{question}/{file}": c for file, c in files.items()}
        previous = question
    settings = {
        "title": title,
        "questions": tomlkit.item([f"{name}/{each}" for each in draft.solutions]).multiline(True),
        "libraries": _libraries(outline, data),
        "limits": {"statement_seconds": SECONDS, "part_seconds": SECONDS},
    }
    draft.files[f"assignments/{name}/assignment.toml"] = tomlkit.dumps(settings).encode()
    return draft


def _libraries(outline: Outline, data: dict[str, bytes]) -> list[str]:
    modules = {module for source in sources_of(outline) for module in imported_by(source)}
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    own = {re.split(r"[-.]", file)[0] for file in data} | {"grader", "otter", "IPython"}
    found = sorted(top for top in tops - own if importlib.util.find_spec(top))
    return ["matplotlib.pyplot" if top == "matplotlib" else top for top in found]


def type_of(part: Test | Written) -> str:
    return (
        "written" if isinstance(part, Written) else "kept_test" if part.kept_because else "asserts"
    )


def _question(section: Section, previous: str) -> str:
    types = ", ".join(sorted(set(map(type_of, section.parts))))
    # A notebook has one namespace, so each question builds on the one above it.
    uses = f'    uses=["{previous}"],\n' if previous else ""
    parts = "".join(map(_part, section.parts))
    return (
        f"from grader import Question, {types}\n\nquestion = Question(\n"
        f"    title={_text(section.title)},\n{uses}    parts=[\n{parts}    ],\n)\n"
    )


def _part(part: Test | Written) -> str:
    points = f"points={int(part.points) if part.points % 1 == 0 else part.points}"
    if isinstance(part, Written):
        return f'        written("{part.name}", {points}),\n'
    is_kept = bool(part.kept_because)
    code = part.code if is_kept else part.assertions
    is_public = part.public == code and not (is_kept and part.output)
    options = {
        "output": is_kept and part.output is not None and _text(part.output),
        "in_place": is_kept and part.in_place,
        "out_of": is_kept and part.scores and part.points,
        "public": is_public,
        "example": not is_public and part.public and _text(part.public),
        "hint": part.hint and _text(part.hint),
        "passes_untouched": part.passes_untouched,
    }
    arguments = [f'"{part.name}"', _text(code.strip("\n")), points]
    arguments += [f"{key}={value}" for key, value in options.items() if value]
    lines = "".join(f"            {each},\n" for each in arguments)
    return f"        {type_of(part)}(\n{lines}        ),\n"


def _text(text: str) -> str:
    """A string literal with one line of source for each line of `text`."""
    return "\n            ".join(map(repr, text.splitlines(keepends=True) or [""]))
