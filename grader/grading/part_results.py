"""From each autograded part's verdict to its result: points, feedback and doubts."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from grader.checks.probes.observation import Observation
from grader.checks.probes.value_kinds import TooLarge
from grader.checks.probes.values import encode
from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Part
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.gradebook.findings import Finding
from grader.gradebook.result import PartResult
from grader.grading.failed_lines import explain
from grader.grading.judging import Verdicts
from grader.grading.otter.points import score_part
from grader.grading.our_trouble import our_trouble
from grader.grading.outcomes import faulty_part
from grader.grading.skipped_magics import skipped_magic
from grader.grading.submissions.handout import Handout
from grader.grading.submissions.plan import Plan
from grader.grading.submissions.reading import Reading, answers_in_text
from grader.sandbox.job import Report
from grader.sandbox.observations import SMALL_VALUE, outline

_MAX_VALUE_CHARACTERS = SMALL_VALUE // 2


class PartScorer:
    """Marks one report's parts. They go in order, since a doubt about one can reach later ones."""

    def __init__(
        self,
        course: Course,
        paper: Paper,
        reading: Reading,
        handout: Handout,
        plan: Plan,
        report: Report,
        verdicts: Verdicts,
    ) -> None:
        self._course, self._paper, self._verdicts = course, paper, verdicts
        self._reading, self._handout, self._plan, self._report = reading, handout, plan, report
        self._in_text: Mapping[str, int] | None = None
        self._not_run: list[str] = []
        self.review: list[Finding] = []

    def mark(self, part: Part) -> PartResult:
        assignment, name = self._paper.assignment, part.name
        if name not in self._report.in_place:
            cause = self._report.fault or f"the runner did not report {name}"
            return faulty_part(assignment, part, cause)
        judged = self._verdicts[name]
        seen = outline(self._report.at_end if judged.at_end else self._report.in_place, name)
        verdict, later = judged.verdict, judged.later
        if verdict.status == "grader-fault":
            return faulty_part(assignment, part, str(verdict.detail.get("fault", "unknown")))
        if cause := our_trouble(name, verdict, self._report, self._plan, self._handout):
            return faulty_part(assignment, part, cause)
        if verdict.status in ("error", "wrong") and self._is_untouched(name):
            verdict = Verdict("blank", feedback="No answer was given.")
        failure = verdict.failure and self._plan.locate(verdict.failure)
        result = PartResult(
            name,
            assignment.question_of(name),
            verdict.status,
            score_part(self._course, part, verdict),
            part.points,
            feedback=explain(verdict.feedback, failure, self._report.skipped, self._plan),
            answer=verdict.answer,
            expected=verdict.expected,
            mistake=verdict.mistake,
            value=_small_value(seen),
            failure=failure,
            detail=verdict.detail,
        )
        return self._with_doubts(part, result, later)

    def _is_untouched(self, name: str) -> bool:
        """Whether the part's question holds no code of the student's, so that only ours ran."""
        layout = self._reading.layout
        runs = layout.stretches.get(self._handout.coded[name], ())
        if name in self._reading.answered or not runs:
            return False
        return not any(self._handout.is_own(layout.blocks[at]) for run in runs for at in run)

    def _with_doubts(self, part: Part, result: PartResult, later: Verdict | None) -> PartResult:
        name = part.name
        if later is not None:
            higher = score_part(self._course, part, later)
            doubt = Finding("set-again", part=name, later=higher, score=result.score or 0)
            result = replace(result, detail={**result.detail, "later_answer": later.answer})
            told = f"{name} is set again further down, to another value"
        elif magic := result.status != "correct" and skipped_magic(name, self._report, self._plan):
            doubt = Finding("skipped-magic", part=name, magic=magic)
            told, result = doubt.what, replace(result, score=result.score or None)
        elif result.status in ("blank", "error") and (cell := self._cell_of_text(name)):
            if self._reading.document.is_script:
                doubt = Finding("code-in-comment", part=name)
            else:
                doubt = Finding("code-in-text", part=name, cell=cell)
            told = doubt.what
            result = replace(result, score=None)
            self._not_run.append(name)
        elif result.status == "error" and (needed := self._not_run_before(name)):
            doubt = Finding("needs-unrun-code", part=name, needed=needed)
            told = doubt.what
            result = replace(result, score=None)
        else:
            return result
        self.review.append(doubt)
        return replace(result, status="needs-review", feedback=f"{told}. A tutor will look at it.")

    def _not_run_before(self, name: str) -> str | None:
        """An answer that stands in text, in this part's question or in one that it uses."""
        key = self._paper.key(self._handout.coded[name])
        return next((earlier for earlier in self._not_run if key.holder_of(earlier)), None)

    def _cell_of_text(self, name: str) -> int | None:
        if self._in_text is None:
            self._in_text = answers_in_text(self._reading, self._handout)
        return self._in_text.get(name)


def _small_value(seen: Observation) -> Any:
    if seen.state != "ok" or seen.value is None:
        return None
    try:
        value = encode(seen.value)
    except TooLarge:
        return None
    return value if len(json.dumps(value)) <= _MAX_VALUE_CHARACTERS else None
