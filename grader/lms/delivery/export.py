"""Marks as the file that an LMS imports, or as a table."""

import math
from dataclasses import dataclass, field, replace

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.tables import Cell, csv_bytes, number_text
from grader.formats.wording import count, some
from grader.formats.workbooks import xlsx_bytes
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import last_exported, record_export, save_setting
from grader.gradebook.students import list_students
from grader.lms.anonymity import labels_of
from grader.lms.delivery import anonymous_rows, destinations
from grader.lms.delivery.final_marks import FinalMarks, Selection, feedback_text, final_marks
from grader.lms.intake.class_lists import MatchedList
from grader.lms.model import Grade, GradeColumn, Lms
from grader.lms.registry import EXPORT_FORMATS, SYSTEMS, TABLES

MAX_POINTS = 1_000_000
EXCUSED = "EX"


@dataclass(frozen=True)
class ExportOptions(Selection):
    into: bytes | None = None
    """The LMS's own export. Without it, the one that the roster came from is used."""
    into_name: str = "the export"
    column: str | None = None
    new_column: bool = False
    out_of: float | None = None
    changed: bool = False
    """Only the marks that differ from the last export to this column."""
    comments: bool = False


@dataclass
class Export:
    """A finished file. Call `record` once it is saved, so that `changed` knows of it."""

    assignment: str
    target: str
    filename: str
    data: bytes = b""
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    cells: dict[str, str] = field(default_factory=dict)
    """The mark written for each student."""
    settings: dict[str, str] = field(default_factory=dict)
    destination: MatchedList | None = None

    def record(self, book: Gradebook) -> None:
        with book.transaction():
            record_export(book, self.assignment, self.target, self.cells)
            for name, value in self.settings.items():
                save_setting(book, self.assignment, name, value)
            if self.destination:
                destinations.claim_worksheet(book, self.assignment, self.destination)


def export_marks(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    lms: str,
    options: ExportOptions | None = None,
) -> Export:
    """`lms` is one of EXPORT_FORMATS. No file is written, and no export recorded."""
    options = options or ExportOptions()
    if lms not in EXPORT_FORMATS:
        raise GraderError(f"There is no export for {lms!r}. Choose from {some(EXPORT_FORMATS)}.")
    if options.out_of is not None and not 0 < options.out_of <= MAX_POINTS:
        raise GraderError(f"--out-of takes a number of points above 0, up to {MAX_POINTS:,}.")
    given = None
    if options.into is not None and lms not in TABLES:
        given = destinations.given_list(
            book, assignment.name, SYSTEMS[lms], options.into, options.into_name
        )
    elif lms not in TABLES:
        given = destinations.only_worksheet(book, assignment.name, SYSTEMS[lms])
    final = final_marks(course, book, assignment, options, given)
    if lms in TABLES:
        return _table(book, assignment, lms, final, options)
    return _import_file(book, assignment, SYSTEMS[lms], final, options, given)


def _table(
    book: Gradebook, assignment: Assignment, kind: str, final: FinalMarks, options: ExportOptions
) -> Export:
    if options.into is not None:
        raise GraderError(f"--into is an LMS's own export, so it does not go with --lms {kind}.")
    export = Export(assignment.name, kind, f"{assignment.name}-marks.{kind}", notes=final.notes)
    points = options.out_of or final.possible
    scores = {
        student: one.scaled(points) if options.out_of else one.earned
        for student, one in final.marks.items()
    }
    _choose_rows(book, export, scores, options)
    parts = [
        name
        for name, part in assignment.parts.items()
        if not (options.auto_only and part.type.marked_by_hand)
    ]
    header = ["id", "name", "email", "section", options.column or "total", "possible", "late"]
    header += [f"part {name}" for name in parts] + ["feedback"] * options.comments
    rows: list[list[Cell]] = []
    for student in list_students(book):
        if student.id in export.cells:
            one, score = final.marks[student.id], scores[student.id]
            row: list[Cell] = [student.id, student.name, student.email, student.section]
            out_of = options.out_of or one.possible
            row += [EXCUSED if score is None else score, out_of, one.mark.lateness.text]
            row += [part.score if (part := one.mark.parts.get(name)) else None for name in parts]
            if options.comments:
                row.append(feedback_text(assignment, one, auto_only=options.auto_only))
            rows.append(row)
    export.data = xlsx_bytes(header, rows, "Marks") if kind == "xlsx" else csv_bytes(header, rows)
    export.summary = f"{count(len(rows), 'mark')} out of {number_text(points)}"
    if not options.out_of and any(one.possible != points for one in final.marks.values()):
        export.notes.append("Some are out of fewer: see `possible`, or scale all with --out-of.")
    return export


def _import_file(
    book: Gradebook,
    assignment: Assignment,
    lms: Lms,
    final: FinalMarks,
    options: ExportOptions,
    given: MatchedList | None,
) -> Export:
    if options.comments and not lms.imports_comments:
        raise GraderError(
            f"{lms.title} imports no comments with marks. Use `grader return-feedback`."
        )
    matched = given or destinations.stored_list(book, assignment.name, lms)
    listing, column = matched.listing, _column(book, assignment, lms, matched, final, options)
    assert column.points
    export = Export(
        assignment.name, f"{lms.name}: {column.title}", f"{assignment.name}-{lms.name}.csv"
    )
    export.destination, export.notes = matched, [*listing.notes, *final.notes]
    if not listing.per_assignment:
        twins = sum(other.title == column.title for other in listing.columns) > 1
        for name in ("column", "named column"):
            export.settings[f"{lms.name}.{name}"] = column.header if twins else column.title
    scores = {student: one.scaled(column.points) for student, one in final.marks.items()}
    labels = labels_of(book, assignment.name)
    if listing.anonymous:
        matched = anonymous_rows.placed(lms, matched, final, scores, export.notes)
    if above := [student for student, score in scores.items() if (score or 0) > column.points]:
        if lms.refuses_excess:
            scores |= dict.fromkeys(above, column.points)
            fate = f"{lms.title} takes no more, so they get {number_text(column.points)}"
        else:
            fate = f"Check that {lms.title} keeps the excess"
        called = some(sorted(labels.get(student, student) for student in above))
        export.notes.append(f"Above full marks with their bonus: {called}. {fate}.")
    absent = [student for student in scores if student not in matched.people]
    if absent and not listing.anonymous:
        export.notes.append(
            f"Marked, but left out because {listing.source} has no row for them: {some(absent)}. "
            "Give a newer export with --into."
        )
    exempt = [
        student
        for student, person in matched.people.items()
        if column.header in person.excused_from and scores.get(student) is not None
    ]
    if exempt:
        export.notes.append(f"Excused in {listing.source}, and left so: {some(exempt)}.")
        absent += exempt
    excused = [student for student, score in scores.items() if score is None]
    if excused and not lms.imports_excusals:
        export.notes.append(f"Excused, and left out; exempt them in {lms.title}: {some(excused)}.")
        absent += excused
    _choose_rows(book, export, {s: scores[s] for s in scores if s not in absent}, options)
    grades = [Grade(matched.people[student], scores[student]) for student in export.cells]
    if options.comments:
        texts = (
            feedback_text(assignment, final.marks[student], auto_only=options.auto_only)
            for student in export.cells
        )
        grades = [replace(grade, comment=text) for grade, text in zip(grades, texts, strict=True)]
    zone = assignment.config.policy.stated_zone
    export.data = lms.import_file(replace(listing, zone=zone), column, grades)
    if locked := [grade.person.name or grade.person.key for grade in grades if grade.person.locked]:
        export.notes.append(
            f"{listing.source} says that the marks of {some(locked)} cannot be changed, so "
            f"{lms.title} will skip them. Unlock them, or remove their overrides, in its gradebook."
        )
    export.summary = _summary(len(grades), column, listing.source, final.possible)
    if any(final.marks[student].mark.lateness.percent for student in export.cells):
        export.notes.append(f"Late penalties are already taken, so {lms.title} must deduct none.")
    export.notes.append(lms.import_advice(listing))
    return export


def _column(
    book: Gradebook,
    assignment: Assignment,
    lms: Lms,
    matched: MatchedList,
    final: FinalMarks,
    options: ExportOptions,
) -> GradeColumn:
    listing, column = matched.listing, None
    if listing.per_assignment or not options.new_column:
        column = destinations.choose_column(book, assignment, listing, options.column)
    if column is None:
        column = lms.new_column(
            options.column or assignment.title, options.out_of or final.possible
        )
        final.notes.append(
            f"{column.title!r} is a new column. When {lms.title} creates it, make sure that it "
            f"is a score out of {column.points:g}."
        )
    return destinations.with_points(listing, column, options.out_of)


def _summary(marks: int, column: GradeColumn, source: str, possible: float) -> str:
    assert column.points
    same = math.isclose(column.points, possible)
    scale = "" if same else f" (scaled from {number_text(possible)})"
    return (
        f"{count(marks, 'mark')} for {column.title!r} of {source}, "
        f"out of {number_text(column.points)}{scale}"
    )


def _choose_rows(
    book: Gradebook, export: Export, scores: dict[str, float | None], options: ExportOptions
) -> None:
    cells = {key: EXCUSED if score is None else number_text(score) for key, score in scores.items()}
    sent = last_exported(book, export.assignment, export.target)
    export.cells = {
        student: cell
        for student, cell in cells.items()
        if not (options.changed and sent.get(student) == cell)
    }
    if options.changed:
        export.notes.append(f"Unchanged since the last export: {len(cells) - len(export.cells)}.")
    if stale := sorted(sent.keys() - cells.keys()):
        export.notes.append(
            f"An earlier export gave a mark to {some(stale)}, who now have none to send. "
            "That mark stands until it is replaced or cleared by hand."
        )
