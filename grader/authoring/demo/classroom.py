"""A simulated class: its roster, and the folder of work that it hands in."""

from pathlib import Path
from random import Random

import tomlkit

from grader.authoring.demo.simulate import simulated_work, with_endless_loop
from grader.course.assignment import Assignment
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.sources import read_source
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import hand_out
from grader.documents.handouts.notebook import notebook_text
from grader.documents.handouts.project import project_folder
from grader.documents.handouts.script import script_text
from grader.formats.files import write_atomically
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook

STORIES = {
    "s01": "got everything right",
    "s02": "handed in the untouched worksheet",
    "s03": "handed in the file of s01",
    "s04": "has a function that never returns",
    "s05": "handed in nothing",
}
"""The others make typical mistakes and leave gaps, some more than others."""


def student_ids(size: int) -> list[str]:
    return [f"s{number:02}" for number in range(1, size + 1)]


def roster_text(ids: list[str]) -> str:
    rows = (
        f"{each},Simulated student {each[1:]},{each}@example.edu,{'AB'[at % 2]}\n"
        for at, each in enumerate(ids)
    )
    return "id,name,email,section\n" + "".join(rows)


def shorten_waits(assignment: Assignment, seconds: float) -> None:
    """One simulated student's function never returns, and nobody wants to watch that."""
    file = assignment.folder / "assignment.toml"
    document = tomlkit.parse(read_source(file))
    limits = document.setdefault("limits", tomlkit.table())
    limits["part_seconds"] = tomlkit.item(seconds).comment(
        "short for the demo; remove it for real work"
    )
    write_atomically(file, tomlkit.dumps(document))


def write_submissions(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    ids: list[str],
    folder: Path,
    progress: Progress = silent,
) -> None:
    def plan(student: str) -> tuple[Paper, float, Random]:
        paper = hand_out(course, book, assignment, "s01" if student == "s03" else student)
        own = Random(student)
        return paper, 0 if student in STORIES else own.uniform(0.15, 0.95), own

    def work_on(task: tuple[Paper, float, Random]) -> tuple[Worksheet, float, Random]:
        paper, weakness, rng = task
        worksheet = make_worksheet(course, paper)
        return simulated_work(worksheet, paper, rng, weakness, weakness**2 / 4), weakness, rng

    simulated = zip(ids, map_in_order(work_on, map(plan, ids)), strict=True)
    for done, (student, (work, weakness, rng)) in enumerate(simulated, 1):
        work = with_endless_loop(work) if student == "s04" and not work.project else work
        suffix, as_text = ("py", script_text) if done % 6 == 0 else ("ipynb", notebook_text)
        if student != "s05" and work.project:
            for name, content in _project_work(work, student, weakness, rng).items():
                write_atomically(folder / student / assignment.name / name, content)
        elif student != "s05":
            text = as_text(work, solved=student != "s02")
            write_atomically(folder / student / f"{assignment.name}.{suffix}", text)
        progress(done, len(ids))


def _project_work(work: Worksheet, student: str, weakness: float, rng: Random) -> dict[str, bytes]:
    """The solved folder, with some modules left as they were handed out."""
    stubs, files = project_folder(work), project_folder(work, solved=student != "s02")
    files |= {path: stubs[path] for path in work.project.modules if rng.random() < weakness / 2}
    if student == "s04":
        path = list(work.project.modules)[-1]
        files[path] = stubs[path].replace(b"raise NotImplementedError", b"while True: pass", 1)
    return files
