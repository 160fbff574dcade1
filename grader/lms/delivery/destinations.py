"""Which of an LMS's lists, and which column of it, an assignment's marks belong in."""

from dataclasses import replace

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.tables import column_key
from grader.gradebook import lms_lists
from grader.gradebook.attempts import assignments_with_work, attempts_by_owner
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import save_setting, setting
from grader.gradebook.groups import owners_by_student
from grader.gradebook.uploads import assignments_in_an_lms
from grader.lms.intake import class_lists, worksheets
from grader.lms.intake.class_lists import MatchedList
from grader.lms.intake.matching import distinct_people, match_people
from grader.lms.model import ClassList, GradeColumn, Lms
from grader.lms.recognise import read_class_list
from grader.lms.registry import SYSTEMS


def given_list(book: Gradebook, assignment: str, lms: Lms, data: bytes, source: str) -> MatchedList:
    """An export that the tutor hands over, joined to the class. The class is not changed."""
    listing = read_class_list(data, source)
    if listing.lms != lms.name:
        raise GraderError(
            f"{source} is a {SYSTEMS[listing.lms].title} list, not an export of {lms.title}. "
            f"Give --into the file that {lms.title} exports, as it came."
        )
    people = distinct_people(listing)
    if listing.anonymous:
        matched = class_lists.join_anonymous(book, listing, assignment)
    else:
        students = match_people(listing, people, class_lists.load_lookup(book))
        joined = {one: person for one, person in zip(students, people, strict=True) if one}
        if not joined:
            raise GraderError(f"Nobody in {source} is in this class. Is it from another course?")
        matched = MatchedList(listing, joined)
    if listing.per_assignment:
        worksheets.check_can_be_of(book, assignment, matched)
    return matched


def stored_list(book: Gradebook, assignment: str, lms: Lms) -> MatchedList:
    """What `grader roster` kept: the assignment's own worksheet, or else the gradebook."""
    found = worksheets.owners(book, lms).get(assignment)
    if found is None:
        found = next(iter(lms_lists.list_ids(book, lms.name, per_assignment=False)), None)
    if found is None:
        raise GraderError(
            f"No {lms.title} export is known to be that of {assignment}. Give one with --into FILE."
        )
    return class_lists.load_list(book, found, assignment)


def only_worksheet(book: Gradebook, assignment: str, lms: Lms) -> MatchedList | None:
    """For work that came another way: the course's one list, if no other assignment has work
    and it does not show that different students handed in."""
    stored = lms_lists.list_ids(book, lms.name, per_assignment=True)
    if len(stored) != 1 or lms_lists.list_ids(book, lms.name, per_assignment=False):
        return None
    if worksheets.owners(book, lms) or assignments_with_work(book) != [assignment]:
        return None
    matched = class_lists.load_list(book, stored[0])
    listed = {one for one, person in matched.people.items() if lms.timing(person).submitted_at}
    attempts = attempts_by_owner(book, assignment)
    worked = {
        one for one, owner in owners_by_student(book, assignment).items() if owner in attempts
    }
    return None if listed and listed != worked else matched


def worksheet_for_handouts(book: Gradebook, assignment: str, lms: Lms) -> tuple[MatchedList, bool]:
    """Its own, or else the one that is nobody's yet; and whether that is a guess."""
    if own := worksheets.owners(book, lms).get(assignment):
        return class_lists.load_list(book, own), False
    others = (name for name in assignments_in_an_lms(book) if name != assignment)
    guessed = {int(setting(book, name, f"{lms.name}.guessed worksheet") or 0) for name in others}
    free = worksheets.untied(book, lms) - guessed
    if len(free) != 1:
        raise GraderError(
            f"No {lms.title} grading worksheet is stored for {assignment}. Download the "
            "assignment's worksheet and give it with --into FILE."
        )
    return class_lists.load_list(book, free.pop()), True


def claim_worksheet(
    book: Gradebook, assignment: str, matched: MatchedList, *, guessed: bool = False
) -> None:
    """Remember that a worksheet is this assignment's. No mark follows a guess."""
    if matched.listing.per_assignment:
        lms, list_id = matched.listing.lms, class_lists.save_list(book, matched)
        if guessed:
            save_setting(book, assignment, f"{lms}.guessed worksheet", str(list_id))
        else:
            worksheets.tie(book, assignment, lms, list_id)


def choose_column(
    book: Gradebook, assignment: Assignment, listing: ClassList, title: str | None
) -> GradeColumn | None:
    """The column asked for, used before, or called like the assignment. None if there are none."""
    if listing.per_assignment:
        return listing.columns[0]
    remembered = setting(book, assignment.name, f"{listing.lms}.column")
    was_named = remembered == setting(book, assignment.name, f"{listing.lms}.named column")
    fitting = (
        found
        for wanted in ([title] if title else [remembered, assignment.title, assignment.name])
        if wanted and (found := _titled(listing, wanted))
    )
    if column := next(fitting, None):
        # Version 1.0 also remembered a column that it had only guessed.
        if not was_named and (rival := next(fitting, column)) != column:
            raise GraderError(
                f"The marks of {assignment.name} last went to {column.title!r}, but "
                f"{listing.source} also has {rival.title!r}. Say which with --column."
            )
        return column
    if not listing.columns:
        return None
    raise GraderError(
        f"{listing.source} has no grade column called {title or assignment.title!r}. It has: "
        f"{', '.join(repr(column.title) for column in listing.columns)}. Name one with --column, "
        "give a newer export with --into, or add --new-column to have the LMS create it."
    )


def _titled(listing: ClassList, wanted: str) -> GradeColumn | None:
    for simplify in (str.strip, str.casefold, column_key):
        found = [
            column
            for column in listing.columns
            if simplify(wanted) in (simplify(column.title), simplify(column.header))
        ]
        if len(found) > 1:
            raise GraderError(
                f"{listing.source} has {len(found)} columns called {wanted!r}. Give --column one "
                f"of {', '.join(repr(column.header) for column in found)}."
            )
        if found:
            return found[0]
    return None


def with_points(listing: ClassList, column: GradeColumn, out_of: float | None) -> GradeColumn:
    """`out_of` fills in the points that an export does not state, and may not contradict it."""
    if column.points is None and out_of is None:
        raise GraderError(
            f"{listing.source} does not say how many points {column.title!r} is worth, so the "
            "marks cannot be scaled. Give its maximum with --out-of POINTS."
        )
    if out_of is not None and column.points not in (None, out_of):
        raise GraderError(
            f"{listing.source} says that {column.title!r} is out of {column.points:g}, not "
            f"{out_of:g}. Leave out --out-of, or give a newer export with --into."
        )
    return replace(column, points=column.points or out_of)
