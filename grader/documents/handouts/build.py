"""Building handouts and staff copies under `build/<assignment>/`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.variants.drawing import ORIGINAL, original_paper, sound_paper
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.key import key_text
from grader.documents.handouts.notebook import notebook_text
from grader.documents.handouts.project import project_folder
from grader.documents.handouts.script import script_text
from grader.documents.unchanged import Made
from grader.errors import GraderError
from grader.formats.files import write_atomically, write_linked
from grader.formats.parallel import map_in_workers
from grader.formats.progress import Progress, silent
from grader.formats.zips import zip_bytes
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import accepted_answers
from grader.gradebook.groups import owner_of
from grader.gradebook.papers import drawn_paper, issue_paper, issue_papers
from grader.gradebook.students import get_student
from grader.gradebook.variants import forget_draws, record_handout
from grader.grading.otter.autograder_zip import Accepted, autograder_zip


def build_folder(course: Course, assignment: Assignment) -> Path:
    return course.root / "build" / assignment.name


def worksheet_files(worksheet: Worksheet, solved: bool = False) -> dict[str, bytes]:
    """The notebook, the script, and any data too large to be inside them. A project is one zip."""
    if worksheet.project:
        name, files = worksheet.assignment, project_folder(worksheet, solved)
        return {f"{name}.zip": zip_bytes({f"{name}/{path}": data for path, data in files.items()})}
    stem = "solution" if solved else worksheet.assignment
    return {
        f"{stem}.ipynb": notebook_text(worksheet, solved).encode(),
        f"{stem}.py": script_text(worksheet, solved).encode(),
        **{name: worksheet.files[name] for name in worksheet.beside},
    }


def issue_to(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student_ids: Sequence[str],
    progress: Progress = silent,
    jobs: int | None = None,
) -> None:
    """Draw and check the variants of many students at once, on every core."""
    issue_papers(course, book, assignment, _owners(book, assignment, student_ids), progress, jobs)


def hand_out(course: Course, book: Gradebook, assignment: Assignment, student_id: str) -> Paper:
    """The student's checked paper, with a record that today's text was made for them."""
    owner = owner_of(book, assignment.name, get_student(book, student_id).id)
    paper = issue_paper(course, book, assignment, owner)
    record_handout(book, assignment.name, owner, paper.assignment.revision)
    return paper


def handout_files(
    course: Course, book: Gradebook, assignment: Assignment, student_id: str
) -> dict[str, bytes]:
    """What one student is given, drawn first if need be."""
    return worksheet_files(make_worksheet(course, hand_out(course, book, assignment, student_id)))


def build_handouts(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    student_ids: Sequence[str],
    staff: bool = False,
    progress: Progress = silent,
    jobs: int | None = None,
) -> None:
    """Files that are already as they would be written are left alone."""
    assignment.refuse_if_otter_zip()
    accepted, folder = accepted_answers(book, assignment.name), build_folder(course, assignment)
    settings = repr([assignment.revision, assignment.config, accepted])

    def describe(student: str, paper: Paper | None) -> tuple[str, Path, Path]:
        inputs = [student, paper and (paper.owner, paper.digest), settings]
        has_staff = staff or (folder / "staff" / student).exists()
        return repr([*inputs, has_staff]), folder / "students" / student, folder / "staff" / student

    def is_current(student: str) -> bool:
        paper = drawn_paper(book, assignment, owner_of(book, assignment.name, student))
        if paper and (current := made.is_current(*describe(student, paper))):
            record_handout(book, assignment.name, paper.owner, paper.assignment.revision)
        return bool(paper and current)

    with Made(course, folder / "handouts.made") as made:
        waiting = [student for student in student_ids if not is_current(student)]
        tasks = ((hand_out(course, book, assignment, s), s, staff, accepted) for s in waiting)
        done = len(student_ids) - len(waiting)
        written = map_in_workers(_write, course, tasks, len(waiting), jobs)
        for (paper, student, *_), _ in written:
            made.note(*describe(student, paper))
            progress(done := done + 1, len(student_ids))
    if not waiting:
        progress(done, done)


def build_original(course: Course, assignment: Assignment, staff: bool = False) -> None:
    assignment.refuse_if_otter_zip()
    _write(course, sound_paper(assignment, b"", ORIGINAL), ORIGINAL, staff, {})


def original_stub(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """What `assignments/<name>/original/` holds."""
    worksheet = make_worksheet(course, original_paper(assignment))
    if worksheet.project:
        return project_folder(worksheet)
    return {
        name: data
        for name, data in worksheet_files(worksheet).items()
        if name not in worksheet.beside
    }


def discard_variants(book: Gradebook, assignment: Assignment, student_ids: Sequence[str]) -> None:
    """Forget stored numbers, so that today's `draw` gives new ones."""
    owners = _owners(book, assignment, student_ids)
    with book.transaction():
        if worked := [owner for owner in owners if attempts_of(book, assignment.name, owner)]:
            raise GraderError(
                f"{', '.join(worked[:5])} already submitted work on their numbers, so nothing was "
                "drawn again. Use --student to draw again for someone who has not."
            )
        for owner in owners:
            forget_draws(book, assignment.name, owner)


def _owners(book: Gradebook, assignment: Assignment, student_ids: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(owner_of(book, assignment.name, each) for each in student_ids))


def _write(course: Course, paper: Paper, name: str, staff: bool, accepted: Accepted) -> None:
    worksheet, folder = make_worksheet(course, paper), build_folder(course, paper.assignment)
    as_files = project_folder if worksheet.project else worksheet_files
    _write_folder(folder / "students" / name, as_files(worksheet), paper)
    # Staff copies that exist are kept current: a stale key would mislead whoever opened it.
    if staff or (folder / "staff" / name).exists():
        files = as_files(worksheet, True)
        if worksheet.project:  # Stock otter takes one notebook, so there is no zip for it.
            files = {f"solution/{path}": content for path, content in files.items()}
        else:
            files["autograder.zip"] = autograder_zip(course, paper, accepted)
        files["key.json"] = key_text(paper).encode()
        _write_folder(folder / "staff" / name, files, paper)


def _write_folder(folder: Path, files: Mapping[str, bytes], paper: Paper) -> None:
    for name, content in files.items():
        plain = name.removeprefix("solution/")
        if question := paper.class_file_of(plain, content):
            write_linked(folder / name, content, folder.parents[1] / "data" / question.id / plain)
        else:
            write_atomically(folder / name, content)
