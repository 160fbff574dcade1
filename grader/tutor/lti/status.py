"""How things stand with the LMS: who waits for the head tutor, and which marks have arrived."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.lti import courses, people, scores
from grader.gradebook.lti.platforms import Platform, list_platforms
from grader.gradebook.marks.model import points
from grader.gradebook.students import Student, list_students
from grader.lms.intake.class_lists import load_lookup
from grader.lms.lti.matching import DOUBTS, Match
from grader.tutor.availability import is_shown
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.lti.marks import Outgoing, outgoing, sends_zeros
from grader.tutor.lti.roster import open_matches

STAGES = {
    "confirmed": "in the LMS",
    "sent": "accepted by the LMS",
    "waiting": "on the way",
    "failing": "being tried again",
    "differs": "different in the LMS",
    "unfinished": "unfinished here",
    "working": "still working",
    "missing": "with no work",
    "excused": "excused",
    "no-account": "not in the LMS's course",
    "no-column": "with no column in the LMS",
}
NEED_A_LOOK = ("failing", "differs", "unfinished", "no-account", "no-column")


@dataclass(frozen=True)
class Cell:
    student: Student
    stage: str
    mark: tuple[float, float] | None = None
    score: scores.Score | None = None

    @property
    def mark_text(self) -> str:
        return " / ".join(map(points, self.mark or ()))

    @property
    def needs_a_look(self) -> bool:
        return self.stage in NEED_A_LOOK

    @property
    def detail(self) -> str:
        score = self.score
        if score and self.stage == "differs":
            shown = "nothing" if score.shown is None else points(score.shown)
            return f"The LMS shows {shown}. It may be overridden or locked there."
        if score and self.stage == "unfinished" and score.tried_at:
            return "The LMS keeps the earlier mark meanwhile."
        if score and self.stage == "failing":
            return f"{score.problem} If this lasts, look whether the column is locked there."
        return ""


@dataclass
class Delivery:
    """Of one assignment's marks."""

    name: str
    title: str = ""
    released: bool = False
    zeros: bool = False
    problem: str = ""
    warnings: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = Counter(cell.stage for cell in self.cells)
        said = ", ".join(f"{counts[key]} {text}" for key, text in STAGES.items() if counts[key])
        return said or ("" if self.released else "marks are not released")

    @property
    def needing_a_look(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.needs_a_look]


@dataclass(frozen=True)
class Unclear:
    learner: people.Learner
    match: Match

    @property
    def why(self) -> str:
        return DOUBTS[self.match.doubt] if self.match.doubt else "It is clear now."


@dataclass(frozen=True)
class LmsStatus:
    platforms: list[Platform]
    courses: list[courses.LmsCourse]
    teachers: list[people.Teacher]
    learners: list[people.Learner]
    unclear: list[Unclear]


def lms_status(self: OpenCourse) -> LmsStatus:
    book = self.book
    with book.snapshot():
        return LmsStatus(
            list(list_platforms(book).values()),
            courses.list_courses(book),
            people.list_teachers(book),
            people.list_learners(book),
            [Unclear(*each) for each in open_matches(book, load_lookup(book))],
        )


def lms_deliveries(self: OpenCourse, load: Callable[[str], Assignment]) -> list[Delivery]:
    """For each assignment that the LMS links to, or that students can see."""
    if not courses.is_connected(self.book):
        return []
    names = {column.assignment for column in scores.list_columns(self.book)}
    names |= {name for name in self.assignment_names() if is_shown(self.book, name)}
    found = []
    for name in sorted(names):
        try:
            found.append(lms_delivery(OpenAssignment(self.folder, self.book, load(name), self.who)))
        except GraderError as error:
            found.append(Delivery(name, name, problem=f"No marks are sent. {error}"))
    return found


def lms_delivery(self: OpenAssignment) -> Delivery:
    """Set against the marks as they are now, so that it is true while the server is stopped too."""
    book = self.book
    columns = scores.columns_of(book, self.name)
    released = self.is_released("marks")
    delivery = Delivery(self.name, self.spec.title, released, sends_zeros(self))
    if not columns:
        delivery.warnings.append(
            "No column in the LMS is known for it. Add it to your course there; if you have just "
            "done so, this takes up to two minutes."
        )
    elif not is_shown(book, self.name):
        delivery.warnings.append("The LMS links to it, but it is not published.")
    if len(columns) > len({each.course for each in columns}):
        delivery.warnings.append("It has several columns in one course, and each gets the marks.")
    try:
        going = outgoing(self)
    except GraderError as error:
        delivery.problem = f"No marks are sent. {error}"
        return delivery
    queued = {(s.lms_column, s.learner): s for c in columns for s in scores.scores_in(book, c.id)}
    places: dict[str, list[scores.Score | None]] = {}
    for course, learner, student in people.enrolments(book):
        theirs = places.setdefault(student, [])
        theirs += [queued.get((each.id, learner)) for each in columns if each.course == course]
    order = list(STAGES)
    for each in list_students(book):
        mark = going.marks.get(each.id)
        cells = [
            Cell(each, stage, mark, score)
            for score in places.get(each.id) or [None]
            if (stage := _stage(each.id, going, score))
        ]
        if mark and not places.get(each.id):
            cells = [Cell(each, "no-column" if each.id in places else "no-account", mark)]
        if cells:
            delivery.cells.append(max(cells, key=lambda cell: order.index(cell.stage)))
    return delivery


def _stage(student: str, going: Outgoing, score: scores.Score | None) -> str:
    if student in going.unfinished:
        return "unfinished"
    mark = going.marks.get(student)
    if score is None:
        if mark:
            return "waiting"
    elif (None if score.earned is None else (score.earned, score.possible)) != mark:
        return "waiting"
    elif score.state in ("waiting", "held"):
        return "failing" if score.problem else "waiting"
    elif mark or score.state == "differs":
        return score.state
    return next((k for k in ("working", "missing", "excused") if student in getattr(going, k)), "")
