"""Forming pairs and groups, before or after handouts have gone out."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.errors import GraderError
from grader.formats.wording import some
from grader.gradebook import groups, variants
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decide, decision_log, standing
from grader.gradebook.results import retire_result
from grader.gradebook.students import GROUP_PREFIX
from grader.tutor.facade import OpenAssignment

GROUP_COLUMN = ("group", "group name", "team", "pair")


@dataclass
class Regrouping:
    moved: list[str] = field(default_factory=list)
    to_rebuild: list[str] = field(default_factory=list)
    """Students who hold a handout with numbers that are no longer theirs."""
    to_regrade: list[str] = field(default_factory=list)
    """Owners whose work was graded before the change."""


def group_id(label: str) -> str:
    """The id of the group that a sheet calls `label`: "Group 7" and "7" give `group-7`."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).casefold())
    slug = "-".join(words[1:] if words[:1] == ["group"] and words[1:] else words)
    if not 0 < len(slug) <= 40:
        raise GraderError(f"A group's name needs 1 to 40 letters or digits, unlike {label[:60]!r}.")
    return GROUP_PREFIX + slug


def form_groups(
    self: OpenAssignment, labels: Mapping[str, str], *, force: bool = False
) -> Regrouping:
    """Put each student in the group of that name; with an empty name, they work alone."""
    name, report = self.name, Regrouping()
    wanted = {student: group_id(label) if label else student for student, label in labels.items()}
    _refuse_lookalikes(labels)
    with self.changing("the groups changed"):
        before = {student: self.checked_owner(student) for student in wanted}
        report.moved = [student for student in wanted if wanted[student] != before[student]]
        leavers = [student for student in report.moved if groups.is_group(before[student])]
        if not force and (bound := [s for s in leavers if attempts_of(self.book, name, before[s])]):
            raise GraderError(
                f"{some(bound, 8)} would leave a group that has handed work in. Each attempt would "
                "go with the student who sent it, and the others might be left with none. Use "
                "--force if that is right; `grader override --alone` makes a single exception."
            )
        for student in report.moved:
            _carry_decisions(self.book, name, student, before[student], wanted[student])
            group = wanted[student] if groups.is_group(wanted[student]) else None
            groups.set_group(self.book, name, [student], group)
            self.decide("group", group, owner=student)
        for owner in sorted({wanted[student] for student in report.moved}):
            if not variants.load_draws(self.book, name, owner):
                _inherit_numbers(self, owner, before)
            if attempts_of(self.book, name, owner):
                report.to_regrade.append(owner)
        for student in report.moved:
            held = variants.load_draws(self.book, name, before[student])
            if held and held != variants.load_draws(self.book, name, wanted[student]):
                report.to_rebuild.append(student)
    return report


def _carry_decisions(book: Gradebook, assignment: str, student: str, old: str, new: str) -> None:
    """What tutors decided about an attempt goes with it to its new owner."""
    sent = {attempt.id for attempt in attempts_of(book, assignment, student)}
    for made in standing(decision_log(book, assignment, [old])):
        carried = made.kind in ("override", "written", "dispute", "floor", "line")
        if carried and made.attempt in sent:
            for owner, value in ((old, None), (new, made.value)):
                decide(
                    *(book, assignment, made.kind, value),
                    owner=owner,
                    subject=made.subject,
                    attempt=made.attempt,
                    who=made.who,
                    why=made.why if owner == new else f"it moves to {new}",
                )


def _refuse_lookalikes(labels: Mapping[str, str]) -> None:
    spelt: dict[str, str] = {}
    for label in filter(None, labels.values()):
        first = spelt.setdefault(group_id(label), label)
        if first.casefold().split() != label.casefold().split():
            raise GraderError(
                f"The groups {first!r} and {label!r} would both be {group_id(label)}. Spell them "
                "alike if they are one group, or rename one."
            )


def _inherit_numbers(self: OpenAssignment, owner: str, before: Mapping[str, str]) -> None:
    """Work that has begun stays valid: take the numbers of whoever handed in last, or else
    those of the first member who has a handout of their own."""
    senders = [a.student for a in reversed(attempts_of(self.book, self.name, owner))]
    donors = [before.get(student, owner) for student in senders]
    for donor in (*donors, *groups.members(self.book, self.name, owner)):
        if _copy_numbers(self, donor, owner):
            return


def _copy_numbers(self: OpenAssignment, donor: str, to: str) -> bool:
    draws = variants.load_draws(self.book, self.name, donor)
    if draws and donor != to:
        variants.forget_draws(self.book, self.name, to)
        variants.add_draws(self.book, self.name, to, draws)
        for revision, _ in variants.revisions_of(self.book, self.name, donor)[-1:]:
            variants.record_handout(self.book, self.name, to, revision)
        self.decide("numbers", donor, owner=to)
    return bool(draws)


def use_numbers_of(self: OpenAssignment, student: str) -> str:
    """Grade a group on the handout that one member got alone. Returns the group, to regrade."""
    owner = self.checked_owner(student)
    if not groups.is_group(owner):
        raise GraderError(f"{student} is in no group for {self.name}.")
    with self.changing(f"the numbers of {student} count", [owner]):
        if not _copy_numbers(self, student, owner):
            raise GraderError(f"{student} never had a handout of their own.")
        for attempt in attempts_of(self.book, self.name, owner):
            retire_result(self.book, attempt)
    return owner
