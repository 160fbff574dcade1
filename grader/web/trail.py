"""Which answer each marker had just saved when they were led to the next, for going back."""

from dataclasses import dataclass, field

Step = tuple[str, int]
"""A part and an attempt."""


@dataclass
class Trail:
    _came_from: dict[tuple[str, str], dict[Step | None, Step]] = field(default_factory=dict)

    def lead(self, tutor: str, assignment: str, saved: Step, to: Step | None) -> None:
        """`to` is None at the end of their share."""
        self._came_from.setdefault((tutor, assignment), {})[to] = saved

    def before(self, tutor: str, assignment: str, step: Step | None) -> Step | None:
        return self._came_from.get((tutor, assignment), {}).get(step)

    def forget(self, tutor: str, assignment: str) -> None:
        self._came_from.pop((tutor, assignment), None)
