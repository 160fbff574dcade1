"""An assignment: its settings and its questions, in order."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from grader.checks.questions.model import Part
from grader.course.bank import Bank, BankQuestion
from grader.course.config import AssignmentConfig, read_config
from grader.errors import AuthorError, GraderError
from grader.formats.digests import digest

HANDOUT_NAMES = ("self_check", "self_check_results", "show_lab")


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    folder: Path
    config: AssignmentConfig
    questions: tuple[BankQuestion, ...]
    bank: Path

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it again from its files, once."""
        versions = tuple((question.folder, question.version) for question in self.questions)
        return _load_again, (self.name, self.folder, self.config, self.bank, versions)

    @property
    def title(self) -> str:
        return self.config.title or self.name

    @cached_property
    def parts(self) -> Mapping[str, Part]:
        return {part.name: part for question in self.questions for part in question.spec.parts}

    @cached_property
    def _question_ids(self) -> Mapping[str, str]:
        return {part.name: each.id for each in self.questions for part in each.spec.parts}

    def question_of(self, part: str) -> str:
        return self._question_ids[part]

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions), 6)

    @property
    def bonus(self) -> float:
        return round(sum(question.bonus for question in self.questions), 6)

    @cached_property
    def distributions(self) -> list[str]:
        """The names by which pip knows the declared libraries: scikit-learn for sklearn."""
        from importlib.metadata import packages_distributions

        known = packages_distributions()
        tops = dict.fromkeys(name.partition(".")[0] for name in self.config.libraries)
        return [known.get(top, [top])[0] for top in tops if top not in sys.stdlib_module_names]

    @cached_property
    def version(self) -> str:
        """Changes with anything in the questions that can move a mark."""
        return digest(*(question.version for question in self.questions))

    @cached_property
    def revision(self) -> str:
        """Changes with the text that students read."""
        texts = [digest(q.id, q.title, q.template.source) for q in self.questions]
        points = [f"{p.name} {p.points}{' bonus' * p.bonus}" for p in self.parts.values()]
        return digest(self.title, self.config.intro, *texts, *points)[:8]


def load_assignment(folder: Path, solutions: Path) -> Assignment:
    file = folder / "assignment.toml"
    config = read_config(file)
    bank = Bank(solutions)
    try:
        questions = tuple(map(bank.question, config.questions))
    except AuthorError:
        raise
    except GraderError as error:
        raise AuthorError(str(error), file) from error
    _check_order_and_names(questions, file)
    return Assignment(folder.name, folder, config, questions, solutions)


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
    bank = Bank(solutions)
    questions = tuple(bank.question(home.relative_to(solutions).as_posix()) for home, _ in versions)
    if tuple((question.folder, question.version) for question in questions) != versions:
        raise GraderError(f"The questions of {name} changed while this ran. Run it again.")
    return Assignment(name, folder, config, questions, solutions)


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
