"""Probes that run a test's statements among the student's names."""

import ast
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.observe import describe, is_out_of_memory
from grader.checks.probes.probe import Probe
from grader.checks.probes.value_kinds import TooLarge
from grader.checks.probes.values import plain
from grader.checks.probes.watching.output import Output, captured_output

_FILE = "<test>"


@dataclass(frozen=True)
class Evaluate(Probe):
    """Run statements in order. Each one that is an expression gives an outcome, its value."""

    steps: tuple[str, ...]

    needs_name = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        names, outcomes = dict(namespace), []
        with _testing():
            try:
                for step in self.steps:
                    if isinstance(ast.parse(step).body[0], ast.Expr):
                        outcomes.append(Outcome(plain(eval(compile(step, _FILE, "eval"), names))))
                    else:
                        exec(compile(step, _FILE, "exec"), names)
            except TooLarge:
                raise
            except (Exception, SystemExit) as error:
                outcomes.append(_raised(error))
        return Observation("ok", _reads_a_gap("\n".join(self.steps), namespace), tuple(outcomes))

    def idle_answer(self) -> None:
        return None

    def preview(self, expected: Observation) -> list[str]:
        return list(self.steps)


@dataclass(frozen=True)
class RunTest(Probe):
    """Run a whole test. Unlike other probes it holds expected values, in its assertions."""

    code: str
    echo: bool = False
    """Whether to report what it prints and the value of each expression, as a doctest sees them."""
    in_place: bool = False
    """Whether the student's functions see the names that it sets or deletes while it runs."""
    scores: bool = False
    """Whether to report the value of its last line, if that is a number."""

    needs_name = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        before: dict[str, Any] = dict(namespace)
        names = namespace if self.in_place and isinstance(namespace, dict) else dict(before)
        with _testing() as output:
            try:
                shown = self._run(names)
                printed = output.take()[0] if self.echo else ""
                outcome = Outcome({"finished": True, "printed": printed, "shown": shown})
            except (Exception, SystemExit) as error:
                outcome = _raised(error)
            finally:
                for name in names.keys() - before.keys():
                    del names[name]
                names.update(before)
        return Observation("ok", _reads_a_gap(self.code, namespace), (outcome,))

    def _run(self, names: dict[str, Any]) -> str:
        shown = ""
        body = ast.parse(self.code).body
        for statement in body:
            if self.scores and statement is body[-1] and isinstance(statement, ast.Expr):
                value = eval(compile(ast.Expression(statement.value), _FILE, "eval"), names)
                is_score = isinstance(value, Real) and not isinstance(value, bool)
                return repr(float(value)) if is_score else ""
            if not (self.echo and isinstance(statement, ast.Expr)):
                exec(compile(ast.Module([statement], []), _FILE, "exec"), names)
                continue
            value = eval(compile(ast.Expression(statement.value), _FILE, "eval"), names)
            if value is not None:
                print(text := repr(value))
                shown += f"{text}\n"
        return shown

    def idle_answer(self) -> None:
        return None

    def preview(self, expected: Observation) -> list[str]:
        return self.code.split("\n")


@contextmanager
def _testing() -> Iterator[Output]:
    """A test that draws random inputs draws the same ones for everyone, and again in a regrade."""
    random.seed(0)
    np.random.seed(0)
    with captured_output() as output:
        yield output


def _raised(error: BaseException) -> Outcome:
    if is_out_of_memory(error):
        raise MemoryError from None
    return Outcome(None, describe(error))


def _reads_a_gap(code: str, namespace: Mapping[str, Any]) -> bool:
    read = (node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return any(namespace.get(name) is Ellipsis for name in read)
