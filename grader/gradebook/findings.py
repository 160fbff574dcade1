"""A flag or a cause of review: a stable kind and plain fields, put into words only when shown."""

import string
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from grader.course.practice_labels import is_practice
from grader.gradebook.finding_words import PROVISIONAL, WORDS, Flag, Review

Field: TypeAlias = "str | int | float | Sequence[str] | Finding"

_FOR_PRACTICE = {"borrowed": "practice-file", "other-student": "practice-for-assessed"}


@dataclass(frozen=True, init=False)
class Finding:
    """`finding_words` lists the kinds. Three fields mean the same in all of them:

    `part` ties a review to one part, so that an override of that part settles it. `provisional`
    is the score that would stand. `detail` is wording from elsewhere, which is only ever shown.
    """

    kind: str
    fields: Mapping[str, Any]

    def __init__(self, kind: str, /, **fields: Field) -> None:
        plain = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
        object.__setattr__(self, "kind", kind)
        object.__setattr__(self, "fields", plain)

    def __hash__(self) -> int:
        return hash(self.identity)

    def __str__(self) -> str:
        return self.text

    def having(self, **more: Field) -> "Finding":
        return Finding(self.kind, **{**self.fields, **more})

    @property
    def part(self) -> str:
        return str(self.fields.get("part", ""))

    @property
    def identity(self) -> Hashable:
        """What a tutor who resolves this has looked at. No wording enters it."""
        facts = ((k, _fact(v)) for k, v in self.fields.items() if k != "detail")
        return self.kind, frozenset(facts)

    def as_data(self) -> dict[str, Any]:
        fields = {k: v.as_data() if isinstance(v, Finding) else v for k, v in self.fields.items()}
        return {"kind": self.kind, "fields": fields}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Finding":
        stored = data["fields"].items()
        fields = {k: cls.from_data(v) if isinstance(v, dict) else v for k, v in stored}
        return cls(data["kind"], **fields)

    @property
    def variant(self) -> str:
        """Its entry in `finding_words`. A practice file is stored as any other that is stamped
        for someone else, and is told apart only in words."""
        practice = all(map(is_practice, self.fields.get("owners") or [""]))
        return _FOR_PRACTICE.get(self.kind, self.kind) if practice else self.kind

    @property
    def is_flag(self) -> bool:
        return isinstance(self._words, Flag)

    @property
    def label(self) -> str:
        """A flag in one word."""
        return str(self.fields.get("label", self.variant))

    @property
    def what(self) -> str:
        """What is wrong, without a full stop. Of a problem with a file, a student may read it."""
        return self.filled(self._words.what)

    @property
    def statement(self) -> str:
        """All that a tutor is told but the advice, without a full stop."""
        return self._heading + self._body

    @property
    def advice(self) -> str:
        """How to mend it from the terminal."""
        words = self._words
        return " ".join(self.filled(words.advice).split()) if isinstance(words, Review) else ""

    @property
    def provisional(self) -> str:
        return self.filled(PROVISIONAL) if "provisional" in self.fields else ""

    @property
    def text(self) -> str:
        """The whole of it, as the terminal and `--json` give it."""
        return self._heading + self.unheaded

    @property
    def unheaded(self) -> str:
        """The text without its part's name in front, so that many parts can share one line."""
        words = self._words
        stop = words.stop if isinstance(words, Review) else ""
        return " ".join(filter(None, (self._body + stop, self.advice, self.provisional)))

    @property
    def _heading(self) -> str:
        words = self._words
        return f"{self.part}: " if self.part and isinstance(words, Review) and words.headed else ""

    @property
    def _body(self) -> str:
        words, what = self._words, self.what
        if isinstance(words, Flag):
            return f"{self.label}: {what}" if what else self.label
        return f"{what}. {self.filled(words.aside)}" if words.aside else what

    @property
    def _words(self) -> Flag | Review:
        # A later release may store a kind of its own without a new schema.
        return WORDS.get(self.variant, Flag())

    def filled(self, template: str) -> str:
        return _FORMATTER.vformat(template, (), self.fields)


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, tuple):
            value = ", ".join(value)
        elif isinstance(value, float) and not format_spec:
            value = f"{value:.4f}".rstrip("0").rstrip(".")
        return format(value, format_spec)


_FORMATTER = _Formatter()


def _fact(value: Any) -> Hashable:
    """A field as exactly as a gradebook of version 1 kept it, so that its resolutions hold."""
    if isinstance(value, Finding):
        return value.identity
    if isinstance(value, tuple):
        return ", ".join(value)
    return value if isinstance(value, str) else f"{value:g}"
