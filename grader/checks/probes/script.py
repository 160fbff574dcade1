"""The probe of a scenario: an author's hidden code, driving the names in a namespace."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import is_stub, is_unanswered, run_once
from grader.checks.probes.probe import Idle, Probe, do_nothing
from grader.checks.probes.shipped import Shipped
from grader.errors import AuthorError


@dataclass(frozen=True)
class Script(Probe):
    code: Shipped
    """The author's `run`, and the student's parameters if it takes them."""
    reads: tuple[str, ...]
    """The names that it is seen to take from `work`."""
    seed: int = 0
    typed: bool = False

    needs_name = False

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.reads or (self.name,)

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        run, parameters = self.code.build()
        work = _Work(namespace)

        def play(rng: Any) -> Any:
            return run(*(work, parameters, rng)[: arguments_taken(run)])

        try:
            outcome = run_once(play, namespace, self.seed, self.typed)
        except _Unanswered as gap:
            return gap.seen
        return (
            Observation("blank") if is_unanswered(outcome) else Observation("ok", None, (outcome,))
        )

    def to_json(self) -> dict[str, Any]:
        body = {"code": self.code.entries, "reads": list(self.reads)}
        return body | {"seed": self.seed, "typed": self.typed}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        code = Shipped(data["code"], data["name"])
        return cls(data["name"], code, tuple(data["reads"]), data["seed"], data["typed"])

    def idle_answer(self) -> Any:
        return {name: Idle if name[0].isupper() else do_nothing for name in self.subjects}

    def standing_in(self, answer: Any, solution: Callable[[], Mapping[str, Any]]) -> dict[str, Any]:
        if isinstance(answer, dict) and answer and answer.keys() <= solution().keys():
            return {**solution(), **answer}
        if self.name not in self.subjects and len(self.subjects) > 1:
            raise AuthorError(
                f"{self.name} uses {' and '.join(self.subjects)}. Say which one a Mistake "
                f'replaces: lambda v: {{"{self.subjects[0]}": ...}}.'
            )
        return {**solution(), self.name if self.name in self.subjects else self.subjects[0]: answer}


def arguments_taken(run: Callable[..., Any]) -> int:
    """One with a default value is the author's own, as in `lambda work, size=size: ...`."""
    parameters = inspect.signature(run).parameters.values()
    return sum(
        each.default is each.empty and each.kind < each.VAR_POSITIONAL for each in parameters
    )


class _Unanswered(BaseException):
    """A scenario's own `except Exception` must not take a missing answer for a refusal."""

    def __init__(self, seen: Observation) -> None:
        self.seen = seen


class _Work:
    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.__names = namespace

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in self.__names:
            raise _Unanswered(Observation("undefined", name))
        value = self.__names[name]
        # A base class may rightly have empty methods.
        is_base = isinstance(value, type) and bool(type.__subclasses__(value))
        if value is Ellipsis or (is_stub(value) and not is_base):
            raise _Unanswered(Observation("blank"))
        return value
