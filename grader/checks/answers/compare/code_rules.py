"""Rules on how an answer is written: what it must not use, and what it must."""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.checks.probes.code_use import CONSTRUCTS, NAMES_ITSELF, WatchedCalls
from grader.checks.probes.observation import Failure, Observation
from grader.checks.probes.spec import Calls
from grader.checks.questions.answer_type import Case, Verdict
from grader.errors import AuthorError

_WORDS = {
    "recursion": "recursion",
    "loop": "a `for` or `while` loop",
    "for": "a `for` loop",
    "while": "a `while` loop",
    "comprehension": "a comprehension",
}


@dataclass(frozen=True)
class CodeRules:
    forbid: tuple[str, ...] = ()
    require: tuple[str, ...] = ()

    @property
    def sought(self) -> tuple[str, ...]:
        return (*self.forbid, *self.require)

    def sentences(self, name: str) -> list[str]:
        return [
            *(f"`{name}` must use {_words(each)}." for each in self.require),
            *(f"`{name}` must not use {_words(each)}." for each in self.forbid),
        ]

    def watched(self, probe: Calls) -> Calls:
        return WatchedCalls.around(probe, self.sought) if self.sought else probe

    def enforce(self, verdict: Verdict, seen: Observation, case: Case) -> Verdict:
        """`verdict` on the results, unless the code broke a rule."""
        broken = self._broken(seen.value)
        if case.is_mistake:
            # A mistake's credit is not for work that also breaks a rule which the mistake keeps.
            is_same = broken == self._broken(case.expected.value)
            return verdict if is_same else Verdict("wrong")
        if not broken or verdict.status in ("error", "unreadable"):
            return verdict
        name, first = case.probe.subjects[0], broken[0]
        used = seen.value if isinstance(seen.value, dict) else {}
        if first in self.forbid:
            text, failure = f"{name} uses {_words(first)}, which is not allowed here.", used[first]
        elif broken == ["recursion"] and NAMES_ITSELF in used and verdict.credit:
            text = (
                f"{name} names itself, but never called itself in the tests. It may have kept "
                "results from earlier calls, so a tutor will look at it."
            )
            return Verdict("needs-review", feedback=text, answer=verdict.answer)
        else:
            text, failure = f"{name} must use {_words(first)}, and does not.", None
        text = text.replace("`", "")
        if verdict.status == "correct":
            return Verdict("wrong", feedback=f"The results are right, but {text}", **_at(failure))
        both = f"{verdict.feedback} Also, {text}"
        return replace(verdict, status="wrong", credit=0.0, feedback=both, **_at(failure))

    def _broken(self, used: Any) -> list[str]:
        used = used if isinstance(used, dict) else {}
        return [each for each in self.sought if (each in used) == (each in self.forbid)]


def _words(rule: str) -> str:
    return _WORDS.get(rule, f"`{rule}`")


def _at(place: Any) -> dict[str, Any]:
    match place:
        case [str(cell), int(line), str(code)] if 0 < line < 10**9:
            return {"failure": Failure("Rule", "not allowed here", cell[:500], line, code[:300])}
    return {}


def code_rules(name: str, forbid: Sequence[str], require: Sequence[str]) -> CodeRules:
    for option, listed in (("forbid", forbid), ("require", require)):
        if isinstance(listed, str) or not all(isinstance(each, str) for each in listed):
            raise AuthorError(f'{name}: write {option} as a list of names, such as ["sorted"].')
    # As people write them: "sorted()", ".sort".
    rules = CodeRules(
        *(tuple(each.strip(".() ") for each in listed) for listed in (forbid, require))
    )
    for each in rules.sought:
        is_name = all(w.isidentifier() and not keyword.iskeyword(w) for w in each.split("."))
        if not is_name and each not in CONSTRUCTS:
            raise AuthorError(
                f"{name}: a rule names a function, a method or a module, or is one of "
                f"{', '.join(CONSTRUCTS)}. {each!r} is none of these."
            )
        if each in rules.forbid and each in rules.require:
            raise AuthorError(f"{name}: {each} is in both forbid and require. Remove one.")
    return rules
