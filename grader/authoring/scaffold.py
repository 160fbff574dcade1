"""Starting a new question that works as it stands."""

from pathlib import Path

from grader.course.bank import question_folders
from grader.course.folder import Course
from grader.course.sources import NAME, NAME_RULE
from grader.errors import GraderError
from grader.formats.files import write_atomically

DEFAULT_TOPIC = "questions"


def new_question(course: Course, reference: str) -> list[Path]:
    """Write the question, and an assignment that holds only it unless that name is taken."""
    pieces = reference.strip("/").removeprefix("solutions/").split("/")
    if len(pieces) > 2 or not all(NAME.fullmatch(piece) for piece in pieces):
        raise GraderError(f"Name the question as NAME or TOPIC/NAME, each with {NAME_RULE}.")
    topic, name = (DEFAULT_TOPIC, *pieces)[-2:]
    folder = course.solutions / topic / name
    if folder.exists() or folder.parent in question_folders(course.solutions):
        raise GraderError(f"solutions/{topic}/{name} is taken. Choose another name.")
    # Answer names are unique within an assignment, so each scaffold has its own.
    stem = name.lower().replace("-", "_")
    context = {
        "reference": f"{topic}/{name}",
        "title": name.replace("-", " ").replace("_", " ").capitalize(),
        "answer": f"{stem}_total" if stem[0].isalpha() else f"total_{stem}",
    }
    targets = {folder / "question.py": "question.py", folder / "solution.py.j2": "solution.py"}
    if not (course.root / "assignments" / name).exists():
        targets[course.root / "assignments" / name / "assignment.toml"] = "assignment.toml"
    for path, template in targets.items():
        write_atomically(path, course.render(f"scaffold/{template}.j2", **context))
    return list(targets)
