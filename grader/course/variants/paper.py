"""One owner's variant of a whole assignment."""

import functools
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from grader.checks.answers.compare.reading import is_frame
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.facts import Facts
from grader.checks.probes.values import loads
from grader.checks.questions.model import Params, Shared
from grader.course.assignment import Assignment
from grader.course.bank import BankQuestion
from grader.course.pools import GIVEN, QUESTIONS_OF
from grader.course.project import Project
from grader.course.sandboxed import in_sandbox, runs_here
from grader.course.solution_cells import SolutionCell
from grader.course.versions import grader_version
from grader.errors import AuthorError, GraderError
from grader.formats.digests import digest

_FILE_NAME = re.compile(r"\w[\w .-]{0,99}")


@dataclass(frozen=True)
class Drawn:
    """What one question or shared draw gave one owner. This is what is stored."""

    text: str
    """The parameters, as `probes.values.dumps` writes them."""
    seed: int
    """For probe inputs. It is keyed apart from the parameters and tells nothing of them."""

    @functools.cached_property
    def params(self) -> Params:
        return loads(self.text)

    @functools.cached_property
    def digest(self) -> str:
        return digest(self.text, str(self.seed))


def as_draws(stored: Mapping[str, tuple[str, int]]) -> dict[str, Drawn]:
    return {name: Drawn(*drawn) for name, drawn in stored.items()}


def draw_name(source: BankQuestion | Shared) -> str:
    return f"shared:{source.name}" if isinstance(source, Shared) else f"question:{source.id}"


def sources_of(question: BankQuestion) -> list[BankQuestion | Shared]:
    """Everything whose parameters `question` sees. A later one's name hides an earlier one's."""
    return [*question.shared, *question.uses, question]


class Paper:
    """An owner is a student, a group, `original`, or a label such as a practice attempt's."""

    def __init__(self, assignment: Assignment, owner: str, draws: Mapping[str, Drawn]) -> None:
        self.assignment, self.owner, self.draws = assignment, owner, dict(draws)
        self._questions = {question.id: question for question in assignment.questions}
        self._keys: dict[str, AnswerKey] = {}
        self._cells: dict[str, list[SolutionCell]] = {}
        self.saved: dict[str, str] = {}
        """By question, the text from which its key is restored when it is first needed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """What was worked out goes with it to another process."""
        unsaved = {name: key for name, key in self._keys.items() if name not in self.saved}
        facts = {name: key.facts for name, key in unsaved.items()}
        data = {name: key.data for name, key in unsaved.items()}
        return _copy, (self.assignment, self.owner, self.stored_draws, self.saved, facts, data)

    def assign(self, source: BankQuestion | Shared, drawn: Drawn) -> None:
        """Set the numbers of a source that nothing has been built on yet."""
        self.draws[draw_name(source)] = drawn
        if isinstance(source, BankQuestion):
            self.forget(source.id)

    def forget(self, question_id: str) -> None:
        """Drop all that was worked out for a question that nothing has been built on yet."""
        for worked_out in (self.saved, self._keys, self._cells):
            worked_out.pop(question_id, None)

    @property
    def stored_draws(self) -> dict[str, tuple[str, int]]:
        return {name: (drawn.text, drawn.seed) for name, drawn in self.draws.items()}

    @property
    def is_dealt(self) -> bool:
        """Whether its questions were chosen for its owner, even by a pool that is now gone."""
        was_dealt = any(name.startswith((GIVEN, QUESTIONS_OF)) for name in self.draws)
        return was_dealt or self.assignment.narrowed_from is not None

    def question(self, question_id: str) -> BankQuestion:
        return self._questions[question_id]

    @property
    def keys(self) -> dict[str, AnswerKey]:
        return {question_id: self.key(question_id) for question_id in self._questions}

    @property
    def leaves_nothing(self) -> bool:
        """Whether a process that has run its solutions can go on to another paper."""
        return all(key.leaves_nothing for key in self.keys.values())

    @property
    def params(self) -> dict[str, Params]:
        return {question_id: key.params for question_id, key in self.keys.items()}

    @property
    def digest(self) -> str:
        """Changes when these numbers or the questions do. Stored results hold it."""
        return digest(*map(self._drawn_digest, self._questions))

    def digest_of(self, question_id: str) -> str:
        """For a cached answer key, which is also made again when grader's code changes."""
        return digest(grader_version(), self._drawn_digest(question_id))

    def _drawn_digest(self, question_id: str) -> str:
        question = self.question(question_id)
        numbers = (self.draws[draw_name(source)].digest for source in sources_of(question))
        return digest(question.version, *numbers)

    def numbers_digest(self, question_id: str) -> str:
        """Equal for owners who have the same task here, whatever its test inputs."""
        question = self.question(question_id)
        numbers = (self.draws[draw_name(source)].text for source in sources_of(question))
        return digest(question.version, *numbers)

    def params_of(self, sources: list[BankQuestion | Shared]) -> dict[str, Any]:
        return {k: v for each in sources for k, v in self.draws[draw_name(each)].params.items()}

    def cells(self, question_id: str) -> list[SolutionCell]:
        if question_id not in self._cells:
            key, question = self.key(question_id), self.question(question_id)
            has_run = question_id in self.saved and bool(key.parts)
            self._cells[question_id] = question.cells(key.params, self.owner, has_run)
        return self._cells[question_id]

    def project(self, question_id: str) -> Project:
        source = self.question(question_id).project
        return source.render(self.key(question_id).params, self.owner) if source else Project()

    def key(self, question_id: str) -> AnswerKey:
        if question_id not in self._keys:
            question = self.question(question_id)
            self._keys[question_id] = AnswerKey(
                question_id=question_id,
                spec=question.spec,
                folder=question.folder,
                params=self.params_of(sources_of(question)),
                seed=self.draws[draw_name(question)].seed,
                label=self.owner,
                code=lambda: [cell.code for cell in self.cells(question_id) if cell.code],
                files=lambda: self._files(question),
                uses=[self.key(used.id) for used in question.uses],
                fetch=self._fetch_facts,
                project=lambda: self.project(question_id).files(solved=True),
            )
            if question_id in self.saved:
                self._keys[question_id].restore(self.saved[question_id])
        return self._keys[question_id]

    @property
    def files(self) -> dict[str, bytes]:
        """Every data file that the worksheet reads."""
        files: dict[str, bytes] = {}
        for key in self.keys.values():
            for name, content in key.files().items():
                if files.setdefault(name, content) != content:
                    problem = f"An earlier question has another file named {name}. Rename one."
                    raise AuthorError(problem, key.folder, variant=self.owner)
        return files

    def class_file_of(self, name: str, content: bytes) -> BankQuestion | None:
        """The question in whose `data/` this file is, if it is the same for the whole class."""
        return next(
            (q for q in self._questions.values() if q.class_files.get(name) == content), None
        )

    def _files(self, question: BankQuestion) -> dict[str, bytes]:
        key = self.key(question.id)
        if question.spec.files and key.data is None:
            with key.blame("Making the data files"):
                own = question.spec.files(key.variant_without_solution)
                key.data = {name: _file_bytes(name, content) for name, content in own.items()}
        return {**question.class_files, **(key.data or {})}

    def _fetch_facts(self) -> None:
        if not runs_here():
            self.adopt(in_sandbox(self.assignment, _work_out, self))

    def adopt(self, facts: Mapping[str, Facts]) -> None:
        """Take what another process worked out, by question."""
        for question_id, found in facts.items():
            self.key(question_id).facts = found

    def save_new_keys(self) -> dict[str, str]:
        """Add to `saved` the keys that it lacks, and return those. A faulty one is left out."""
        new = {}
        for question_id in self._questions.keys() - self.saved.keys():
            with suppress(GraderError):  # It is raised again when the question is judged.
                new[question_id] = self.key(question_id).save()
        self.saved |= new
        return new


def _copy(
    assignment: Assignment,
    owner: str,
    draws: Mapping[str, tuple[str, int]],
    saved: dict[str, str],
    facts: Mapping[str, Facts],
    data: Mapping[str, dict[str, bytes] | None],
) -> Paper:
    paper = Paper(assignment, owner, as_draws(draws))
    paper.saved = saved
    paper.adopt(facts)
    for name, files in data.items():
        paper.key(name).data = files
    return paper


def _work_out(paper: Paper) -> dict[str, Facts]:
    return {name: key.work_out() for name, key in paper.keys.items() if name not in paper.saved}


def _file_bytes(name: str, content: Any) -> bytes:
    if not _FILE_NAME.fullmatch(name):
        raise AuthorError(f"{name!r} must be a plain file name, such as sales.csv.")
    if is_frame(content):
        content = content.to_csv(index=False, lineterminator="\n")
    if not isinstance(content, str | bytes):
        raise AuthorError(f"The file {name} must be text, bytes or a DataFrame.")
    return content.encode() if isinstance(content, str) else content
