"""A simulated class: its roster, and the folder of work that it hands in."""

from pathlib import Path
from random import Random

from grader.authoring.demo.simulate import simulated_work, with_endless_loop
from grader.course.assignment import Assignment
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import hand_out
from grader.documents.handouts.notebook import notebook_text
from grader.documents.handouts.project import project_folder
from grader.documents.handouts.script import script_text
from grader.formats.files import write_atomically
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


def write_submissions(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    ids: list[str],
    folder: Path,
    progress: Progress = silent,
) -> None:
    rng = Random(0)
    for done, student in enumerate(ids, 1):
        paper = hand_out(course, book, assignment, "s01" if student == "s03" else student)
        worksheet = make_worksheet(course, paper)
        weakness = 0 if student in STORIES else rng.uniform(0.15, 0.95)
        work = simulated_work(worksheet, paper, rng, slips=weakness, gaps=weakness**2 / 4)
        work = with_endless_loop(work) if student == "s04" and not worksheet.project else work
        suffix, as_text = ("py", script_text) if done % 6 == 0 else ("ipynb", notebook_text)
        if student != "s05" and worksheet.project:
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
