"""Which student an account of the LMS is. Never by name alone, and never by a guess."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from grader.errors import GraderError
from grader.gradebook.lti.people import Account, Learner
from grader.gradebook.students import Student
from grader.lms.intake.matching import new_id
from grader.lms.lookup import EMAIL, ID, USERNAME, StudentLookup
from grader.lms.model import ClassList, Person

Doubt = Literal["several", "contradicted", "taken", "shared", "alike", "no-id", "bad-id"]

DOUBTS: dict[Doubt, str] = {
    "several": "Their id, email and username point to different students.",
    "contradicted": "One detail fits a student, but the others do not.",
    "taken": "That student already has another account in the LMS.",
    "shared": "Another account in the LMS has the same id.",
    "alike": "A student with another id may be the same person.",
    "no-id": "The LMS gave no institutional id, and nothing else fits a student.",
    "bad-id": "The LMS's id for them cannot be a student's id here.",
}


@dataclass(frozen=True)
class Match:
    student: str = ""
    """Who they are, or the id that they get as a new student. Empty in doubt."""
    doubt: Doubt | None = None
    candidates: tuple[str, ...] = ()


def match_learners(
    learners: Sequence[Learner], students: Sequence[Student], lookup: StudentLookup
) -> dict[int, Match]:
    """A match for each of one platform's learners who is not joined yet."""
    by_id = {student.id: student for student in students}
    joined = {learner.student for learner in learners if learner.student}
    accounts = {learner.id: learner.account for learner in learners if not learner.student}
    known = {
        number: match
        for number, account in accounts.items()
        if (match := _known(account, by_id, joined, lookup))
    }
    claimed = joined | {match.student for match in known.values()}
    free = [student for student in students if student.id not in claimed]
    matches = {n: known.get(n) or _new(account, free, lookup) for n, account in accounts.items()}
    claims = Counter(match.student.casefold() for match in matches.values())
    return {
        number: Match(doubt="shared", candidates=(match.student,) * (number in known))
        if match.student and claims[match.student.casefold()] > 1
        else match
        for number, match in matches.items()
    }


def _known(
    account: Account, students: dict[str, Student], joined: Collection[str], lookup: StudentLookup
) -> Match | None:
    by_id = lookup.find(ID, account.institution_id)
    # A class that was imported without ids has emails or usernames in their place.
    in_place_of_id = lookup.find(ID, account.email) + lookup.find(ID, account.username)
    otherwise = lookup.find(EMAIL, account.email) + lookup.find(USERNAME, account.username)
    found = tuple(dict.fromkeys([*by_id, *in_place_of_id, *otherwise]))
    if len(found) != 1:
        return Match(doubt="several", candidates=found) if found else None
    student = students[found[0]]
    if student.id in joined:
        return Match(doubt="taken", candidates=found)
    same_name = student.id in lookup.named(account.name)
    other_name = account.name and student.name and not same_name
    other_email = account.email and student.email and not lookup.find(EMAIL, account.email)
    if by_id:
        # Some platforms let people type their own id.
        fits = not (other_email and not same_name or other_name and not otherwise)
    elif account.institution_id and not in_place_of_id:
        fits = same_name
    else:
        fits = not (other_name and other_email)
    return Match(student.id) if fits else Match(doubt="contradicted", candidates=found)


def _new(account: Account, free: Sequence[Student], lookup: StudentLookup) -> Match:
    """`free` are the students who have no account yet, and so may be this one."""
    namesakes, unpadded = lookup.named(account.name), account.institution_id.lstrip("0")
    if alike := [s.id for s in free if s.id in namesakes or s.id.lstrip("0") == unpadded]:
        return Match(doubt="alike", candidates=tuple(alike))
    active = [student for student in free if student.active]
    if not account.institution_id and (active or not (account.username or account.email)):
        return Match(doubt="no-id")
    if nameless := [student.id for student in active if not (student.name or student.email)]:
        return Match(doubt="alike", candidates=tuple(nameless[:5]))
    try:
        return Match(checked_id(account.institution_id or account.username or account.email))
    except GraderError:
        return Match(doubt="bad-id")


def checked_id(student_id: str) -> str:
    """For a new student, by the rules of any class list."""
    return new_id(ClassList("lti", "The new student", []), Person(student_id, ""))
