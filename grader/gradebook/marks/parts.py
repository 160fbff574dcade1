"""The score of each part of one attempt, and what a tutor must look at first."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.gradebook.attempts import Attempt
from grader.gradebook.decisions import Decision, Kind
from grader.gradebook.findings import Finding
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import Cause, PartMark, points, status_for
from grader.gradebook.marks.rubrics import RubricItem, no_points_reason, rubric_score
from grader.gradebook.results import Outline

_BY_PEOPLE = ("marker", "override", "credited", "dropped")


@dataclass
class AttemptScores:
    """Call `derive`, then read `parts`, `flags` and `causes`."""

    assignment: Assignment
    decided: Decided
    rubrics: Mapping[str, Sequence[RubricItem]]
    outline_of: Callable[[Attempt], Outline | None]
    attempts: Sequence[Attempt]
    attempt: Attempt | None
    owner: str
    student: str
    """Whose single exceptions apply. The owner's own id gives the mark without any."""
    parts: dict[str, PartMark] = field(default_factory=dict)
    flags: list[Finding] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    _stated: list[Finding] = field(default_factory=list)
    """The result's reviews that are already among the causes."""

    def derive(self, last_acceptance: int) -> "AttemptScores":
        outline = self.outline_of(self.attempt) if self.attempt else None
        if outline and outline.graded_for != self.owner:
            outline = None  # Graded before a change of groups, on another variant.
        resolved = self.decided.value(self.owner, "resolved", attempt=self._attempt_id) or ()
        cleared = {Finding.from_data(each).identity for each in resolved}
        for part in self.assignment.parts.values():
            mark = self._ruled(self._overridden(self._from_result(part, outline)))
            self.parts[part.name] = _with_hint(self._reviewed(mark, outline, cleared), outline)
        waits_on_tests = any(p.source not in _BY_PEOPLE for p in self.parts.values())
        if outline:
            self._add_findings(outline, waits_on_tests, last_acceptance)
        elif self.attempt and waits_on_tests:
            self._await_regrade(Finding("not-graded", attempt=self.attempt.id))
        settled = [cause for cause in self.causes if cause.finding.identity in cleared]
        self.flags += [Finding("reviewed", cause=cause.finding) for cause in settled]
        self.causes = [cause for cause in self.causes if cause not in settled]
        return self

    @property
    def _attempt_id(self) -> int | None:
        return self.attempt.id if self.attempt else None

    def _await_regrade(self, finding: Finding) -> None:
        self.causes.append(Cause(finding.having(assignment=self.assignment.name), ours=True))

    def _from_result(self, part: Part, outline: Outline | None) -> PartMark:
        manual = part.type.marked_by_hand
        last = self.decided.last(
            self.owner, "written" if manual else "override", part.name, self._attempt_id
        )
        found = outline.parts.get(part.name) if outline else None
        if found and abs(found.possible - part.points) > 1e-6:
            found = None
        smallest = outline.smallest.get(part.name, "") if outline else ""
        mark = PartMark(
            name=part.name,
            question=self.assignment.question_of(part.name),
            score=found.score if found and found.status != "grader-fault" else None,
            possible=part.points,
            status=found.status if found else "needs-review" if self.attempt else "blank",
            feedback=found.feedback + smallest if found else "",
            manual=manual,
            mistake=found.mistake if found else "",
            seen=last.id if last else 0,
            bonus=part.bonus,
        )
        if not manual:
            return self._kept(mark)
        mark = self._marked(mark)
        return replace(mark, score=0.0) if mark.status == "unmarked" and not part.points else mark

    def _kept(self, mark: PartMark) -> PartMark:
        floor, _ = self._standing("floor", mark.name)
        if floor is None or mark.score is None or mark.score >= min(floor.value, mark.possible):
            return mark
        score = min(floor.value, mark.possible)
        self.flags.append(Finding("kept", part=mark.name, score=mark.score))
        return replace(
            mark,
            score=score,
            status=status_for(score, mark.possible),
            feedback=f"The tests changed, and you keep your earlier score. {mark.feedback}".strip(),
            source="kept",
        )

    def _marked(self, mark: PartMark) -> PartMark:
        marking, elsewhere = self._standing("written", mark.name)
        dispute, _ = self._standing("dispute", mark.name)
        if dispute and (marking is None or marking.id < dispute.id):
            if self._standing("override", mark.name)[0] is None:
                self.flags.append(Finding("disputed", part=mark.name, reason=dispute.why))
            return replace(mark, score=None, status="unmarked")
        if marking is None:
            if elsewhere:
                self.flags.append(
                    Finding("marked-before", part=mark.name, work=_work_of(elsewhere))
                )
            return mark
        keys, comment = marking.value.get("items", ()), marking.value["comment"]
        known = [item for item in self.rubrics[mark.name] if item.key in keys]
        ticked = [item for item in known if not item.removed]
        score = marking.value.get("score", rubric_score(ticked, mark.possible))
        if len(known) < len(keys) or score > mark.possible:
            self.flags.append(Finding("mark-again", part=mark.name))
            return replace(mark, score=None, status="unmarked", comment=comment)
        lines = [f"{item.points:+g} {item.text}" for item in ticked]
        if ticked and score != rubric_score(ticked, mark.possible):
            lines.append(f"The marker gave {points(score)} in place of the sum of these.")
        elif not (ticked or score or comment) and mark.possible:
            lines.append(no_points_reason(self.rubrics[mark.name]))
        return replace(
            mark,
            score=score,
            status=status_for(score, mark.possible),
            feedback="\n".join([*lines, comment]).strip(),
            source="marker",
            comment=comment,
            items=tuple(item.key for item in ticked),
            marker=marking.who,
        )

    def _overridden(self, mark: PartMark) -> PartMark:
        override, elsewhere = self._standing("override", mark.name)
        ruling = self.decided.last("", "ruling", mark.name)
        if ruling and ruling.value:
            newest = override or elsewhere
            if ruling.value == "dropped" or newest is None or newest.id < ruling.id:
                return mark
        if override is None:
            if elsewhere:
                finding = Finding(
                    "override-elsewhere",
                    part=mark.name,
                    score=round(elsewhere.value, 4),
                    work=_work_of(elsewhere),
                    attempt=self._attempt_id or 0,
                )
                self.causes.append(Cause(finding, clearable=True, holds_for_rivals=False))
            return mark
        if override.value > mark.possible:
            self.causes.append(Cause(Finding("override-too-high", part=mark.name)))
        self.flags.append(Finding("override", part=mark.name))
        stands = mark.score is not None and mark.status != "needs-review"
        # A marker's rubric lines would add up to another score.
        explains = stands and override.value < mark.possible and mark.source != "marker"
        kept = mark.feedback if explains else mark.comment
        return replace(
            mark,
            score=override.value,
            status=status_for(override.value, mark.possible),
            feedback=f"A tutor set this score. {kept}".strip(),
            source="override",
            marker=override.who,
            reason=override.why,
        )

    def _ruled(self, mark: PartMark) -> PartMark:
        ruling = self.decided.last("", "ruling", mark.name)
        if ruling is None or ruling.value is None or mark.source == "override":
            return mark
        if ruling.value == "credited" and not (self.attempt or self._any_override()):
            return mark  # Missing work stays missing.
        mark = replace(mark, source=ruling.value, reason=ruling.why)
        if ruling.value == "dropped":
            return replace(
                mark,
                score=0.0,
                possible=0.0,
                status="blank" if mark.score is None or "review" in mark.status else mark.status,
                feedback="This part was dropped. It counts for nobody.",
            )
        feedback = "Everyone was given full marks for this part."
        return replace(mark, score=mark.possible, status="correct", feedback=feedback)

    def _any_override(self) -> bool:
        return any(self._standing("override", name)[0] for name in self.assignment.parts)

    def _reviewed(
        self, mark: PartMark, outline: Outline | None, cleared: Collection[Hashable]
    ) -> PartMark:
        if outline is None or mark.status == "unmarked":
            return mark
        name, found = mark.name, outline.parts.get(mark.name)
        stated = next((finding for finding in outline.review if finding.part == name), None)
        if mark.score is None and (found is None or abs(found.possible - mark.possible) > 1e-6):
            self._await_regrade(Finding("part-changed", part=name))
        elif mark.status == "grader-fault" and stated:
            self._stated.append(stated)
            self.causes.append(Cause(stated, ours=True))
        elif mark.status == "grader-fault":
            self._await_regrade(Finding("unstated-fault", part=name))
        elif mark.status == "needs-review" and mark.score is not None:
            doubt = stated or Finding("in-doubt", part=name)
            self._stated.append(doubt)
            # With the score in it, so that a regrade that changes the score asks again.
            doubt = doubt.having(provisional=round(mark.score, 4))
            self.causes.append(Cause(doubt, clearable=True))
            if doubt.identity in cleared:
                return replace(mark, status=status_for(mark.score, mark.possible))
        return mark

    def _add_findings(self, outline: Outline, waits_on_tests: bool, last_acceptance: int) -> None:
        self.flags[:0] = outline.flags
        findings = []
        for finding in outline.review:
            part = self.parts.get(finding.part)
            undecided = (part.source not in _BY_PEOPLE) if part else waits_on_tests
            if undecided and finding not in self._stated:
                findings.append(Cause(finding, clearable=True))
        self.causes[:0] = findings + (self._partners_numbers(outline) if waits_on_tests else [])
        if outline.accepted < last_acceptance and waits_on_tests:
            self._await_regrade(Finding("accepted-changed"))
        if outline.version not in ("", self.assignment.version):
            self.flags.append(Finding("outdated"))
        scoreless = [n for n, p in self.parts.items() if p.score is None and p.status != "unmarked"]
        if scoreless and not any(cause.ours for cause in self.causes):
            if len(scoreless) == len(self.parts):
                self.causes.append(Cause(Finding("no-scores")))
            else:
                self.causes.append(Cause(Finding("no-score", parts=scoreless)))

    def _partners_numbers(self, outline: Outline) -> list[Cause]:
        """A group that worked on one member's own handout was graded on the wrong numbers."""
        stamped = [flag.fields["member"] for flag in outline.flags if flag.kind == "own-numbers"]
        name = self.assignment.name
        return [
            Cause(Finding("members-numbers", member=member, assignment=name), clearable=True)
            for member in stamped
            if member != self.decided.value(self.owner, "numbers")
        ]

    def _standing(self, kind: Kind, part: str) -> tuple[Decision | None, Decision | None]:
        """The decision that holds for this attempt, else the last one on another attempt."""
        elsewhere = None
        for whose in dict.fromkeys((self.student, self.owner)):
            made = sorted(self.decided.on_any_attempt(whose, kind, part), key=lambda d: -d.id)
            known = {None, self._attempt_id, *(attempt.id for attempt in self.attempts)}
            for decision in (d for d in made if d.attempt in known):  # Not on withdrawn work.
                if decision.attempt == self._attempt_id or self._same_answer(decision):
                    return decision, None
                elsewhere = elsewhere or decision
        return None, elsewhere

    def _same_answer(self, decision: Decision) -> bool:
        """Whether it was made on the same files, or on a part that a repair left as it was."""
        other = next((a for a in self.attempts if a.id == decision.attempt), None)
        if other is None or self.attempt is None:
            return False
        if other.digest == self.attempt.digest:
            return True
        if (other.repairs or other.id) != (self.attempt.repairs or self.attempt.id):
            return False
        theirs, ours = self.outline_of(other), self.outline_of(self.attempt)
        if theirs is None or ours is None:
            return False
        return theirs.parts.get(decision.subject) == ours.parts.get(decision.subject)


def _with_hint(mark: PartMark, outline: Outline | None) -> PartMark:
    hint = outline and outline.hints.get(mark.name)
    is_wanted = mark.status != "correct" and mark.source != "dropped"
    return replace(mark, hint=hint) if hint and hint.changes and is_wanted else mark


def _work_of(decision: Decision) -> Finding:
    if decision.attempt:
        return Finding("attempt", attempt=decision.attempt)
    return Finding("missing-work")
