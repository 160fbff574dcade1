"""What a grading worksheet says of extensions and lateness is used, or contradicted aloud."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.policy import Policy, Span
from grader.formats.wording import some
from grader.gradebook.attempts import attempts_by_owner
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Kind, is_released
from grader.gradebook.groups import members, owners_by_student
from grader.gradebook.marks.changes import current_user
from grader.gradebook.marks.deadlines import Deadline, lateness_of, team_deadline
from grader.gradebook.marks.decided import Decided
from grader.gradebook.uploads import settled_on, uploads_from
from grader.lms.anonymity import label_of
from grader.lms.intake.class_lists import MatchedList
from grader.lms.intake.due_times import set_lms_due_times
from grader.lms.intake.worksheets import own_worksheets
from grader.lms.model import Timing
from grader.lms.registry import SYSTEMS

_MINUTE, _QUARTER, _DAY = timedelta(minutes=1), timedelta(minutes=15), timedelta(days=1)
_WIDEST_ZONES = timedelta(hours=26)
_Dated = tuple[str, Timing, Deadline]
_BY_A_TUTOR: tuple[Kind, ...] = ("waiver", "extension", "accommodation")


@dataclass
class Heeded:
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    """By student, why their mark may be wrong and must not leave."""

    def lines(self) -> list[str]:
        held = Counter(self.doubts.values())
        return [*self.notes, *(f"{why} Marks held back: {n}." for why, n in held.items())]


def heed_worksheets(
    course: Course, book: Gradebook, assignment: Assignment, given: MatchedList | None = None
) -> Heeded:
    """Record the extensions, and compare the lateness. `given` is newer than what is stored."""
    heeded = Heeded()
    is_given = given and given.listing.per_assignment
    for matched in [given] if given and is_given else own_worksheets(book, assignment.name):
        timings = _timings(matched)
        _extend(course, book, assignment, matched, timings, heeded)
        _find_doubts(book, assignment, matched, timings, heeded)
    if heeded.doubts and is_released(book, assignment.name, "marks"):
        heeded.notes.append(
            "The marks are released, so students see those in doubt on the server. Hide the "
            "marks until this is settled."
        )
    return heeded


def marks_in_doubt(book: Gradebook, assignment: Assignment) -> list[str]:
    """Why the stored worksheets hold marks back, and whose. Nothing is recorded."""
    lines = []
    for matched in own_worksheets(book, assignment.name):
        heeded, held = Heeded(), defaultdict[str, list[str]](list)
        _find_doubts(book, assignment, matched, _timings(matched), heeded)
        for student, why in heeded.doubts.items():
            held[why].append(_called(matched, student))
        lines += [f"{why} In doubt: {some(sorted(who))}." for why, who in held.items()]
    return lines


def _timings(matched: MatchedList) -> dict[str, Timing]:
    lms = SYSTEMS[matched.listing.lms]
    return {student: lms.timing(person) for student, person in matched.people.items()}


def _find_doubts(
    book: Gradebook,
    assignment: Assignment,
    matched: MatchedList,
    timings: dict[str, Timing],
    heeded: Heeded,
) -> None:
    policy = assignment.config.policy
    has_own_due = policy.due_at or policy.section_dues
    if has_own_due and (dated := _to_compare(book, assignment, matched, timings, heeded)):
        has_due = any(timing.late or timing.overdue for timing in timings.values())
        _compare(assignment, matched, dated, has_due, heeded)
    _check_authors(book, assignment.name, matched, heeded)


def _called(matched: MatchedList, student: str) -> str:
    return (
        label_of(matched.people[student])
        if matched.listing.anonymous and student in matched.people
        else student
    )


def _extend(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    matched: MatchedList,
    timings: dict[str, Timing],
    heeded: Heeded,
) -> None:
    source, decided = matched.listing.source, Decided.load(book, assignment.name)
    usual = Counter(timing.due for timing in timings.values()).most_common(1)
    changed: dict[str, datetime | None] = {}
    for student, timing in timings.items():
        due = timing.extension or (timing.due if timing.due != usual[0][0] else None)
        before = decided.value(student, "lms-due")
        if timing.unread:
            heeded.notes.append(
                f"{source} says of {_called(matched, student)}: {timing.unread!r}. That date "
                "cannot be read, so give it with `grader extend`."
            )
            continue
        # A time with a zone came through another LMS's API, and is not this list's to withdraw.
        is_ours = due or (before and not datetime.fromisoformat(before).tzinfo)
        if is_ours and before != (due.isoformat() if due else None):
            changed[student] = due
    if changed:
        set_lms_due_times(course, book, assignment, changed, who=current_user())
        show = assignment.config.policy.show
        told = [
            f"{_called(matched, student)} {f'until {show(due)}' if due else 'withdrawn'}"
            for student, due in changed.items()
        ]
        heeded.notes.append(f"Extensions taken from {source}: {some(told)}.")


def _to_compare(
    book: Gradebook,
    assignment: Assignment,
    matched: MatchedList,
    timings: dict[str, Timing],
    heeded: Heeded,
) -> list[_Dated]:
    """Those whose stored work has the worksheet's time, and about whom no tutor has decided."""
    policy, name, source = assignment.config.policy, assignment.name, matched.listing.source
    decided, attempts = Decided.load(book, name), attempts_by_owner(book, name)
    dated, behind, carried, matters = [], [], [], _lateness_matters(policy)
    for student, owner in owners_by_student(book, name).items():
        timing, team = timings.get(student), members(book, name, owner)
        if not (timing and timing.submitted_at and attempts.get(owner)) or timing.is_draft:
            continue
        if any(decided.value(one, kind) for one in team for kind in _BY_A_TUTOR):
            continue
        listed = policy.place(timing.submitted_at)
        times = {policy.place(a.submitted_at): a.digest for a in attempts[owner] if a.submitted_at}
        if listed in times:
            own = team_deadline(policy, decided, [student])
            dated += [(student, timing, own)] if own.due else []
            if timing.late and own != team_deadline(policy, decided, team):
                carried.append(_called(matched, student))
            if listed < max(times) and times[max(times)] == times[listed] and matters:
                heeded.doubts[student] = (
                    f"The same files are stored with a later time than {source} gives them, as "
                    f"from a worksheet in another zone. Undo that download with `grader grade "
                    f"{name} --undo`, and grade again."
                )
        elif times:
            behind.append(_called(matched, student))
        elif timing.late and matters:
            heeded.doubts[student] = (
                f"{source} calls work late that has no time here. Give it to `grader roster FILE "
                f"--for {name}`, and grade the download again."
            )
    if behind:
        heeded.notes.append(
            f"{source} has another time than the stored work of {some(behind)}. Unless you set "
            "their time yourself, grade a new download."
        )
    if carried:
        heeded.notes.append(
            f"{source} calls {some(carried)} late, but a group has its members' latest due time."
        )
    return dated


def _lateness_matters(policy: Policy) -> bool:
    return bool(policy.deducts or policy.cutoff or policy.counts == "last-on-time")


def _compare(
    assignment: Assignment, matched: MatchedList, dated: list[_Dated], has_due: bool, heeded: Heeded
) -> None:
    policy, source = assignment.config.policy, matched.listing.source
    matters = _lateness_matters(policy)
    gaps = [gap for _, timing, deadline in dated if (gap := _gap(policy, timing, deadline))]
    due = next((deadline.due for _, one, deadline in dated if _gap(policy, one, deadline)), None)
    advice = _advice(policy, source, due, gaps[0] if gaps else None)
    stated: dict[str, list[str]] = {}
    for student, timing, deadline in dated:
        assert deadline.due and timing.submitted_at
        ours = policy.place(timing.submitted_at)
        theirs = deadline.due + timing.late_by[0] if timing.late_by else deadline.due
        gap, who = _gap(policy, timing, deadline), _called(matched, student)
        if gap or (not timing.late and ours > deadline.due):
            ours_is, theirs_is = (lateness_of(policy, deadline, at, False) for at in (ours, theirs))
            differs = (ours_is.percent, ours_is.late) != (theirs_is.percent, theirs_is.late)
            # Another difference may be meant, as when the due time is set here and not there.
            is_zone = _is_zone(gaps[0]) if gaps else has_due and ours - theirs < _WIDEST_ZONES
            if matters and differs and is_zone:
                heeded.doubts[student] = advice
            elif gap or (matters and differs):
                stated.setdefault(f"{advice} The policy was followed", []).append(who)
        elif timing.late and ours <= deadline.due:
            if timing.late_by is None and matters:
                heeded.doubts[student] = advice
            else:
                why = f"{source} gives times only to the minute, so late there is on time here"
                stated.setdefault(why, []).append(who)
    heeded.notes += [f"{why} for {some(who)}." for why, who in stated.items()]


def _gap(policy: Policy, timing: Timing, deadline: Deadline) -> tuple[timedelta, timedelta] | None:
    """The least and most by which the LMS's due time is later than ours, unless they can agree."""
    if not (timing.late_by and timing.submitted_at and deadline.due):
        return None
    ours = policy.place(timing.submitted_at) - deadline.due
    least, most = ours - timing.late_by[1], ours + _MINUTE - timing.late_by[0]
    return None if least < timedelta() < most else (least, most)


def _quarters(gap: tuple[timedelta, timedelta]) -> list[timedelta]:
    return [n * _QUARTER for n in range(gap[0] // _QUARTER + 1, -(-gap[1] // _QUARTER))]


def _is_zone(gap: tuple[timedelta, timedelta]) -> bool:
    whole = _quarters(gap)
    return any(abs(one) <= _WIDEST_ZONES for one in whole) and _DAY not in map(abs, whole)


def _advice(
    policy: Policy, source: str, due: datetime | None, gap: tuple[timedelta, timedelta] | None
) -> str:
    problem = f"{source} and the policy disagree on who is late."
    if gap and due:
        hours = [one for one in _quarters(gap) if not one % timedelta(hours=1)]
        size = hours[0] if hours else (gap[0] + _MINUTE) // _MINUTE * _MINUTE
        length = Span(*divmod(abs(size) // _MINUTE, 24 * 60))
        problem = (
            f"By the lateness in {source}, the work was due {length} "
            f"{'after' if size > timedelta() else 'before'} {policy.show(due)}."
        )
    return (
        f"{problem} Under [policy], `timezone` must be the zone that the LMS shows you, and `due` "
        "its due time in that zone."
    )


def _check_authors(book: Gradebook, assignment: str, matched: MatchedList, heeded: Heeded) -> None:
    """Anonymous work was matched by its stamp. Revealed identities may prove that wrong."""
    lms = SYSTEMS[matched.listing.lms]
    by_key = {person.key: (student, person) for student, person in matched.people.items()}
    for row in uploads_from(book, assignment, lms.name):
        student, person = by_key.get(row["key"], (row["student"], None))
        if student == row["student"] or not person:
            continue
        origin = (assignment, lms.name, row["key"], row["digest"])
        if lms.is_own_address(row["return_address"], person) and not settled_on(book, origin):
            heeded.doubts[row["student"]] = (
                f"Work that {matched.listing.source} gives to {student} is stored as "
                f"{row['student']}'s. Run `grader grade {assignment} --undo`, and grade again."
            )
