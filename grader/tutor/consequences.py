"""What a step that cannot be taken back would do, for a tutor to read before they take it."""

from typing import Literal

from grader.formats.wording import count
from grader.gradebook.decisions import decision_log
from grader.gradebook.lti.scores import columns_of
from grader.gradebook.marks.decided import Decided
from grader.gradebook.students import list_students
from grader.tutor.availability import Availability, is_published
from grader.tutor.facade import OpenAssignment
from grader.tutor.regrading import one_step
from grader.tutor.release import CLOSES

Switch = Literal["published", "marks", "solutions"]


def switch(self: OpenAssignment, what: Switch, on: bool) -> None:
    """Publish or release, or take that back, with no question asked."""
    if what == "published":
        self.set_published(on)
    elif on:
        self.release(what, force=True)
    else:
        self.withdraw(what)


def switch_effects(self: OpenAssignment, what: Switch, on: bool) -> list[str]:
    """Empty if the step can simply be taken back."""
    seen = _results_seen(self)
    if self.release_state()[what] == on or not (seen or (on and what != "published")):
        return []
    before = class_availability(self)
    with one_step(self.book, preview=True):
        switch(self, what, on)
        after = class_availability(self)
    pairs = list(zip(before, after, strict=True))
    in_lms = []
    if what == "marks" and columns_of(self.book, self.name):
        in_lms = ["Finished marks go to the LMS." if on else "Their cells in the LMS are emptied."]
    if what != "published" and on:
        warnings = [each for each in self.release_warnings(what) if each != CLOSES]
        return [*_release_effects(self, what, pairs), *in_lms, *warnings]
    if not (reopened := sum(new.uploads and not old.uploads for old, new in pairs)):
        return in_lms
    return [
        *in_lms,
        f"Uploads open again for {count(reopened, 'student')}, who may have read {seen}.",
        "A new upload can take the place of the one that was marked.",
        *([] if on else ["To keep uploads closed, take the assignment down first."]),
    ]


def class_availability(self: OpenAssignment) -> list[Availability]:
    return [self.availability(student.id) for student in list_students(self.book)]


def _release_effects(
    self: OpenAssignment, what: Switch, pairs: list[tuple[Availability, Availability]]
) -> list[str]:
    readers = count(sum(getattr(new, what) for _, new in pairs), "student")
    reading = "their marks and feedback" if what == "marks" else "the solutions"
    effects = [f"{readers} can read {reading} at once. Hiding them later does not undo that."]
    if not (is_published(self.book, self.name) or any(old.visible for old, _ in pairs)):
        effects.append("The assignment is not published. This shows it to students all the same.")
    if closed := sum(old.uploads and not new.uploads for old, new in pairs):
        effects.append(f"Uploads close for {count(closed, 'student')}.")
    if waiting := sum(new.held_back for _, new in pairs):
        effects.append(
            f"Held back until their own due time has passed: {count(waiting, 'student')}."
        )
    return effects


def _results_seen(self: OpenAssignment) -> str:
    """The most that has ever been out, whether or not it is hidden now."""
    log = decision_log(self.book, self.name, [""])
    out = {each.subject for each in log if each.kind == "release" and each.value}
    return "the solutions" if "solutions" in out else "their feedback" if out else ""


def extension_effects(self: OpenAssignment, student: str, when: str, reason: str) -> list[str]:
    """Empty for a first extension that shows or reopens nothing."""
    earlier = Decided.load(self.book, self.name, [student]).last(student, "extension")
    before, show, effects = self.availability(student), self.policy.show, []
    with one_step(self.book, preview=True):
        self.extend(student, when, reason=reason)
        after = self.availability(student)
    old, new = before.deadline.due, after.deadline.due
    if earlier and earlier.value and old and new and old != new:
        effects += [
            f"This replaces their extension until {show(old)}, which {earlier.who} gave. The two "
            "are not added.",
            f"Their due time moves {'later' if new > old else 'earlier'}, to {show(new)}.",
        ]
    if after.uploads and not before.uploads:
        effects.append(
            f"Uploads open again for them, and they may have read {_results_seen(self)}."
        )
    if after.held_back and not before.held_back and new:
        effects.append(f"Their results are hidden from them until {show(new)}.")
    return effects
