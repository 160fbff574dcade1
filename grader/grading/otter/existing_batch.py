"""Grading a folder or zip of submissions with an otter autograder."""

import posixpath
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.checks.probes.trouble import Trouble
from grader.errors import GraderError
from grader.formats.archives import Entry, open_download, read_entries, unpack
from grader.formats.parallel import as_they_end
from grader.formats.progress import Progress, silent
from grader.grading.otter.existing_zip import Autograder
from grader.grading.otter.sandboxed import Noted, run_otter
from grader.grading.submissions.loading import helpers_among
from grader.sandbox.job import Limits
from grader.sandbox.program import ProgramRunner

GRADES_FILE = "final_grades.csv"
_EXPORT_MARK = "__zip_filename__"
_WORK = (".ipynb", ".py", ".zip")


@dataclass(frozen=True)
class Grade:
    file: str
    score: float | None = None
    """As Gradescope would show it. None when otter gave no result: that is never a zero."""
    possible: float | None = None
    tests: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    problem: str = ""
    may_be_ours: bool = False
    """Whether the problem may lie in this machine or in the tests, and not in the work."""
    messages: Mapping[str, str] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return "needs-review" if self.problem else "graded"

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "status": self.status,
            "score": self.score,
            "possible": self.possible,
            "problem": self.problem,
            "tests": {name: {"score": s, "possible": p} for name, (s, p) in self.tests.items()},
        }


def grade_all(
    autograder: Autograder,
    path: Path,
    runner: ProgramRunner,
    *,
    limits: Limits,
    jobs: int,
    kernel: bool,
    skip: Collection[str] = (),
    progress: Progress = silent,
) -> list[Grade]:
    reading = threading.Lock()

    def grade(item: tuple[str, Sequence[Entry]]) -> Grade:
        with reading:
            files, problems = read_entries(item[1])
        if problems:
            return Grade(item[0], problem="; ".join(problems + unpack(files)[1]))
        return grade_one(item[0], files, autograder, runner, limits, kernel)

    with open_download(path) as entries:
        submissions = _submissions(path, [e for e in entries if e.name not in {*skip, GRADES_FILE}])
        if not submissions:
            raise GraderError(f"{path} holds no submission. Give notebooks, scripts or their zips.")
        runner.ready()
        grades: dict[str, Grade] = {}
        with closing(runner):
            for ended in as_they_end(grade, submissions.items(), jobs):
                grades |= {each.file: each for each in ended}
                progress(len(grades), len(submissions))
    return [grades[name] for name in submissions]


def _submissions(path: Path, entries: list[Entry]) -> dict[str, list[Entry]]:
    """Each file is a submission, and so is each folder."""
    if any(entry.name == _EXPORT_MARK for entry in entries):
        return {path.name: entries}
    prefix = _common_folder([entry.name for entry in entries])
    notebooks = sum(entry.name.endswith((".ipynb", ".zip")) for entry in entries)
    if notebooks < 2 and not path.is_file():
        prefix = ""  # one student's folder, not a wrapper around the class
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.name.removeprefix(prefix).split("/")[0], []).append(entry)
    return groups


def _common_folder(names: Sequence[str]) -> str:
    common = posixpath.commonprefix(list(names))
    return common[: common.rfind("/") + 1]


def _at_top(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Named from the folder that holds the work, which is where otter looks."""
    work = [name for name in files if name.endswith(".ipynb")]
    work = work or [name for name in files if name.endswith(_WORK)]
    folder = _common_folder(work or list(files))
    return {
        name.removeprefix(folder): data for name, data in files.items() if name.startswith(folder)
    }


def grade_one(
    name: str,
    files: Mapping[str, bytes],
    autograder: Autograder,
    runner: ProgramRunner,
    limits: Limits,
    kernel: bool = False,
) -> Grade:
    files, problems = unpack(files)
    if problems:
        return Grade(name, problem="; ".join(problems))
    files = _at_top(files)
    if not any(file.endswith(_WORK) for file in files):
        return Grade(name, problem="it holds no .ipynb or .py file")
    ran = run_otter(
        runner, autograder.files, files, limits, kernel=kernel, helpers=helpers_among(files)
    )
    if ran.problem:
        in_tests = [each for each in ran.noted if each.in_test][-1:]
        broken = "".join(f"a test could not be run ({each.failure})" for each in in_tests)
        return Grade(
            name,
            problem=_doubts(in_tests) or broken or ran.problem,
            may_be_ours=bool(in_tests) or ran.is_fault,
        )
    total, possible = (sum(test[at] for test in ran.tests.values()) for at in (0, 1))
    doubts = _doubts(ran.noted) if total < possible - 1e-9 else ""
    problem = doubts and f"{doubts}, which may have cost marks"
    score = total if ran.scaled is None else ran.scaled
    possible = autograder.points_possible or possible
    return Grade(
        name, round(score, 9), round(possible, 9), ran.tests, problem, bool(problem), ran.messages
    )


def _doubts(noted: Sequence[Noted]) -> str:
    """The zip does not say which imports were given, so any absent module may be a needed one."""
    doubts = []
    for each in noted:
        match each.failure.trouble:
            case Trouble("absent", module, library) if module.partition(".")[0] != "google":
                who = library or ("a test, or the code that it calls," if each.in_test else "it")
                doubts.append(f"{who} imports {module}, not installed here")
            case Trouble(library=library) as trouble if library:
                doubts.append(str(trouble))
    return "; ".join(list(dict.fromkeys(doubts))[:5])
