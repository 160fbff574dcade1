"""Which of the stored grading worksheets belongs to which assignment."""

from grader.errors import GraderError
from grader.gradebook import lms_lists
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import save_setting, setting
from grader.gradebook.uploads import assignments_in_an_lms, uploads_from
from grader.lms.intake.class_lists import MatchedList, load_list, load_lookup, stored_person
from grader.lms.lookup import StudentLookup
from grader.lms.model import Lms
from grader.lms.registry import SYSTEMS


def by_work(book: Gradebook, lms: Lms) -> dict[str, int]:
    """By assignment, the list of those who handed in. A group's number is no participant's."""
    rows = {row["key"]: row for row in lms_lists.rows_of_assignments(book, lms.name)}
    found = {}
    for assignment in assignments_in_an_lms(book) if rows else ():
        for upload in reversed(uploads_from(book, assignment, lms.name)):
            row = rows.get(upload["key"])
            if row and lms.is_own_address(upload["return_address"], stored_person(row["person"])):
                found[assignment] = row["list"]
                break
    return found


def owners(book: Gradebook, lms: Lms) -> dict[str, int]:
    """By assignment. Its work outweighs what was said or, in version 1.0, guessed."""
    stored = lms_lists.list_ids(book, lms.name, per_assignment=True)
    names = assignments_in_an_lms(book) if stored else []
    worked = by_work(book, lms)
    tied = {name: int(setting(book, name, f"{lms.name}.worksheet") or 0) for name in names}
    free = set(stored) - set(worked.values())
    return {name: found for name, found in tied.items() if found in free} | worked


def own_worksheets(book: Gradebook, assignment: str) -> list[MatchedList]:
    found = (owners(book, lms).get(assignment) for lms in SYSTEMS.values())
    return [load_list(book, list_id, assignment) for list_id in found if list_id]


def untied(book: Gradebook, lms: Lms) -> set[int]:
    stored = lms_lists.list_ids(book, lms.name, per_assignment=True)
    return set(stored) - set(owners(book, lms).values())


def tie(book: Gradebook, assignment: str, lms: str, list_id: int) -> None:
    """A worksheet has one assignment, so it leaves any other that it was tied to."""
    for other in assignments_in_an_lms(book):
        if setting(book, other, f"{lms}.worksheet") == str(list_id):
            save_setting(book, other, f"{lms}.worksheet", "0")
    save_setting(book, assignment, f"{lms}.worksheet", str(list_id))


def check_can_be_of(book: Gradebook, assignment: str, matched: MatchedList) -> None:
    """Refuse a worksheet that the work shows to be another assignment's."""
    lms, source = SYSTEMS[matched.listing.lms], matched.listing.source
    keys = {person.key for person in matched.listing.people}
    stored, worked = lms_lists.list_with_keys(book, lms.name, keys), by_work(book, lms)
    own = worked.get(assignment)
    if own is not None and own != stored:
        raise GraderError(
            f"{source} is the worksheet of another {lms.title} assignment than the one that "
            f"the work of {assignment} came from. Download that assignment's worksheet."
        )
    for other, list_id in worked.items():
        if list_id == stored and not own:
            raise GraderError(
                f"{source} is the worksheet of the {lms.title} assignment that the work of {other} "
                f"came from. Download the worksheet of {assignment}."
            )


def lookup_for_download(book: Gradebook, assignment: str) -> StudentLookup:
    """With the worksheets that a download of this assignment could belong to."""
    lookup = load_lookup(book, assignment)
    for lms in SYSTEMS.values():
        own = owners(book, lms).get(assignment)
        lists = {n: load_list(book, n) for n in untied(book, lms) | ({own} if own else set())}
        lookup.worksheets |= {n: one.listing for n, one in lists.items()}
        if own:
            lookup.tied_worksheets[lms.name] = own
        if own and lists[own].listing.anonymous:
            authors = {person.key: student for student, person in lists[own].people.items()}
            lookup.anonymous_authors = authors
            lookup.holders |= {(lms.name, key): student for key, student in authors.items()}
    return lookup
