"""A worksheet as a list of cells, before it is a notebook, a script or a page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from grader.course.practice_labels import is_practice
from grader.course.project import Project

Role = Literal[
    "title",  # Markdown above the first question
    "setup",  # the stamp, self-checks and the lab helper
    "data",  # writes the embedded data files; never run in grading, where we supply them
    "heading",  # "## Question 3: Title (6 points)"
    "text",
    "given",  # code with nothing to fill in
    "answer",  # code with gaps
    "written",  # Markdown for one written part
    "worked",  # Markdown that only staff copies have
    "lab",
    "check",  # self_check("<question id>"), the last cell of its question
]

PLACEHOLDER = "*Write your answer here, in place of this sentence.*"
TOOLS_MARK = "#::"
"""Starts the lines at the end of a script that hold its self-checks and data."""
STAMP = re.compile(
    r"grader-stamp: assignment=(?P<assignment>\S+) for=(?P<owner>\S+) revision=(?P<revision>\w+)"
)


def written_label(part: str) -> str:
    """The first line of a written part's cell, by which it is found if metadata is lost."""
    return f"**Your answer (`{part}`):**"


@dataclass(frozen=True)
class WorksheetCell:
    id: str
    """Also the notebook's cell id. The same for every student."""
    kind: Literal["code", "markdown"]
    role: Role
    source: str
    """As the student receives it."""
    solved: str
    """With the answers filled in."""
    question: str = ""
    part: str = ""
    """The written part that this cell answers."""
    tests: tuple[str, ...] = ()
    """The parts that stock otter tests after this cell."""


@dataclass(frozen=True)
class Worksheet:
    """One owner's worksheet. An owner is a student, a group, or `original`."""

    assignment: str
    title: str
    owner: str
    revision: str
    """A digest of the assignment's text, the same for all who have the same questions."""
    cells: tuple[WorksheetCell, ...]
    parts: Mapping[str, tuple[str, ...]]
    """Part names by question id, both in order, written parts included."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Every data file that the worksheet reads."""
    beside: tuple[str, ...] = ()
    """The files too large to embed, which travel beside the handout."""
    subjects: Mapping[str, list[str]] = field(default_factory=dict)
    """The names that a part tests, where it is not named after them."""
    dealt: bool = False
    """Whether classmates may have other questions."""
    programs: tuple[str, ...] = ()
    """The parts that are their question's whole code."""
    project: Project = field(default_factory=Project)

    @property
    def has_answer_cells(self) -> bool:
        """Whether anything is to be done in the notebook. With a project, there may be nothing."""
        return any(cell.role in ("answer", "written") for cell in self.cells)

    @property
    def is_practice(self) -> bool:
        return is_practice(self.owner)

    @property
    def stamp(self) -> str:
        return (
            f"grader-stamp: assignment={self.assignment} for={self.owner} revision={self.revision}"
        )
