"""One written part's answers, with like ones together, and what those already marked suggest.

Nothing here gives a mark: like answers often deserve different ones.
"""

import re
import threading
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from grader.formats.digests import digest
from grader.gradebook.attempts import Attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.model import PartMark, StudentMark
from grader.gradebook.results import graded_times, latest_result
from grader.gradebook.shares import shares
from grader.grading.outcomes import NOTHING_WRITTEN
from grader.tutor.marking.likeness import RELATED, Matrix, like_after_like, likeness, odd_groups

MAX_SAVED_COMMENTS = 30


@dataclass(frozen=True)
class Answer:
    attempt: int
    mark: StudentMark
    given: PartMark
    dealt_to: str
    text: str
    """Empty where the answer is not all in its text, as when it has a picture."""

    @property
    def waiting(self) -> bool:
        return self.given.status == "unmarked"

    @property
    def scored(self) -> bool:
        """Whether a person gave this very answer the score that it has."""
        return self.given.source in ("marker", "override")


@dataclass(frozen=True)
class SavedComment:
    text: str
    uses: int


@dataclass(frozen=True)
class OddGroup:
    """Near-identical answers with different scores. The commonest score comes first."""

    by_score: Mapping[float, list[Answer]]

    @property
    def stamp(self) -> str:
        """It changes when an answer joins or a score moves."""
        scored = ((a.attempt, float(s)) for s, same in self.by_score.items() for a in same)
        return digest(repr(sorted(scored)))


@dataclass(frozen=True)
class Pile:
    answers: list[Answer]
    """Those that need a marker or had one. The order gives no name away."""
    _alike: Matrix

    def place(self, attempt: int) -> int | None:
        return next((at for at, each in enumerate(self.answers) if each.attempt == attempt), None)

    def nearest_marked(self, attempt: int) -> Answer | None:
        ranked = self._others_marked(attempt)
        return ranked[0][1] if ranked and ranked[0][0] >= RELATED else None

    def saved_comments(self, attempt: int) -> list[SavedComment]:
        """Each paragraph that a marker gave another answer, from the nearest answer outwards."""
        uses: dict[str, int] = {}
        for _, other in self._others_marked(attempt):
            for text in paragraphs(other.given.comment):
                uses[text] = uses.get(text, 0) + 1
        return [SavedComment(*each) for each in uses.items()][:MAX_SAVED_COMMENTS]

    def odd_groups(self, settled: Collection[str] = ()) -> list[OddGroup]:
        """The widest difference first. `settled` has the stamps of those to leave out."""
        places = [at for at, each in enumerate(self.answers) if each.scored]
        scores = [self.answers[at].given.score or 0.0 for at in places]
        found = []
        for members in odd_groups(self._alike[places][:, places], scores):
            by_score: dict[float, list[Answer]] = {}
            for at in members:
                by_score.setdefault(scores[at], []).append(self.answers[places[at]])
            found.append(OddGroup(dict(sorted(by_score.items(), key=lambda e: -len(e[1])))))
        found.sort(key=lambda group: min(group.by_score) - max(group.by_score))
        return [group for group in found if group.stamp not in settled]

    def _others_marked(self, attempt: int) -> list[tuple[float, Answer]]:
        """With each one's likeness, the nearest first, and among equals the last marked."""
        at = self.place(attempt)
        row = [0.0] * len(self.answers) if at is None else self._alike[at].tolist()
        others = [
            (alike, each)
            for alike, each in zip(row, self.answers, strict=True)
            if each.scored and each.attempt != attempt
        ]
        return sorted(others, key=lambda other: (-round(other[0], 4), -other[1].given.seen))


def paragraphs(comment: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(r"\n\s*\n", comment)))))


@dataclass
class _Sorted:
    texts: Mapping[int, str]
    order: list[int]
    alike: Matrix


@dataclass
class Piles:
    """Reads and compares a part's answers once, and again only when other work has come in."""

    book: Gradebook
    _read: dict[int, tuple[str, dict[str, str]]] = field(default_factory=dict)
    _sorted: dict[tuple[str, str], _Sorted] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def of(self, assignment: str, part: str, marks: Mapping[str, StudentMark]) -> Pile:
        """`marks` has one mark for each owner."""
        allotted, graded = shares(self.book, assignment), graded_times(self.book, assignment)
        answers = {}
        with self._lock:
            for owner, mark in marks.items():
                given, attempt = mark.parts.get(part), mark.attempt
                if attempt and given and (given.status == "unmarked" or given.marker):
                    text = self._texts(attempt, graded.get(attempt.id, "")).get(part, "")
                    dealt_to = allotted.get((owner, part), "")
                    answers[attempt.id] = Answer(attempt.id, mark, given, dealt_to, text)
            texts = {attempt: answers[attempt].text for attempt in sorted(answers)}
            known = self._sorted.get((assignment, part))
            if known is None or known.texts != texts:
                known = self._sorted[assignment, part] = _sort(texts)
        return Pile([answers[attempt] for attempt in known.order], known.alike)

    def _texts(self, attempt: Attempt, graded_at: str) -> dict[str, str]:
        if attempt.id not in self._read or self._read[attempt.id][0] != graded_at:
            self._read[attempt.id] = graded_at, written_texts(self.book, attempt)
        return self._read[attempt.id][1]


def written_texts(book: Gradebook, attempt: Attempt) -> dict[str, str]:
    """By part, the written answers that are all in their text."""
    result = latest_result(book, attempt)
    return {
        part.name: part.answer
        for part in (result.parts if result else ())
        if part.manual and not part.detail.get("images")
        if not part.answer.startswith(NOTHING_WRITTEN)
    }


def _sort(texts: Mapping[int, str]) -> _Sorted:
    attempts, alike = list(texts), likeness(list(texts.values()))
    order = like_after_like(alike)
    return _Sorted(texts, [attempts[at] for at in order], alike[order][:, order])
