"""The probes and expected observations of one question for one variant."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import numpy as np

from grader.errors import AuthorError
from grader.judge.author_code import blame_author
from grader.judge.solution import Code, run_solution
from grader.probes.observation import Observation, observation_from_json, observation_to_json
from grader.probes.observe import observe
from grader.probes.spec import Probe, Read, probe_from_json, probe_to_json
from grader.questions.answer_type import Case, Verdict
from grader.questions.model import Mistake, Params, Part, Question
from grader.questions.variant import Variant

FORMAT = 1


class AnswerKey:
    """Works everything out on first use, unless `restore` has supplied it from an earlier run."""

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
    ) -> None:
        """`uses` lists every question that this one builds on, in the order they run."""
        self.question_id, self.spec, self.folder = question_id, spec, folder
        self.params, self.seed, self.label, self.uses = params, seed, label, tuple(uses)
        self.code, self.files = code, files
        self.parts = {part.name: part for part in spec.parts if not part.type.marked_by_hand}
        self.mistakes_seen: dict[tuple[str, Mistake], Observation] = {}
        self._saved: dict[str, dict[str, Any]] = {name: {} for name in self.parts}
        self._probes: dict[str, Probe] = {}
        self._expected: dict[str, Observation] = {}
        self._namespace: dict[str, Any] | None = None
        self._data: str | None = None

    @property
    def variant(self) -> Variant:
        return Variant(self.params, self._solved, self.folder)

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
        saved = self._saved[name]
        if "probe" not in saved:
            rng = np.random.default_rng([self.seed, *name.encode()])
            with self.blame(f"Drawing the inputs of {name}"):
                saved["probe"] = probe_to_json(self.parts[name].type.probe(name, self.variant, rng))
        return saved["probe"]

    def expected(self, name: str) -> Observation:
        if name not in self._expected:
            saved = self._saved[name].get("expected")
            self._expected[name] = (
                observation_from_json(saved) if saved else self._observe_solution(self.parts[name])
            )
        return self._expected[name]

    def reference(
        self, name: str, namespace: Mapping[str, Any], is_mistake: bool = False
    ) -> Observation:
        """What a student's answer is compared with, if `namespace` holds the other answer."""
        return observe(
            self.parts[name].type.reference_probe(self.probe(name), is_mistake), namespace
        )

    def own_verdict(self, name: str) -> Verdict:
        """What the solution earns when it is probed as a student's work would be."""
        case = Case(self.probe(name), self.expected(name), self.variant)
        read = isinstance(case.probe, Read)
        seen = case.expected if read else observe(case.probe, self.namespace())
        with self.blame(f"Judging {name}"):
            verdict = self.parts[name].type.verdict(seen, case)
        self._saved[name]["sound"] = verdict.status == "correct"
        return verdict

    def is_sound(self, name: str) -> bool:
        """Whether the solution passes its own test."""
        if "sound" not in self._saved[name]:
            self.own_verdict(name)
        return self._saved[name]["sound"]

    def namespace(self) -> dict[str, Any]:
        """The live solution, run once."""
        if self._namespace is None:
            self._namespace = self.run()
        return self._namespace

    def run(
        self,
        answers: Mapping[str, Any] | None = None,
        code: Mapping[str, Sequence[Code]] | None = None,
    ) -> dict[str, Any]:
        """Run the solution afresh: with `answers` put in, or with other `code`, by question."""
        keys, other = (*self.uses, self), code or {}
        cells = [cell for key in keys for cell in other.get(key.question_id, key.code())]
        return run_solution(cells, self._data_paths(), self.label, answers or {})

    def blame(self, doing: str) -> Any:
        """A context in which an exception is reported as the author's mistake."""
        return blame_author(self.folder / "question.py", self.label, doing)

    def save(self) -> str:
        """Every probe and expected observation, as text for `restore`."""
        parts = {
            name: {
                "probe": self.probe_json(name),
                "expected": saved.get("expected") or observation_to_json(self.expected(name)),
                "sound": self.is_sound(name),
            }
            for name, saved in self._saved.items()
        }
        return json.dumps({"format": FORMAT, "parts": parts}, separators=(",", ":"))

    def restore(self, text: str) -> None:
        self._saved = json.loads(text)["parts"]

    def _solved(self, name: str) -> Any:
        holder = self.holder_of(name)
        saved = holder._saved[name] if holder else {}
        if holder and "expected" in saved and saved["probe"]["kind"] == "Read":
            return holder.expected(name).value
        return self.namespace()[name]

    def _data_paths(self) -> dict[str, str]:
        files = {name: data for key in (*self.uses, self) for name, data in key.files().items()}
        if not files:
            return {}
        if self._data is None:
            self._data = tempfile.mkdtemp(prefix="grader-data-")
            # Unlike `weakref.finalize`, this also runs when a worker process ends.
            Finalize(self, shutil.rmtree, (self._data, True), exitpriority=0)
            for name, data in files.items():
                Path(self._data, name).write_bytes(data)
        return {name: str(Path(self._data, name)) for name in files}

    def _observe_solution(self, part: Part) -> Observation:
        seen = self.reference(part.name, self.namespace())
        if seen.state == "ok":
            return seen
        problem = f"gives no usable {part.name} ({seen.failure or seen.state})"
        if seen.state == "undefined":
            problem = f"never sets {part.name}, which question.py lists as a part"
        raise AuthorError(
            f"The solution {problem}.", self.folder / "solution.py.j2", None, self.label
        )
