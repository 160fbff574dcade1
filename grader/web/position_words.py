"""A student's own position, in the sentences that their pages show."""

from typing import NamedTuple

from markupsafe import Markup

from grader.course.policy import Policy, Span
from grader.formats.wording import count
from grader.gradebook.marks.model import points
from grader.gradebook.marks.position import Placed, Position
from grader.web.memory import Tone
from grader.web.pages import when

EXCUSED = "You are excused from this assignment. You need hand nothing in, and it will not count."

_WHY_NOT = {
    "not-chosen": "a tutor has chosen which of your uploads counts",
    "cut-off": "it is after the cut-off, and you have an earlier upload",
    "not-first": "only your first upload counts",
    "late": "it is late, and your last upload that was on time counts",
    "beaten": "another of your uploads did at least as well",
    "older": "a later upload has taken its place",
}


class Said(NamedTuple):
    text: str
    tone: Tone


def about_attempt(position: Position, placed: Placed) -> Said:
    if position.mark.excused:
        return Said("You are excused from this assignment, so no upload counts.", "info")
    if not placed.in_play:
        return Said(f"This upload does not count: {_WHY_NOT[placed.fate]}.", "warn")
    text = "This is the upload that counts."
    if placed.fate == "competes":
        rivals = len(position.in_play)
        text = f"This is one of {rivals} uploads, of which the one that scores best will count."
    elif position.chosen and not placed.repaired:
        text = "This upload counts, as a tutor has chosen it."
    if placed.repaired:
        text += " A tutor has repaired it, and the repaired copy is marked."
    return _with_cost(text, "It is", position, placed, "good")


def about_upload(position: Position, policy: Policy) -> Said:
    """What handing in now would do."""
    new, current = position.upload, position.in_play
    if position.mark.excused:
        return Said("An upload now would be kept, and would not count.", "info")
    if not new.in_play:
        advice = " Ask your tutor if a new one should." if new.fate == "not-chosen" else ""
        text = f"An upload now would be kept, and would not count: {_WHY_NOT[new.fate]}.{advice}"
        return Said(text, "warn")
    if new.fate == "competes":
        text = "An upload now would count if it scored at least as well as your earlier ones."
    elif current:
        text = "An upload now would count in place of your earlier one."
    elif policy.counts == "first":
        text = "An upload now would count, and you could not replace it: only your first counts."
    else:
        text = "An upload now would count."
    said = _with_cost(text, "It would be", position, new, "info")
    if not current and not new.lateness.late and policy.counts != "first":
        which = {"last": "last", "best": "best", "last-on-time": "last that is on time"}
        rule = which["last" if position.waived and policy.counts != "best" else policy.counts]
        return Said(f"{said.text} You can upload again, and the {rule} counts.", said.tone)
    return said


def _with_cost(text: str, it_is: str, position: Position, placed: Placed, tone: Tone) -> Said:
    lateness = placed.lateness
    if not lateness.late:
        return Said(text, tone)
    if position.waived:
        return Said(f"{text} {it_is} late, at no cost to you.", tone)
    if lateness.cut_off:
        return Said(f"{text} {it_is} after the cut-off, and so earns nothing.", "bad")
    if lateness.unknown:
        return Said(f"{text} {it_is} {lateness.text}, and a tutor will settle the cost.", "warn")
    return Said(f"{text} {it_is} {lateness.text}.", "warn" if lateness.percent else tone)


def late_terms(position: Position, policy: Policy) -> list[str]:
    """What lateness costs this student, for them to know before it does."""
    due, cutoff = position.deadline.due, position.deadline.cutoff
    if position.mark.excused or not (due or cutoff):
        return []
    if position.waived:
        return ["A tutor has waived your late penalty, so lateness costs you nothing."]
    terms: list[str] = []
    if due and policy.grace:
        grace = Markup("Work is on time until {}, with {} of grace.")
        terms.append(grace.format(when(policy.grace.after(due, policy.zone)), _span(policy.grace)))
    if due and policy.deducts:
        terms.append(_penalty(policy, position.mark.possible))
    elif due and policy.deducted_by == "lms":
        terms.append("Any penalty for late work is taken in your learning platform, not here.")
    elif due and policy.counts != "last-on-time":
        terms.append(f"Late work loses no marks{' before the cut-off' if cutoff else ''}.")
    if due and policy.counts == "last-on-time":
        terms.append("A late upload counts only if none of yours was on time.")
    if cutoff:
        terms.append(Markup("Work after the cut-off, {}, earns nothing.").format(when(cutoff)))
    return terms


def _penalty(policy: Policy, possible: float) -> str:
    base = f"the {points(possible)} points" if policy.penalty_of == "possible" else "what it earns"
    if policy.penalty_steps:
        steps = [
            f"{min(step.percent, policy.penalty_cap):g}% "
            + (f"once it is more than {_span(step.after)} late" if step.after else "at once")
            for step in policy.penalty_steps
        ]
        return f"Late work loses a share of {base}: {'; '.join(steps)}."
    period = _span(policy.penalty_every)
    period = period.removeprefix("1 ") if period.count(" ") == 1 else period
    cap = f", up to {policy.penalty_cap:g}%" if policy.penalty_cap < 100 else ""
    return (
        f"Late work loses {policy.penalty:g}% of {base} for each {period}, or part of one, after "
        f"your due time{cap}."
    )


def _span(span: Span) -> str:
    sizes = zip((span.days, *divmod(span.minutes, 60)), ("day", "hour", "minute"), strict=True)
    return " ".join(count(size, unit) for size, unit in sizes if size)
