"""A job's observations as they were sent. Only the judge needs their costly values."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from grader.checks.probes.observation import Failure, Observation, observation_from_json

FORGED = "it wrote to a file that belongs to the grader"
SMALL_VALUE = 4_000
"""An outline keeps a value of up to this many characters of JSON."""


class Observations(Mapping[str, Observation]):
    """Each is decoded when it is first asked for, in whichever process that is."""

    def __init__(self, sent: Mapping[str, Any] | None = None) -> None:
        self._sent = dict(sent or {})
        self._whole: dict[str, Observation] = {}
        self._outlines: dict[str, Observation] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Observations, (self._sent,)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sent)

    def __len__(self) -> int:
        return len(self._sent)

    def __contains__(self, key: object) -> bool:
        return key in self._sent

    def __getitem__(self, key: str) -> Observation:
        if key not in self._whole:
            sent = self._sent[key]
            try:
                self._whole[key] = observation_from_json(sent)
            except (ValueError, RecursionError):
                self._whole[key] = Observation("error", failure=Failure("Crash", FORGED))
        return self._whole[key]

    def add(self, key: str, sent: Any) -> None:
        """Raises `ValueError`, `TypeError` or `LookupError` if even its outline is malformed."""
        self._outlines[key] = _outline(sent)
        self._sent[key] = sent
        self._whole.pop(key, None)

    def sent(self, key: str) -> Any:
        return self._sent[key]

    def outline(self, key: str) -> Observation:
        if key not in self._outlines:
            self._outlines[key] = _outline(self._sent[key])
        return self._outlines[key]


def outline(seen: Mapping[str, Observation], key: str) -> Observation:
    """For what needs only the state, the failures and a small value: the rest may be left out."""
    return seen.outline(key) if isinstance(seen, Observations) else seen[key]


def _outline(sent: Any) -> Observation:
    value = sent["value"] if len(json.dumps(sent["value"])) <= SMALL_VALUE else None
    raising: list[Any] = [[None, each[1], []] for each in sent["outcomes"] if each[1] is not None]
    return observation_from_json({**sent, "value": value, "outcomes": raising})
