"""Which row of an anonymous worksheet each mark may go to."""

from collections.abc import Mapping

from grader.formats.wording import count, some
from grader.lms.anonymity import label_of
from grader.lms.delivery.final_marks import FinalMarks
from grader.lms.intake.class_lists import MatchedList
from grader.lms.model import Lms, Person


def placed(
    lms: Lms,
    matched: MatchedList,
    final: FinalMarks,
    scores: Mapping[str, float | None],
    notes: list[str],
) -> MatchedList:
    """Where students cannot be told apart, they are placed only if they all have one mark."""
    listing, people = matched.listing, dict(matched.people)
    taken = {person.key for person in people.values()}
    free = [person for person in listing.people if person.key not in taken]
    idle = [person for person in free if _is_idle(lms, person)]
    unplaced = [student for student in scores if student not in people]
    zeros = [student for student in unplaced if student in final.missing and scores[student] == 0]
    if len(zeros) == len(unplaced) == len(idle) == len(free):
        people |= dict(zip(zeros, idle, strict=True))
    elif unplaced:
        notes.append(
            f"Left out, because only their work could say which row of {listing.source} is theirs: "
            f"{count(len(unplaced), 'student')}. Enter those marks in {lms.title}."
        )
    if worked := [label_of(person) for person in free if lms.timing(person).submitted_at]:
        notes.append(f"No mark is known for {some(worked)}, whose work is in {lms.title}.")
    teams: dict[str, set[object]] = {}
    for student, person in matched.people.items():
        teams.setdefault(lms.group_of(person), set()).add(scores.get(student, "unfinished"))
    if split := sorted(team for team, marks in teams.items() if team and len(marks) > 1):
        people = {s: person for s, person in people.items() if lms.group_of(person) not in split}
        notes.append(
            f"Left out, because their members' marks differ and {listing.source} does not say who "
            f"is who: {some(split)}. Export again once the identities are revealed."
        )
    return MatchedList(listing, people)


def _is_idle(lms: Lms, person: Person) -> bool:
    """Whether they have handed in nothing, and have no time of their own in which to do so."""
    timing = lms.timing(person)
    return not (timing.submitted_at or timing.extension or timing.unread)
