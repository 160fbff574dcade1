"""Both halves of a check inside stock otter's kernel, from what autograder.zip carries."""

import functools
import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.author_code import load_question
from grader.checks.judge.dependencies import steps_of
from grader.checks.judge.earlier_names import formulas_before
from grader.checks.judge.forked import within_limits
from grader.checks.judge.handed_in import restore_programs
from grader.checks.judge.kernel_history import cells_run, run_again
from grader.checks.judge.right_helpers import (
    Slips,
    followed,
    is_function,
    swaps_for,
    with_right_helpers,
)
from grader.checks.judge.solution import Code
from grader.checks.judge.verdicts import judge_part
from grader.checks.mending.candidates import defined_by
from grader.checks.mending.one_edit import could_gain, credited, single_edits, slips_of
from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import observe
from grader.checks.probes.values import encode, loads
from grader.checks.questions.answer_type import Verdict

FORMAT = 3
VERDICTS = "verdicts.jsonl"
"""Written in the support folder, for the feedback of `grade --engine otter`."""
_SMALL_VALUE = 2000
_WHOLE_RUN = 3
"""Running all the cells again may take this many times as long as one follow-through."""


class Session:
    """One submission's checks. `support` holds `paper.json` and the questions under `bank/`."""

    def __init__(self, support: Path) -> None:
        paper = json.loads((support / "paper.json").read_text(encoding="utf-8"))
        self.log = support / VERDICTS
        self.keys: dict[str, AnswerKey] = {}
        self.accepted: dict[str, list[str]] = paper["accepted"]
        self.limits: list[float] = paper["limits"]
        self.seen: dict[str, Observation] = {}
        self.verdicts: dict[str, Verdict] = {}
        self._folder = support.parents[1]
        self._restored: set[str] = set()
        params = {name: loads(text) for name, text in paper["draws"].items()}
        data = {name: _data_file(support, name, sha) for name, sha in paper["files"].items()}
        for path, name in paper["left_out"].items():
            (support / "bank" / path).parent.mkdir(parents=True, exist_ok=True)
            (support / "bank" / path).write_bytes(data[name])
        for entry in paper["questions"]:
            key = AnswerKey(
                question_id=entry["id"],
                spec=load_question(support / "bank", Path(entry["path"]))[0],
                folder=support / "bank" / entry["path"],
                params={k: v for name in entry["draws"] for k, v in params[name].items()},
                seed=entry["seed"],
                label=paper["owner"],
                code=functools.partial(_code, entry["code"]),
                files={name: data[name] for name in entry["files"]}.copy,
                uses=[self.keys[used] for used in entry["uses"]],
            )
            key.restore(entry["key"])
            self.keys[entry["id"]] = key

    def verdict(self, name: str, namespace: Mapping[str, Any]) -> Verdict:
        """Judged once, however many of the part's test cases ask."""
        if name not in self.verdicts:
            key = self._key_of(name)
            self._restore_programs(key.question_id, namespace)
            for each in formulas_before(key, name):
                self.verdict(each, namespace)
            seen = self.seen[name] = self._observe(name, namespace)
            part, accepted = key.parts[name], self.accepted.get(name, ())
            judge = functools.partial(judge_part, key, part, seen, accepted=accepted)
            verdict = self.verdicts[name] = judge(self.seen, follow=False)
            if part.follows and verdict.status not in ("correct", "grader-fault"):
                self._follow(name, judge, namespace)
            verdict = self.verdicts[name]
            if could_gain(part, verdict) and self._is_one_edit_away(name, namespace):
                self.verdicts[name] = credited(part, verdict)
            self._record(name, seen)
        return self.verdicts[name]

    def _is_one_edit_away(self, name: str, namespace: Any) -> bool:
        key, (seconds, memory) = self._key_of(name), self.limits
        helpers = Slips(lambda: cells_run(namespace), self.verdicts).to_swap(key, name)
        steps = [step for cell in cells_run(namespace) for step in steps_of(cell)]
        swaps = swaps_for(key, helpers)
        slips = slips_of(steps, key, name, swaps)
        # Without a fork, the solution's function would stay behind in the student's namespace.
        if slips is None or not slips.edits or not hasattr(os, "fork"):
            return False
        probe = single_edits(slips)

        def search() -> Any:
            exec("\n".join(swaps.values()), namespace)
            return observe(probe, namespace).value[0]

        def passes(fix: Any) -> bool:
            code = {defined_by(step): source for step, source in slips.code(fix).items()}
            seen = self._observe(name, run_again(namespace, swaps | code))
            accepted = self.accepted.get(name, ())
            return judge_part(key, key.parts[name], seen, {}, accepted).status == "correct"

        fixes = slips.fixes(within_limits(search, probe.seconds, memory))
        proofs = (functools.partial(passes, fix) for fix in fixes)
        return any(within_limits(proof, _WHOLE_RUN * seconds, memory) for proof in proofs)

    def _follow(
        self, name: str, judge: Callable[[Mapping[str, Observation]], Verdict], namespace: Any
    ) -> None:
        key, slips = self._key_of(name), Slips(lambda: cells_run(namespace), self.verdicts)
        before = followed(key, name)
        for each in before:  # Otter tests a script's parts in alphabetical order.
            self.verdict(each, namespace)
        withheld = [each for each in before if slips.is_invented(key, each)]
        earlier = {each: seen for each, seen in self.seen.items() if each not in withheld}
        verdict = self.verdicts[name]
        if verdict.status in ("wrong", "partial"):
            verdict = within_limits(lambda: judge(earlier), *self.limits) or verdict
            self.verdicts[name] = verdict
        if not (helpers := slips.to_swap(key, name)):
            return

        def swapped() -> Verdict:
            names = run_again(namespace, swaps_for(key, helpers))
            values = [each for each in before if each in earlier and not is_function(key, each)]
            seen = {each: self._observe(each, names) for each in (*values, name)}
            return judge_part(key, key.parts[name], seen[name], seen, self.accepted.get(name, ()))

        seconds, memory = self.limits
        if again := within_limits(swapped, _WHOLE_RUN * seconds, memory):
            self.verdicts[name] = with_right_helpers(verdict, again, helpers)

    def _key_of(self, name: str) -> AnswerKey:
        return next(key for key in self.keys.values() if name in key.parts)

    def _restore_programs(self, question: str, namespace: Any) -> None:
        if programs := {q: key.spec.program for q, key in self.keys.items() if key.spec.program}:
            work = self._folder, list(self.keys), programs, self._givens
            self._restored |= restore_programs(*work, question, self._restored, namespace)

    def _givens(self, question: str) -> list[str]:
        return [cell.source for cell in self.keys[question].code() if not cell.hidden]

    def _observe(self, name: str, namespace: Mapping[str, Any]) -> Observation:
        try:
            return observe(self._key_of(name).probe(name), namespace)
        except MemoryError:
            return Observation("out-of-memory")

    def _record(self, name: str, seen: Observation) -> None:
        value = encode(seen.value)
        small = len(json.dumps(value)) <= _SMALL_VALUE
        entry = {"name": name, "value": value if small else None, **asdict(self.verdicts[name])}
        raised = filter(None, (seen.failure, *(each.raised for each in seen.outcomes)))
        entry["raised"] = [asdict(failure) for failure in raised if failure.trouble][:20]
        with self.log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")


def _code(cells: list[list[Any]]) -> list[Code]:
    return [Code(file, source, *map(tuple, lines)) for file, source, *lines in cells]


def _data_file(support: Path, name: str, sha256: str) -> bytes:
    """As it was handed out. The work may have changed the copy in its own folder."""
    work = support.parents[1]
    for folder in (work.parent / "source" / "files", work / "files", work):
        with suppress(OSError):
            if hashlib.sha256(content := (folder / name).read_bytes()).hexdigest() == sha256:
                return content
    raise RuntimeError(f"GRADER FAULT, not the student's: files/{name} is missing or changed")


@functools.cache
def session(support: str) -> Session:
    return Session(Path(support))


def credit(support: str, name: str, namespace: Mapping[str, Any]) -> float:
    verdict = session(support).verdict(name, namespace)
    if verdict.status == "grader-fault":
        raise RuntimeError(f"GRADER FAULT, not the student's: {verdict.detail['fault']}")
    return verdict.credit
