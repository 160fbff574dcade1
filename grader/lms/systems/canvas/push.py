"""To Canvas: marks, feedback and handouts. A plan holds only what Canvas does not have yet."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.formats.tables import number_text
from grader.formats.wording import some
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import record_export
from grader.lms.delivery.feedback_zips import feedback_for
from grader.lms.delivery.final_marks import FinalMark, Selection, final_marks
from grader.lms.delivery.handouts import each_handout, enrolled_ids, files_digest
from grader.lms.intake.arrivals import stored_stamps
from grader.lms.intake.class_lists import load_lookup
from grader.lms.systems.canvas.client import CanvasClient, RemoteAssignment, RemoteSubmission
from grader.lms.systems.canvas.files import Canvas
from grader.lms.systems.canvas.pull import SOURCE, students_by_user


@dataclass
class Step:
    """What one student is to be sent."""

    student: str
    user: str
    before: str = ""
    after: str = ""
    """The mark to enter: a number, "EX", or empty to leave it as it is."""
    comment: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass
class Plan:
    assignment: str
    remote: RemoteAssignment
    steps: list[Step] = field(default_factory=list)
    unchanged: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_handouts(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    client: CanvasClient,
    progress: Progress = silent,
) -> Plan:
    """Each handout goes as the files of a comment on the student's submission."""
    students = enrolled_ids(book)
    plan, remote = _begin(book, assignment, client, students)
    listed = [student for student in students if student in remote]
    for student, files in each_handout(course, book, assignment, listed, progress):
        step = Step(student, remote[student].user)
        text = f"Your own handout for {assignment.title}. Its numbers are yours alone."
        _attach(step, remote[student], "handout", text, files)
        _add(plan, step)
    return plan


def plan_marks(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    client: CanvasClient,
    selection: Selection,
    *,
    feedback: bool = True,
) -> Plan:
    final = final_marks(course, book, assignment, selection)
    plan, remote = _begin(book, assignment, client, list(final.marks))
    plan.notes += final.notes
    if not (plan.remote.takes_points and plan.remote.points):
        raise GraderError(
            f"{plan.remote.name!r} is not graded in points in Canvas. Give it some points there."
        )
    _check_who_deducts(assignment, client.deducts_for_lateness(), plan)
    marks = {student: one for student, one in final.marks.items() if student in remote}
    pulled = stored_stamps(book, assignment.name, Canvas.name)
    behind = [s for s in marks if _has_newer_work(book, assignment, marks[s], remote[s], pulled)]
    if behind:
        text = f"Canvas has newer work from {some(behind)}"
        if not selection.partial:
            raise GraderError(
                f"{text}. Run `grader canvas pull {assignment.name}` first, or add --partial to "
                "leave them out."
            )
        plan.notes.append(f"{text}, who are left out.")
    if excused := [s for s, one in marks.items() if remote[s].excused and one.earned is not None]:
        plan.notes.append(f"Excused in Canvas, and left so: {some(excused)}.")
    for student, one in marks.items():
        if student in behind or student in excused:
            continue
        score, there = one.scaled(plan.remote.points), remote[student]
        step = Step(student, there.user, before=_cell(there))
        if (cell := "EX" if score is None else number_text(score)) != step.before:
            step.after = cell
        if feedback and one.mark.attempt and score is not None:
            page = feedback_for(course, book, assignment, one, selection).html.encode()
            files = {f"{assignment.name}-feedback.html": page}
            _attach(step, there, "feedback", f"Feedback on {assignment.title}.", files)
        _add(plan, step)
    return plan


def carry_out(
    book: Gradebook, plan: Plan, client: CanvasClient, progress: Progress = silent
) -> None:
    """Send one student at a time, then read the marks back."""
    target = f"{Canvas.name}: {plan.remote.name}"
    for done, step in enumerate(plan.steps, start=1):
        if step.after:
            client.grade(step.user, None if step.after == "EX" else step.after)
            record_export(book, plan.assignment, target, {step.student: step.after})
        if step.comment:
            client.comment(step.user, step.comment, step.files)
        progress(done, len(plan.steps))
    if not any(step.after for step in plan.steps):
        return
    now = {one.user: _cell(one) for one in client.submissions()}
    wrong = [
        f"{step.student} ({now.get(step.user) or 'none'}, not {step.after or step.before})"
        for step in (*plan.steps, *plan.unchanged)
        if now.get(step.user) != (step.after or step.before)
    ]
    if wrong:
        raise GraderError(
            f"Canvas now shows other marks than were sent: {some(wrong)}. In a group assignment, "
            'tick "Assign grades to each student individually", then push again.'
        )


def _begin(
    book: Gradebook, assignment: Assignment, client: CanvasClient, students: Sequence[str]
) -> tuple[Plan, dict[str, RemoteSubmission]]:
    plan = Plan(assignment.name, client.assignment())
    if not plan.remote.published:
        raise GraderError(f"{plan.remote.name!r} is not published. Publish it in Canvas first.")
    if plan.remote.hides_comments:
        plan.notes.append(
            "This assignment's grades are posted manually, so students see nothing of this until "
            "you post them in Canvas's gradebook."
        )
    submissions = client.submissions()
    known = students_by_user(load_lookup(book), submissions)
    remote = {known[one.user]: one for one in submissions if one.user in known}
    if absent := [student for student in students if student not in remote]:
        plan.notes.append(f"Left out, as Canvas does not assign this to them: {some(absent)}.")
    return plan, remote


def _check_who_deducts(assignment: Assignment, canvas_deducts: bool, plan: Plan) -> None:
    policy = assignment.config.policy
    if canvas_deducts and policy.deducts:
        raise GraderError(
            "Both Canvas's late policy and this assignment's would deduct for lateness. Turn off "
            "the deduction in Canvas's gradebook settings, or replace the penalty under [policy] "
            'with deducted_by = "lms".'
        )
    if canvas_deducts:
        plan.notes.append("Canvas's late policy will deduct from these marks.")
    elif policy.deducted_by == "lms":
        plan.notes.append('deducted_by is "lms", but Canvas has no late deduction turned on.')


def _has_newer_work(
    book: Gradebook,
    assignment: Assignment,
    final: FinalMark,
    there: RemoteSubmission,
    pulled: Container[tuple[str, str]],
) -> bool:
    if final.earned is None or not there.attempts:
        return False
    ours = attempts_of(book, assignment.name, final.mark.owner)
    latest = there.attempts[-1].submitted_at
    if (there.user, latest.isoformat()) in pulled:
        return False
    # Work from a zip has no time of its own, but it is no newer than the moment it came.
    return not any(a.source != SOURCE and latest <= a.received_at for a in ours)


def _cell(there: RemoteSubmission) -> str:
    return "EX" if there.excused else "" if there.score is None else number_text(there.score)


def _attach(
    step: Step, there: RemoteSubmission, kind: str, text: str, files: Mapping[str, bytes]
) -> None:
    """The comment names its files' digest, so Canvas itself is the record of what was sent."""
    label = f"[{kind} {files_digest(files)[:8]}]"
    earlier = re.findall(rf"\[{kind} [0-9a-f]{{8}}\]", "\n".join(there.comments))
    if earlier[-1:] != [label]:
        replaces = " It replaces the earlier one." if earlier else ""
        step.comment, step.files = f"{text}{replaces} {label}", files


def _add(plan: Plan, step: Step) -> None:
    (plan.steps if step.after or step.comment else plan.unchanged).append(step)
