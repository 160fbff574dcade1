"""What every kind of probe tells about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from grader.checks.probes.decoding import decode
from grader.checks.probes.observation import Observation
from grader.checks.probes.values import encode


@dataclass(frozen=True)
class Probe:
    """How to observe the part `name`. It goes to the student's sandbox, so it holds no answer.

    A new kind is a frozen dataclass with a `look`, and is listed in `kinds.py`. Its module
    imports what it needs of grader at the top: a confined process cannot import any more.
    """

    name: str

    runs_code: ClassVar[bool] = True
    """False where it only reads a value, which is cheap and can be done twice."""
    needs_name: ClassVar[bool] = True
    """Whether the work is missing or blank when `name` is, and unchanged while `name` is."""
    is_repeated: ClassVar[bool] = True
    """Whether later cells could change what it sees, so that it may look again at the end."""

    @property
    def subjects(self) -> tuple[str, ...]:
        """The names in the work that it observes. With `needs_name`, the first is its target."""
        return (self.name,)

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        """Observe `target`, the value of `name`. `observe` reports whatever this raises."""
        raise NotImplementedError(f"{type(self).__name__} has no look()")

    def to_json(self) -> dict[str, Any]:
        """Its fields besides `name`. This serves for fields that are plain data."""
        return {each.name: encode(getattr(self, each.name)) for each in fields(self)[1:]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["name"], **{each.name: decode(data[each.name]) for each in fields(cls)[1:]})

    def idle_answer(self) -> Any:
        """Code that does nothing, and so must not earn full marks. None if there is no such."""
        return do_nothing if self.runs_code else None

    def standing_in(self, answer: Any, solution: Callable[[], Mapping[str, Any]]) -> dict[str, Any]:
        """The names to observe where `answer`, such as a named mistake, replaces the solution's."""
        return {self.subjects[0]: answer}

    def preview(self, expected: Observation) -> list[str] | None:
        """Lines that tell the author what is expected, where the bare results would not do."""
        return None


def do_nothing(*args: Any, **kwargs: Any) -> None:
    del args, kwargs  # With no statement at all, it would be taken for a blank.


class Idle:
    """An object whose every method does nothing."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        del args, kwargs

    def __getattr__(self, name: str) -> Any:
        return do_nothing
