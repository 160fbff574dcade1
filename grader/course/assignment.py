"""An assignment: its settings and its questions, in order."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from grader.checks.questions.model import Part
from grader.course.bank import Bank, BankQuestion
from grader.course.config import AssignmentConfig, read_config
from grader.course.pools import GIVEN, Pool, check_pools, pools_of
from grader.errors import AuthorError, GraderError
from grader.formats.digests import digest

HANDOUT_NAMES = ("self_check", "self_check_results", "show_lab")

_HYPOTHESIS = re.compile(rb"^\s*(from|import) hypothesis\b", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Assignment:
    """With pools or sections it has every question, and `given` narrows it to one owner's."""

    name: str
    folder: Path
    config: AssignmentConfig
    questions: tuple[BankQuestion, ...]
    bank: Path
    pools: tuple[Pool, ...] = ()
    narrowed_from: "Assignment | None" = None
    _narrowed: dict[frozenset[str], "Assignment"] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it again from its files, once."""
        if self.narrowed_from:
            return Assignment.only, (self.narrowed_from, [each.id for each in self.questions])
        return _load_again, self._identity

    @property
    def _identity(self) -> tuple[Any, ...]:
        versions = tuple((question.folder, question.version) for question in self.questions)
        return self.name, self.folder, self.config, self.bank, versions

    @property
    def whole(self) -> "Assignment":
        return self.narrowed_from or self

    @cached_property
    def optional(self) -> frozenset[str]:
        """The ids of the questions that not everyone gets."""
        return frozenset(each for pool in self.pools for each in pool.ids)

    def given(self, draws: Collection[str]) -> "Assignment":
        """As it is set for an owner whose stored draws have these names."""
        if not self.pools:
            return self
        return self.only(
            each for each in self.optional if GIVEN + each in draws or f"question:{each}" in draws
        )

    def only(self, optional: Iterable[str]) -> "Assignment":
        """With everyone's questions, these others, and whatever they use."""
        chosen = self.optional.intersection(optional)
        if chosen not in self._narrowed:
            own = [q for q in self.questions if q.id in chosen or q.id not in self.optional]
            needed = {each for question in own for each in (question, *question.uses)}
            questions = tuple(each for each in self.questions if each in needed)
            self._narrowed[chosen] = replace(
                self, questions=questions, pools=(), narrowed_from=self
            )
        return self._narrowed[chosen]

    @property
    def title(self) -> str:
        return self.config.title or self.name

    @cached_property
    def parts(self) -> Mapping[str, Part]:
        return {part.name: part for question in self.questions for part in question.spec.parts}

    @cached_property
    def _question_ids(self) -> Mapping[str, str]:
        return {part.name: each.id for each in self.questions for part in each.spec.parts}

    @property
    def is_otter_zip(self) -> bool:
        return any(part.type.otter_name for part in self.parts.values())

    def refuse_if_otter_zip(self) -> None:
        """For what needs a solution, or grader's own handout."""
        if self.is_otter_zip:
            raise GraderError(
                f"{self.name} is an otter autograder.zip, which has no solution or handout here. "
                "Use `grader grade` with its usual engine, or import the master notebook."
            )

    def question_of(self, part: str) -> str:
        return self._question_ids[part]

    @property
    def points(self) -> float:
        """What a student's mark is out of; the most, if sections differ."""
        return max(round(sum(q.points for q in each.questions), 6) for each in self._examples())

    @property
    def auto_points(self) -> float:
        """As `points`, for the autograded parts."""
        return max(
            round(sum(p.out_of for p in each.parts.values() if not p.type.marked_by_hand), 6)
            for each in self._examples()
        )

    def _examples(self) -> list["Assignment"]:
        """For each section, as one of its students might get it."""
        if not self.pools:
            return [self]
        return [
            self.only(q for pool in self.pools if pool.is_for(each) for q in pool.ids[: pool.draw])
            for each in ("", *self.config.section_names)
        ]

    @cached_property
    def distributions(self) -> list[str]:
        """The names by which pip knows the declared libraries: scikit-learn for sklearn."""
        from importlib.metadata import packages_distributions

        known = packages_distributions()
        tops = dict.fromkeys(name.partition(".")[0] for name in self.config.libraries)
        code = (file for q in self.questions for file in q.sources if file.suffix == ".py")
        if any(_HYPOTHESIS.search(file.read_bytes()) for file in code):
            tops["hypothesis"] = None  # Students do not need it, so no author declares it.
        return [known.get(top, [top])[0] for top in tops if top not in sys.stdlib_module_names]

    @cached_property
    def version(self) -> str:
        """Changes with anything in the questions that can move a mark."""
        return digest(*(question.version for question in self.questions))

    @cached_property
    def revision(self) -> str:
        """Changes with the text that students read."""
        texts = [digest(q.id, q.title, *q.texts) for q in self.questions]
        points = [f"{p.name} {p.points}{' bonus' * p.bonus}" for p in self.parts.values()]
        return digest(self.title, self.config.intro, *texts, *points)[:8]


_in_memory: WeakValueDictionary[tuple[Any, ...], Assignment] = WeakValueDictionary()
"""A forked worker finds here what its parent has loaded."""


def load_assignment(folder: Path, solutions: Path) -> Assignment:
    file = folder / "assignment.toml"
    config = read_config(file)
    bank = Bank(solutions)
    try:
        questions, pools = tuple(map(bank.question, config.questions)), pools_of(config, bank)
    except AuthorError:
        raise
    except GraderError as error:
        raise AuthorError(str(error), file) from error
    questions += tuple({q: None for pool in pools for q in pool.questions if q not in questions})
    _check_order_and_names(questions, file)
    check_pools(pools, questions, file)
    assignment = Assignment(folder.name, folder, config, questions, solutions, pools)
    _in_memory[assignment._identity] = assignment
    return assignment


def lone_assignment(reference: str, solutions: Path) -> Assignment:
    """One question, after those it uses, as an assignment of its own."""
    question = Bank(solutions).question(reference)
    config = AssignmentConfig(title=question.title, questions=(reference,))
    return Assignment(question.id, question.folder, config, (*question.uses, question), solutions)


@lru_cache(maxsize=16)
def _load_again(
    name: str,
    folder: Path,
    config: AssignmentConfig,
    solutions: Path,
    versions: tuple[tuple[Path, str], ...],
) -> Assignment:
    if known := _in_memory.get((name, folder, config, solutions, versions)):
        return known
    bank = Bank(solutions)
    questions = tuple(bank.question(home.relative_to(solutions).as_posix()) for home, _ in versions)
    if tuple((question.folder, question.version) for question in questions) != versions:
        raise GraderError(f"The questions of {name} changed while this ran. Run it again.")
    return Assignment(name, folder, config, questions, solutions, pools_of(config, bank))


def _check_order_and_names(questions: tuple[BankQuestion, ...], file: Path) -> None:
    homes = dict.fromkeys(HANDOUT_NAMES, "the handout's set-up cell")
    for position, question in enumerate(questions):
        earlier = questions[:position]
        if any(each.id == question.id for each in earlier):
            raise AuthorError(f"Two questions are named {question.id}. List it once.", file)
        for used in question.uses:
            if used not in earlier:
                raise AuthorError(f"{question.id} uses {used.id}: list {used.id} above it.", file)
        for part in question.spec.parts:
            if part.name in homes:
                raise AuthorError(
                    f"The name {part.name} is in both {homes[part.name]} and {question.id}. "
                    "Answer names are unique within an assignment: rename one.",
                    file,
                )
            homes[part.name] = question.id
