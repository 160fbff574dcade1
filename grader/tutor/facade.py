"""Everything that a tutor does, as the methods of an open course and of an open assignment.

Commands and pages parse, call one of these, and show the result. To add an operation, write a
function in this package whose first argument is `self: OpenAssignment`, and name it below. Its
module is imported at the first call, so a light command loads no heavy library.
"""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypeVar, cast

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.course.folder import STATE, Course
from grader.course.policy import Policy
from grader.gradebook import decisions, lms_lists
from grader.gradebook.book import Gradebook
from grader.gradebook.history import Change
from grader.tutor.lazy import Lazy

if TYPE_CHECKING:
    import grader.authoring.demo.classroom
    import grader.documents.handouts.build
    import grader.documents.pages.feedback
    import grader.documents.report.page
    import grader.gradebook.dealing
    import grader.gradebook.marks.changes
    import grader.gradebook.marks.derive
    import grader.gradebook.papers
    import grader.grading.batch
    import grader.grading.hints.batch
    import grader.grading.inputs.class_search
    import grader.lms.anonymity
    import grader.lms.delivery.class_page
    import grader.lms.delivery.codes
    import grader.lms.delivery.export
    import grader.lms.delivery.feedback_zips
    import grader.lms.intake.take_in
    import grader.lms.intake.undo
    import grader.lms.systems.canvas.pull
    import grader.lms.systems.canvas.push
    import grader.lms.systems.gradescope.package
    import grader.tutor.amending
    import grader.tutor.appeals
    import grader.tutor.availability
    import grader.tutor.class_grading
    import grader.tutor.consequences
    import grader.tutor.corrections
    import grader.tutor.explaining
    import grader.tutor.extensions
    import grader.tutor.failing_inputs
    import grader.tutor.groups
    import grader.tutor.handouts
    import grader.tutor.lti.admitting
    import grader.tutor.lti.connecting
    import grader.tutor.lti.marks
    import grader.tutor.lti.roster
    import grader.tutor.lti.status
    import grader.tutor.marking.code_lines
    import grader.tutor.marking.merging
    import grader.tutor.marking.packs
    import grader.tutor.marking.rubric_edits
    import grader.tutor.marking.shares
    import grader.tutor.marking.shown_answers
    import grader.tutor.marking.written
    import grader.tutor.policies
    import grader.tutor.practice
    import grader.tutor.refusals
    import grader.tutor.regrading
    import grader.tutor.release
    import grader.tutor.repairs
    import grader.tutor.revisions
    import grader.tutor.rosters
    import grader.tutor.safekeeping.backup
    import grader.tutor.safekeeping.privacy
    import grader.tutor.safekeeping.restore
    import grader.tutor.safekeeping.rollover
    import grader.tutor.status
    import grader.tutor.strays
    import grader.tutor.tables
    import grader.tutor.tasks.going_out
    import grader.tutor.tasks.running
    import grader.tutor.tasks.starting
    import grader.tutor.timeline
    import grader.tutor.uploads
else:
    grader = Lazy("grader")

P = ParamSpec("P")
R = TypeVar("R")


def _of_course(
    function: Callable[Concatenate[Course, Gradebook, P], R],
) -> Callable[Concatenate["OpenCourse", P], R]:
    return cast(Any, function).given("folder", "book")


def _of_assignment(
    function: Callable[Concatenate[Course, Gradebook, Assignment, P], R],
) -> Callable[Concatenate["OpenAssignment", P], R]:
    return cast(Any, function).given("course", "book", "spec")


@dataclass(frozen=True)
class OpenCourse:
    folder: Course
    book: Gradebook
    user: str | None = None

    @classmethod
    def of(cls, folder: Course, who: str | None = None, *, alone: bool = False) -> Self:
        """For the caller to close. `alone` shuts out other commands."""
        return cls(folder, Gradebook.open(folder.state, alone=alone), who)

    @property
    def who(self) -> str:
        """The name under which changes enter the history."""
        return self.user or grader.gradebook.marks.changes.current_user()

    def close(self) -> None:
        self.book.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.book.__exit__(kind, error, traceback)

    def assignment_names(self) -> list[str]:
        return self.folder.assignment_names()

    def assignment(self, name: str) -> "OpenAssignment":
        return OpenAssignment(self.folder, self.book, self.folder.assignment(name), self.who)

    accommodate = grader.tutor.extensions.accommodate
    import_roster = grader.tutor.rosters.import_roster
    start_task = grader.tutor.tasks.starting.start_task
    apply_preview = grader.tutor.tasks.starting.apply_preview
    retry_task = grader.tutor.tasks.starting.retry_task
    run_task = grader.tutor.tasks.running.run_task
    task_file = grader.tutor.tasks.going_out.task_file
    note_download = grader.tutor.tasks.going_out.note_download
    is_outdated = grader.tutor.tasks.going_out.is_outdated
    codes_table = _of_course(grader.lms.delivery.codes.codes_table)
    back_up = _of_course(grader.tutor.safekeeping.backup.back_up)
    export_student = _of_course(grader.tutor.safekeeping.privacy.export_student)
    erase_student = _of_course(grader.tutor.safekeeping.privacy.erase_student)
    mend = _of_course(grader.tutor.safekeeping.restore.mend)
    plan_rollover = _of_course(grader.tutor.safekeeping.rollover.plan_rollover)
    roll_over = _of_course(grader.tutor.safekeeping.rollover.roll_over)

    invite_lms = grader.tutor.lti.connecting.invite_lms
    register_lms = grader.tutor.lti.connecting.register_lms
    add_lms = grader.tutor.lti.connecting.add_lms
    remove_lms = grader.tutor.lti.connecting.remove_lms
    allow_lms_course = grader.tutor.lti.connecting.allow_lms_course
    drop_lms_course = grader.tutor.lti.connecting.drop_lms_course
    admit = grader.tutor.lti.admitting.admit
    link_assignments = grader.tutor.lti.admitting.link_assignments
    match_learner = grader.tutor.lti.roster.match_learner
    set_learner_aside = grader.tutor.lti.roster.set_learner_aside
    match_teacher = grader.tutor.lti.roster.match_teacher
    retry_lms = grader.tutor.lti.marks.retry_lms
    lms_status = grader.tutor.lti.status.lms_status
    lms_deliveries = grader.tutor.lti.status.lms_deliveries


@dataclass(frozen=True)
class OpenAssignment:
    course: Course
    book: Gradebook
    spec: Assignment
    """Its questions and settings, as they were on disk when it was opened."""
    who: str

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def parts(self) -> Mapping[str, Part]:
        return self.spec.parts

    def given_to(self, student: str) -> Assignment:
        """With only the questions that the student, or their group, has."""
        return grader.gradebook.dealing.assignment_of(self.book, self.spec, student)

    @property
    def policy(self) -> Policy:
        return self.spec.config.policy

    @property
    def build_folder(self) -> Path:
        return grader.documents.handouts.build.build_folder(self.course, self.spec)

    def anonymous_labels(self) -> dict[str, str]:
        """By student, what to call them while the LMS keeps this assignment anonymous."""
        if not lms_lists.anonymous_rows(self.book):
            return {}
        return grader.lms.anonymity.labels_of(self.book, self.name)

    def is_released(self, what: Literal["marks", "solutions"]) -> bool:
        return decisions.is_released(self.book, self.name, what)

    def decide(self, kind: decisions.Kind, value: Any, **about: Any) -> None:
        """Record a decision. This and `changing` are for the operations, not for their callers."""
        decisions.decide(self.book, self.name, kind, value, who=self.who, **about)

    def changing(
        self, why: str, owners: Collection[str] | None = None
    ) -> AbstractContextManager[list[Change]]:
        facts = (self.course, self.book, self.spec, self.who)
        return grader.gradebook.marks.changes.changing(*facts, why, owners)

    grade = grader.tutor.class_grading.grade
    unmatched = grader.tutor.class_grading.unmatched
    assign = grader.tutor.class_grading.assign
    unassign = grader.tutor.class_grading.unassign
    marks_table = grader.tutor.tables.marks_table
    parts_table = grader.tutor.tables.parts_table
    dealing_notes = _of_assignment(grader.gradebook.dealing.dealing_notes)
    build_original = grader.tutor.handouts.build_original
    print_worksheets = grader.tutor.handouts.print_worksheets
    hand_in = grader.tutor.uploads.hand_in
    start_practice = grader.tutor.uploads.start_practice
    hand_in_practice = grader.tutor.uploads.hand_in_practice
    queue_if_ungraded = grader.tutor.uploads.queue_if_ungraded
    amend = grader.tutor.amending.amend
    amendments = grader.tutor.amending.amendments
    request_regrade = grader.tutor.appeals.request_regrade
    reply = grader.tutor.appeals.reply
    set_published = grader.tutor.availability.set_published
    availability = grader.tutor.availability.availability
    position = grader.tutor.availability.position
    switch = grader.tutor.consequences.switch
    switch_effects = grader.tutor.consequences.switch_effects
    class_availability = grader.tutor.consequences.class_availability
    extension_effects = grader.tutor.consequences.extension_effects
    override = grader.tutor.corrections.override
    resolve = grader.tutor.corrections.resolve
    give_zero = grader.tutor.corrections.give_zero
    reopen = grader.tutor.corrections.reopen
    choose_attempt = grader.tutor.corrections.choose_attempt
    explain = grader.tutor.explaining.explain
    extend = grader.tutor.extensions.extend
    excuse = grader.tutor.extensions.excuse
    waive = grader.tutor.extensions.waive
    set_time = grader.tutor.extensions.set_time
    shrink_failures = grader.tutor.failing_inputs.shrink_failures
    queue_shrinking = grader.tutor.failing_inputs.queue_shrinking
    form_groups = grader.tutor.groups.form_groups
    use_numbers_of = grader.tutor.groups.use_numbers_of
    set_lms_zeros = grader.tutor.lti.marks.set_lms_zeros
    lms_delivery = grader.tutor.lti.status.lms_delivery
    merge_sheets = grader.tutor.marking.merging.merge_sheets
    write_packs = grader.tutor.marking.packs.write_packs
    share_out = grader.tutor.marking.shares.share_out
    shown_answer = grader.tutor.marking.shown_answers.shown_answer
    mark_written = grader.tutor.marking.written.mark_written
    marking_view = grader.tutor.marking.written.marking_view
    mark_as_shown = grader.tutor.marking.written.mark_as_shown
    let_marks_differ = grader.tutor.marking.written.let_marks_differ
    rubric_seen = grader.tutor.marking.rubric_edits.rubric_seen
    set_rubric_item = grader.tutor.marking.rubric_edits.set_rubric_item
    edit_rubric = grader.tutor.marking.rubric_edits.edit_rubric
    shown_code = grader.tutor.marking.shown_answers.shown_code
    lines_seen = grader.tutor.marking.code_lines.lines_seen
    changed_lines = grader.tutor.marking.code_lines.changed_lines
    comment_on_lines = grader.tutor.marking.code_lines.comment_on_lines
    draw_practice = grader.tutor.practice.draw_practice
    practice_paper = grader.tutor.practice.practice_paper
    mark_practice = grader.tutor.practice.mark_practice
    chosen_students = grader.tutor.refusals.chosen_students
    checked_owner = grader.tutor.refusals.checked_owner
    regrade = grader.tutor.regrading.regrade
    grade_and_adopt = grader.tutor.regrading.grade_and_adopt
    open_extensions = grader.tutor.release.open_extensions
    refuse_marks_in_doubt = grader.tutor.release.refuse_marks_in_doubt
    release_warnings = grader.tutor.release.release_warnings
    release = grader.tutor.release.release
    release_state = grader.tutor.release.release_state
    record_export = grader.tutor.release.record_export
    withdraw = grader.tutor.release.withdraw
    attempt_in_question = grader.tutor.repairs.attempt_in_question
    repair = grader.tutor.repairs.repair
    undo_repair = grader.tutor.repairs.undo_repair
    holdings = grader.tutor.revisions.holdings
    reissue = grader.tutor.revisions.reissue
    policy_digest = grader.tutor.policies.policy_digest
    edit_policy = grader.tutor.policies.edit_policy
    policy_effects = grader.tutor.policies.policy_effects
    save_policy = grader.tutor.policies.save_policy
    status = grader.tutor.status.status
    strays = grader.tutor.strays.strays
    settled_strays = grader.tutor.strays.settled_strays
    stray_zip = grader.tutor.strays.stray_zip
    stray_warnings = grader.tutor.strays.stray_warnings
    student_called = grader.tutor.strays.student_called
    give_stray = grader.tutor.strays.give_stray
    ignore_stray = grader.tutor.strays.ignore_stray
    timeline = grader.tutor.timeline.timeline

    # Functions of lower packages, which take the course, the gradebook and the assignment.
    write_submissions = _of_assignment(grader.authoring.demo.classroom.write_submissions)
    issue_to = _of_assignment(grader.documents.handouts.build.issue_to)
    hand_out = _of_assignment(grader.documents.handouts.build.hand_out)
    build_handouts = _of_assignment(grader.documents.handouts.build.build_handouts)
    feedback_html = _of_assignment(grader.documents.pages.feedback.feedback_html)
    feedback_body = _of_assignment(grader.documents.pages.feedback.feedback_body)
    write_feedback = _of_assignment(grader.documents.pages.feedback.write_feedback)
    write_report = _of_assignment(grader.documents.report.page.write_report)
    report_html = _of_assignment(grader.documents.report.page.report_html)
    record_changes = _of_assignment(grader.gradebook.marks.changes.record_changes)
    catch_up = _of_assignment(grader.gradebook.marks.changes.catch_up)
    class_marks = _of_assignment(grader.gradebook.marks.derive.class_marks)
    student_mark = _of_assignment(grader.gradebook.marks.derive.student_mark)
    issue_paper = _of_assignment(grader.gradebook.papers.issue_paper)
    issue_papers = _of_assignment(grader.gradebook.papers.issue_papers)
    grade_class = _of_assignment(grader.grading.batch.grade_class)
    find_hints = _of_assignment(grader.grading.hints.batch.find_hints)
    search_class = _of_assignment(grader.grading.inputs.class_search.search_class)
    class_pages = _of_assignment(grader.lms.delivery.class_page.class_pages)
    export_marks = _of_assignment(grader.lms.delivery.export.export_marks)
    zip_handouts = _of_assignment(grader.lms.delivery.feedback_zips.zip_handouts)
    zip_feedback = _of_assignment(grader.lms.delivery.feedback_zips.zip_feedback)
    take_in = _of_assignment(grader.lms.intake.take_in.take_in)
    undo_intake = _of_assignment(grader.lms.intake.undo.undo_intake)
    pull_work = _of_assignment(grader.lms.systems.canvas.pull.pull_work)
    plan_handouts = _of_assignment(grader.lms.systems.canvas.push.plan_handouts)
    plan_marks = _of_assignment(grader.lms.systems.canvas.push.plan_marks)
    class_autograder = _of_assignment(grader.lms.systems.gradescope.package.class_autograder)


def course_warning(folder: Course) -> str:
    """What to tell before the course is opened, which would make a new gradebook."""
    state = folder.root / STATE
    if state.is_dir() or not any(folder.root.glob("build/*/students/*")):
        return ""
    return (
        f"{state} is missing, though build/ has handouts. A new one has no marks, and gives "
        "students other numbers. If it was lost, run `grader restore FILE --replace`."
    )


def open_course(path: str | Path, who: str | None) -> OpenCourse:
    folder = Course.open(Path(path))
    if warning := course_warning(folder):
        warnings.warn(warning, stacklevel=3)
    return OpenCourse.of(folder, who)
