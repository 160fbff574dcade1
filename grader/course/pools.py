"""Who gets which questions: `[pools]` and `[sections]` of assignment.toml."""

import hmac
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.bank import Bank, BankQuestion
from grader.course.config import AssignmentConfig
from grader.errors import AuthorError

GIVEN = "given:"
"""Before a question's id, the name of a stored draw which says that the owner has that question."""
QUESTIONS_OF = "section:questions of"
"""The name of the stored draw that says which section's questions the owner has."""


@dataclass(frozen=True)
class Pool:
    """Questions of which an owner gets `draw`. A section's own are a pool that is drawn whole."""

    label: str
    questions: tuple[BankQuestion, ...]
    draw: int
    sections: tuple[str, ...]
    """Those that it is for. With none, it is for the whole class."""

    @property
    def ids(self) -> list[str]:
        return [question.id for question in self.questions]

    def is_for(self, section: str) -> bool:
        return not self.sections or section in self.sections


def pools_of(config: AssignmentConfig, bank: Bank) -> tuple[Pool, ...]:
    pools = [
        Pool(f"[pools.{p.name}]", tuple(map(bank.question, p.questions)), p.draw, p.sections)
        for p in config.pools
    ]
    pools += [
        Pool(f"[sections.{s.name}]", own, len(own), (s.name,))
        for s in config.sections
        if (own := tuple(map(bank.question, s.questions)))
    ]
    return tuple(pools)


def check_pools(pools: Sequence[Pool], questions: Sequence[BankQuestion], file: Path) -> None:
    for pool in pools:
        if len(set(pool.ids)) < len(pool.ids):
            raise AuthorError(f"{pool.label} has a question twice. List it once.", file)
        if pool.draw < len(pool.ids) and len({(q.points, q.bonus) for q in pool.questions}) > 1:
            worth = ", ".join(f"{q.id} {_worth(q)}" for q in pool.questions)
            raise AuthorError(
                f"The questions of {pool.label} have unequal points: {worth}. Make them equal, "
                "or split the pool.",
                file,
            )
    for question in questions:
        homes = [pool for pool in pools if question in pool.questions]
        for at, one in enumerate(homes):
            for other in homes[:at]:
                if not (one.sections and other.sections) or {*one.sections} & {*other.sections}:
                    problem = f"{question.id} is in both {other.label} and {one.label}. Keep one."
                    raise AuthorError(problem, file)
        for used in question.uses:
            if not _comes_with(used, homes, pools):
                raise AuthorError(
                    f"{question.id} uses {used.id}, which some who get {question.id} would not "
                    f"get. Give {used.id} to everyone, or make them one question.",
                    file,
                )


def _worth(question: BankQuestion) -> str:
    return f"{question.points:g}" + f" + {question.bonus:g} bonus" * bool(question.bonus)


def _comes_with(used: BankQuestion, homes: Sequence[Pool], pools: Sequence[Pool]) -> bool:
    """Whether everyone who draws from `homes` is sure to have `used`."""
    holders = [pool for pool in pools if used in pool.questions]
    sure = [pool for pool in holders if pool.draw == len(pool.questions)]
    audience = [section for pool in homes for section in pool.sections or [""]] or [""]
    return not holders or all(any(pool.is_for(each) for pool in sure) for each in audience)


def deal(
    pools: Iterable[Pool], held: Collection[str], dealt: Mapping[str, int], key: bytes, owner: str
) -> list[str]:
    """The questions that an owner lacks: those least often `dealt`, and of equals any."""
    new = []
    for pool in pools:
        free = [each for each in pool.ids if each not in held]
        free.sort(key=lambda each: (dealt.get(each, 0), shuffled(key, owner, each)))
        new += free[: max(0, pool.draw - len(pool.ids) + len(free))]
    return new


def shuffled(key: bytes, *label: str) -> bytes:
    """A place in an order that only the holder of the secret can foretell."""
    return hmac.digest(key, json.dumps(["deal", *label]).encode(), "sha256")
