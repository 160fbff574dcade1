"""Importing the class. Those who leave are switched off, and their work is kept."""

from dataclasses import dataclass, field, replace

from grader.errors import GraderError
from grader.formats.wording import count, some
from grader.gradebook.book import Gradebook
from grader.gradebook.students import Student, list_students, save_students, set_alias
from grader.lms.intake.class_lists import MatchedList, load_lookup, save_list
from grader.lms.intake.matching import distinct_people, match_people, new_id
from grader.lms.intake.worksheets import check_can_be_of, tie
from grader.lms.lookup import ID, USERNAME
from grader.lms.model import ClassList, Person
from grader.lms.recognise import read_class_list
from grader.lms.registry import SYSTEMS


@dataclass
class RosterReport:
    source: str
    lms: str
    enrolled: int = 0
    is_first: bool = False
    joined: list[Student] = field(default_factory=list)
    left: list[Student] = field(default_factory=list)
    changed: list[Student] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    anonymous: int = 0
    """How many rows a list has that names nobody."""
    worksheet: int | None = None
    """The stored list, if it is one assignment's."""

    def lines(self) -> list[str]:
        if self.anonymous:
            rows = count(self.anonymous, "anonymous participant")
            title = SYSTEMS[self.lms].title
            return [f"{self.source} ({title} list): {rows}. The class is unchanged.", *self.notes]
        lines = [
            f"{self.source} ({SYSTEMS[self.lms].title} list): {count(self.enrolled, 'student')} "
            f"enrolled; {len(self.joined)} joined, {len(self.left)} left, "
            f"{len(self.changed)} changed."
        ]
        moves = {"joined": self.joined, "left": self.left, "changed": self.changed}
        for verb, students in moves.items():
            if not self.is_first:
                lines += [f"  {verb:8} {one.id}  {one.name}".rstrip() for one in students]
        if self.left:
            lines.append(
                "The work of those who left is kept. If this file is only part of the class, "
                "import the whole class again, and then this file with --add."
            )
        return lines + self.notes


def import_roster(
    book: Gradebook,
    data: bytes,
    source: str,
    *,
    add: bool = False,
    dry_run: bool = False,
    id_column: str | None = None,
    assignment: str | None = None,
) -> RosterReport:
    """Make the class that of a roster file; with `add`, nobody leaves. All or nothing.
    `assignment` says whose grading worksheet it is."""
    listing = read_class_list(data, source, id_column=id_column)
    if assignment and not listing.per_assignment:
        raise GraderError(f"{source} is no assignment's grading worksheet. Leave out --for.")
    with book.transaction():
        if assignment:
            check_can_be_of(book, assignment, MatchedList(listing, {}))
        if listing.anonymous:
            report = _keep_anonymous(book, listing, dry_run)
        else:
            report = apply_class_list(book, listing, add=add, dry_run=dry_run)
        if assignment and report.worksheet:
            tie(book, assignment, listing.lms, report.worksheet)
    return report


def _keep_anonymous(book: Gradebook, listing: ClassList, dry_run: bool) -> RosterReport:
    if not (enrolled := len(list_students(book))):
        raise GraderError(
            f"{listing.source} is anonymous, so it cannot be the class. First give `grader roster` "
            "the gradebook's export or a table of id,name,email."
        )
    rows = len(distinct_people(listing))
    stored = None if dry_run else save_list(book, MatchedList(listing, {}))
    notes = [*listing.notes]
    return RosterReport(
        listing.source, listing.lms, enrolled, notes=notes, anonymous=rows, worksheet=stored
    )


def apply_class_list(
    book: Gradebook, listing: ClassList, *, add: bool = False, dry_run: bool = False
) -> RosterReport:
    with book.transaction():
        before = {student.id: student for student in list_students(book, include_left=True)}
        report = RosterReport(
            listing.source, listing.lms, is_first=not before, notes=[*listing.notes]
        )
        people = _identify(book, listing, report)
        after = {key: replace(one, active=one.active and add) for key, one in before.items()}
        for student_id, person in people.items():
            after[student_id] = _updated(
                before.get(student_id, Student(student_id)), person, listing.per_assignment
            )
        _compare(before, after, report)
        if not dry_run:
            save_students(book, after.values())
            _save_aliases(book, listing, people)
            if SYSTEMS[listing.lms].imports_marks:
                stored = save_list(book, MatchedList(listing, people), merge=add)
                report.worksheet = stored if listing.per_assignment else None
    return report


def _identify(book: Gradebook, listing: ClassList, report: RosterReport) -> dict[str, Person]:
    """The list's people by student id."""
    distinct = distinct_people(listing)
    if repeats := len(listing.people) - len(distinct):
        report.notes.append(f"Skipped {count(repeats, 'repeated row')}.")
    lookup = load_lookup(book)
    people: dict[str, Person] = {}
    taken: dict[str, Person] = {}
    kept = []
    for person, known in zip(distinct, match_people(listing, distinct, lookup), strict=True):
        student_id = known or new_id(listing, person)
        other = taken.setdefault(student_id.casefold(), person)
        if other is not person or (not known and lookup.find(ID, student_id)):
            raise GraderError(
                f"{listing.source}, line {person.line}: the id {student_id!r} already stands for "
                "someone else. Give each student their own id."
            )
        if person.id and person.id != student_id and not lookup.find(ID, person.id):
            kept.append(f"{student_id} (here {person.id})")
        people[student_id] = person
    if kept:
        report.notes.append(
            f"Known students keep their ids, on which their numbers depend: {some(kept)}."
        )
    if without := [
        key for key, person in people.items() if not person.id and key not in lookup.names
    ]:
        report.notes.append(
            f"No institutional id is given for {some(without)}, so that is the id that they type."
        )
        if listing.per_assignment and len(without) == len(people):
            report.notes.append(
                "An id never changes. To have ID numbers instead, start the course from the "
                "gradebook's export, which has them."
            )
    return people


def _updated(student: Student, person: Person, of_one_assignment: bool) -> Student:
    """A list that lacks a column says nothing about it. One assignment's groups move nobody out
    of their section, on which due times and questions may depend."""
    is_kept = of_one_assignment and student.section
    return Student(
        student.id,
        person.name or student.name,
        person.email or student.email,
        student.section if is_kept else person.section or student.section,
        person.active,
    )


def _compare(before: dict[str, Student], after: dict[str, Student], report: RosterReport) -> None:
    for student_id, student in sorted(after.items()):
        earlier = before.get(student_id)
        was_enrolled = earlier is not None and earlier.active
        report.enrolled += student.active
        if student.active != was_enrolled:
            (report.joined if student.active else report.left).append(student)
        elif student.active and student != earlier:
            report.changed.append(student)
    leavers = {student.email.casefold(): student for student in report.left if student.email}
    for student in report.joined:
        if leaver := leavers.get(student.email.casefold()):
            report.notes.append(
                f"{student.id} has the email of {leaver.id}, who left. A new id gets new numbers "
                "and none of the earlier work."
            )


def _save_aliases(book: Gradebook, listing: ClassList, people: dict[str, Person]) -> None:
    for student_id, person in people.items():
        aliases = {USERNAME: person.username, ID: person.id if person.id != student_id else ""}
        if not listing.per_assignment:
            aliases[listing.lms] = person.key
        for system, alias in aliases.items():
            if alias:
                set_alias(book, student_id, system, alias)
