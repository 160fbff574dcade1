"""The probes and expected observations of one question for one variant."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from grader.checks.judge.author_code import blame_author
from grader.checks.judge.facts import Facts, fingerprint, is_error, packed, unpacked
from grader.checks.judge.hosts import Workspace, new_workspace
from grader.checks.judge.programs import deferred
from grader.checks.judge.runs import Runs, Which
from grader.checks.judge.solution import Code
from grader.checks.probes.kinds import probe_from_json
from grader.checks.probes.observation import Observation, observation_from_json, observation_to_json
from grader.checks.probes.spec import Probe, Read, probe_to_json
from grader.checks.questions.answer_type import Case, Form, Verdict
from grader.checks.questions.model import Mistake, Params, Question
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError, OverLimit

T = TypeVar("T")

FORMAT = 3
_REFERENCE_SCALE = 4
"""A solution's probe may make this many times the draws of a student's, so it has longer."""


class AnswerKey:
    """Works each fact out on first use, unless an earlier run or `fetch` has supplied it.

    The solution runs twice at most: once to be observed, as a student's work is, and once for
    the author's functions to read. So nothing that they do can change an expected value.
    """

    def __init__(
        self,
        *,
        question_id: str,
        spec: Question,
        folder: Path,
        params: Params,
        seed: int,
        label: str,
        code: Callable[[], Sequence[Code]],
        files: Callable[[], Mapping[str, bytes]],
        uses: Sequence["AnswerKey"] = (),
        fetch: Callable[[], None] = lambda: None,
        project: Callable[[], Mapping[str, bytes]] = dict,
    ) -> None:
        """`uses` lists every question that this one builds on, in the order they run."""
        self.question_id, self.spec, self.folder = question_id, spec, folder
        self.params, self.seed, self.label, self.uses = params, seed, label, tuple(uses)
        self.code, self.files, self._fetch = code, files, fetch
        self.project = project
        """The files of its project, with their gaps filled."""
        judged = (part for part in spec.parts if not part.type.otter_name)
        self.variant = Variant(params, self._solved, folder)
        self._file = folder / "question.py"
        self.parts = {part.name: part for part in judged if not part.type.marked_by_hand}
        self.facts: Facts = {name: {} for name in self.parts}
        self.data: dict[str, bytes] | None = None
        """This variant's own data files, once they are made. They are saved with the facts."""
        self.leaves_nothing = False
        """Whether its solution was seen to leave nothing behind that changes a later run."""
        self.runs = Runs(self)
        self.mistakes_seen: dict[tuple[str, Mistake], Observation] = {}
        self._probes: dict[str, Probe] = {}
        self._expected: dict[str, Observation] = {}
        self._own_seen: dict[str, Observation] = {}
        self._labels: Counter[str] = Counter()

    @property
    def variant_without_solution(self) -> Variant:
        """For what the solution itself depends on, such as its data files."""
        return Variant(self.params, None, self.folder)

    @property
    def answers(self) -> dict[str, Any]:
        """The answers that are values, by name."""
        read = [name for name in self.parts if isinstance(self.probe(name), Read)]
        return {name: self.expected(name).value for name in read}

    def holder_of(self, name: str) -> "AnswerKey | None":
        """This key, or the used one, that has the autograded part `name`."""
        return next((key for key in (self, *self.uses) if name in key.parts), None)

    def probe(self, name: str) -> Probe:
        if name not in self._probes:
            self._probes[name] = probe_from_json(self.probe_json(name))
        return self._probes[name]

    def probe_json(self, name: str) -> dict[str, Any]:
        def draw() -> dict[str, Any]:
            rng = np.random.default_rng([self.seed, *name.encode()])
            return probe_to_json(self.parts[name].type.probe(name, self.variant, rng))

        return self._fact(name, "probe", lambda: self.call(f"Drawing the inputs of {name}", draw))

    def expected(self, name: str) -> Observation:
        fact = self._expected_json(name)
        if name not in self._expected:
            self._expected[name] = observation_from_json(fact)
        return self._expected[name]

    def _expected_json(self, name: str) -> dict[str, Any]:
        return self._fact(name, "expected", lambda: self._observe_solution(name))

    def form(self, name: str) -> Form:
        def ask() -> list[Any]:
            form = self.parts[name].type.form(self.variant)
            if own := self.parts[name].form:
                own = own(self.variant) if callable(own) else own
                form = Form(own.description, f"({form.test}) and ({own.test})", form.names)
            return [form.description, form.test, *([list(form.names)] if form.names else [])]

        return Form(*self._fact(name, "form", lambda: self.call(f"The form of {name}", ask)))

    def is_sound(self, name: str) -> bool:
        """Whether the solution passes its own test."""
        return self._fact(name, "sound", lambda: self.own_verdict(name).status == "correct")

    def case(self, name: str, credit_only: bool = False) -> Case:
        return Case(self.probe(name), self.expected(name), self.variant, credit_only=credit_only)

    def own_verdict(self, name: str) -> Verdict:
        """What the solution earns when it is probed as a student's work would be."""
        case = self.case(name)
        seen = self.observe_again(name) if case.probe.runs_code else case.expected
        verdict = self.judge(name, seen, case)
        self.facts[name]["sound"] = verdict.status == "correct"
        # A formula may name earlier answers, so its text alone does not settle it.
        if verdict.status == "correct" and not hasattr(self.parts[name].type, "written_out"):
            own = verdict.plain()
            said = [own.credit, own.feedback, own.answer, own.expected, own.detail]
            self.facts[name]["own"] = [fingerprint(observation_to_json(seen)), *said]
        return verdict

    def verdict_if_same(self, name: str, sent: Any) -> Verdict | None:
        """The solution's own verdict, for an observation (as JSON) that is just like its own."""
        match self.facts[name].get("own"):
            case [own, credit, feedback, answer, expected, detail] if own == fingerprint(sent):
                return Verdict("correct", credit, feedback, answer, expected, detail=detail)
        return None

    def expects_as(self, other: "AnswerKey") -> bool:
        """Whether both have the same data files, probes and expected results."""

        def essence(key: AnswerKey) -> str:
            return json.dumps([[key.probe_json(n), key._expected_json(n)] for n in key.parts])

        return self.files() == other.files() and essence(self) == essence(other)

    def observe_again(self, name: str) -> Observation:
        """The students' probe on the solution's second run."""
        if name not in self._own_seen:
            self._own_seen[name] = self.observe(self.probe(name), self.solved("again"))
        return self._own_seen[name]

    def namespace(self) -> dict[str, Any]:
        """The live solution, as the author's functions read it."""
        return self.solved("again").namespace

    def solved(self, which: Which) -> Workspace:
        return self.runs.made(which)

    def run(
        self,
        name: str,
        answers: Mapping[str, Any] | None = None,
        code: Mapping[str, Sequence[Code]] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> Workspace:
        """Run the solution afresh: with `answers` put in, or with other `code`, by question.

        Runs of one `name` are the same work: where one was stopped, the others stop at once.
        """
        workspace = new_workspace(f"{self.label} {name}")
        workspace.furnish(files or {})
        if error := self.runs.run(workspace, answers or {}, code or {}, 0):
            raise error
        return workspace

    def runnable(self, code: Sequence[Code]) -> list[tuple[str, str]]:
        """This question's cells as they are run, each with its label. A program is put off."""
        cells = [(f"{self.question_id} {at}", cell.source) for at, cell in enumerate(code, 1)]
        return deferred(self.spec.program, cells) if self.spec.program else cells

    def reference_probe(self, name: str, is_mistake: bool = False) -> Probe:
        return self.parts[name].type.reference_probe(self.probe(name), is_mistake)

    def observe(self, probe: Probe, workspace: Workspace, other: Any = None) -> Observation:
        label, seconds = self._unique(f"observe {probe.name}"), self.parts[probe.name].seconds
        return workspace.observe(label, probe, seconds, _REFERENCE_SCALE, other)

    def observe_answer(self, probe: Probe, answer: Any) -> Observation:
        """What the probe sees of another answer, such as a named mistake's."""
        workspace, names = self.runs.workspace("again"), probe.standing_in(answer, self.namespace)
        if probe.runs_code:  # Code may read and write files.
            workspace.furnish(self.all_files())
            workspace = workspace.branch(f"{self.label} {self.seed} other")
        return self.observe(probe, workspace, names)

    def judge(
        self, name: str, seen: Observation, case: Case, where: Workspace | None = None
    ) -> Verdict:
        """The answer type's verdict. An author's check that runs over its limits leaves doubt."""
        part, doing = self.parts[name], f"Judging {name}"
        with self.blame(doing):
            try:
                return (where or self.runs.workspace("again")).call(
                    self._unique(doing), lambda: part.type.verdict(seen, case), part.seconds
                )
            except OverLimit as error:
                return Verdict.undecided(f"the check was stopped: {error}")

    def call(self, doing: str, action: Callable[[], T]) -> T:
        """Call an author's function under limits. Whatever goes wrong is an `AuthorError`."""
        with self.blame(doing):
            return self.runs.workspace("again").call(self._unique(doing), action, None)

    def staying(self) -> AbstractContextManager[None]:
        """A context for many calls in a row, which saves moving in and out for each."""
        return self.runs.workspace("again").entered()

    def blame(self, doing: str) -> Any:
        """A context in which an exception is reported as the author's mistake."""
        return blame_author(self._file, self.label, doing)

    def work_out(self) -> Facts:
        """Every fact, or the error that stood in its way."""
        for name in self.parts:
            for fact in (self.probe_json, self.expected, self.form, self.is_sound):
                with suppress(AuthorError):
                    fact(name)
        return self.facts

    def save(self, with_data: bool = True) -> str:
        """Every fact, as text for `restore`. Raises the first error among them."""
        for name in self.parts:
            for fact in (self.probe_json, self._expected_json, self.form, self.is_sound):
                fact(name)
        parts = {name: packed(facts) for name, facts in self.facts.items()}
        saved: dict[str, Any] = {"format": FORMAT, "parts": parts}
        if with_data and self.leaves_nothing:
            saved["leaves_nothing"] = True
        if with_data and self.data:
            saved["data"] = {name: content.decode("latin-1") for name, content in self.data.items()}
        return json.dumps(saved, separators=(",", ":"))

    def restore(self, text: str) -> None:
        saved = json.loads(text)
        self.facts, self.leaves_nothing = saved["parts"], saved.get("leaves_nothing", False)
        if "data" in saved:
            self.data = {name: text.encode("latin-1") for name, text in saved["data"].items()}

    def _fact(self, name: str, field: str, work_out: Callable[[], Any]) -> Any:
        if field not in self.facts[name]:
            self._fetch()
        facts = self.facts[name]
        if field not in facts:
            try:
                facts[field] = work_out()
            except AuthorError as error:
                place = [error.file and str(error.file), error.line, error.variant]
                facts[field] = {"error": [error.problem, *place]}
                raise
        facts[field] = unpacked(facts[field])
        if is_error(facts[field]):
            raise AuthorError(*facts[field]["error"])
        return facts[field]

    def _solved(self, name: str) -> Any:
        holder = self.holder_of(name)
        # Where the stored copy will do, most work is judged without running the solution.
        if holder and holder.facts[name].get("copy_will_do") and not self.runs.has_made("again"):
            return holder.expected(name).value
        return self.namespace()[name]

    def _unique(self, label: str) -> str:
        self._labels[label] += 1
        return f"{self._labels[label]} {label}"

    def all_files(self) -> dict[str, bytes]:
        groups = (group for key in (*self.uses, self) for group in (key.files(), key.project()))
        return {name: data for group in groups for name, data in group.items()}

    def _observe_solution(self, name: str) -> dict[str, Any]:
        probe, workspace = self.reference_probe(name), self.solved("observed")
        seen = self.observe(probe, workspace)
        if seen.state == "ok":
            self._expected[name] = seen
            if isinstance(probe, Read) and type(seen.value) is type(workspace.namespace[name]):
                self.facts[name]["copy_will_do"] = True
            return observation_to_json(seen)
        problem = f"gives no usable {name} ({seen.failure or seen.state})"
        if seen.state == "undefined":
            problem = f"never sets {name}, which question.py lists as a part"
            if seen.value:
                problem = f"never sets {seen.value}, which the part {name} uses"
        raise AuthorError(
            f"The solution {problem}.", self.folder / "solution.py.j2", None, self.label
        )
