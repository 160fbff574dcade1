"""Class lists as the gradebook keeps them, so that a tutor gives each file only once."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import chain

from grader.gradebook import lms_lists
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import list_groups
from grader.gradebook.students import all_aliases, list_students
from grader.gradebook.uploads import addresses_used
from grader.lms.lookup import StudentLookup
from grader.lms.model import ClassList, GradeColumn, Person
from grader.lms.registry import SYSTEMS


@dataclass(frozen=True)
class MatchedList:
    """A class list whose rows have been joined to students."""

    listing: ClassList
    people: Mapping[str, Person]
    """By student id."""


def save_list(book: Gradebook, matched: MatchedList, *, merge: bool = False) -> int:
    """Replace the earlier copy of this list; with `merge`, keep the rows that it lacks."""
    listing = matched.listing
    with book.transaction():
        earlier = _earlier_copy(book, listing)
        columns = listing.columns or (load_list(book, earlier).listing.columns if earlier else ())
        described = (listing.source, json.dumps([asdict(column) for column in columns]))
        if earlier is None:
            list_id = lms_lists.add_list(book, listing.lms, listing.per_assignment, *described)
        else:
            list_id = earlier
            empty = not merge and not listing.per_assignment
            lms_lists.update_list(book, list_id, *described, empty=empty)
        if listing.anonymous:
            for person in listing.people:
                lms_lists.save_anonymous(book, list_id, person.key, json.dumps(asdict(person)))
            return list_id
        for student, person in matched.people.items():
            lms_lists.save_person(book, list_id, student, person.key, json.dumps(asdict(person)))
    return list_id


def _earlier_copy(book: Gradebook, listing: ClassList) -> int | None:
    if listing.per_assignment:
        return lms_lists.list_with_keys(
            book, listing.lms, {person.key for person in listing.people}
        )
    return next(iter(lms_lists.list_ids(book, listing.lms, per_assignment=False)), None)


def load_list(book: Gradebook, list_id: int, assignment: str = "") -> MatchedList:
    """The rows of anonymous groups are joined only with the `assignment`, whose groups they are."""
    stored, rows = lms_lists.get_list(book, list_id)
    people = {student: stored_person(person) for student, person in rows}
    columns = [GradeColumn(**column) for column in json.loads(stored["columns"])]
    per_assignment = bool(stored["per_assignment"])
    hidden = [stored_person(row["person"]) for row in lms_lists.anonymous_rows(book, list_id)]
    listing = ClassList(
        stored["lms"], stored["source"], [*people.values()], columns, per_assignment
    )
    if hidden and not people:
        return join_anonymous(book, replace(listing, people=hidden, anonymous=True), assignment)
    return MatchedList(listing, people)


def stored_person(text: str) -> Person:
    return Person(**json.loads(text))


def join_anonymous(book: Gradebook, listing: ClassList, assignment: str) -> MatchedList:
    """A row is the student's to whom its work was given. Nothing tells a group's rows apart, so
    they go to its members in any order, which serves only while those have one mark."""
    lms, by_key = SYSTEMS[listing.lms], {person.key: person for person in listing.people}
    teams: dict[str, list[Person]] = {}
    for person in sorted(listing.people, key=lambda person: person.key):
        teams.setdefault(lms.group_of(person), []).append(person)
    if any(teams):
        ours = StudentLookup()
        ours.groups = {g: tuple(ids) for g, ids in list_groups(book, assignment).items()}
        pairs = (zip(ours.group_called(name), rows, strict=False) for name, rows in teams.items())
        return MatchedList(listing, dict(chain.from_iterable(pairs)))
    people = {
        student: by_key[key]
        for student, key, address in addresses_used(book, lms.name)
        if key in by_key and lms.is_own_address(address, by_key[key])
    }
    return MatchedList(listing, people)


def load_lookup(book: Gradebook, assignment: str | None = None) -> StudentLookup:
    """Everyone who was ever enrolled, under every name that a file may use."""
    lookup = StudentLookup()
    for student in list_students(book, include_left=True):
        lookup.add_student(student.id, student.name, student.email)
    for student_id, aliases in all_aliases(book).items():
        for system, alias in aliases.items():
            lookup.add(student_id, system, alias)
    for lms, student_id, key, stored in lms_lists.everyone_listed(book):
        person = stored_person(stored)
        lookup.add(student_id, lms, key)
        lookup.add_name(student_id, person.name)
        lookup.participants[lms, key], lookup.holders[lms, key] = person, student_id
    for lms, key, stored in lms_lists.anonymous_rows(book):
        lookup.participants[lms, key] = stored_person(stored)
    if assignment is not None:
        lookup.expected_files = {f"{assignment}.ipynb", f"{assignment}.py"}
        lookup.groups = {g: tuple(ids) for g, ids in list_groups(book, assignment).items()}
    return lookup
