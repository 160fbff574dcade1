"""A whole program, run once for each input and compared by what it prints and writes."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

from numpy.random import Generator, default_rng

from grader.checks.answers.compare.code_rules import CodeRules, code_rules
from grader.checks.answers.compare.dialogue import Leniency, is_dialogue, screen
from grader.checks.answers.compare.outcomes import CORRECT, GARBLED, new_seed
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.texts import files_difference
from grader.checks.answers.compare.tolerance import Tolerance
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.runs import Runs
from grader.checks.probes.spec import Probe
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

MakeInputs = Callable[[Variant, Generator], Sequence[Any]]
Run = tuple[str, Sequence[str], Mapping[str, str | bytes]]
_FILE_NAME = re.compile(r"\w[\w .-]{0,99}")


@dataclass(frozen=True)
class Program(AnswerType):
    inputs: Mapping[str, MakeInputs]
    leniency: Leniency
    code: CodeRules

    is_program: ClassVar[bool] = True

    def probe(self, name: str, variant: Variant, rng: Generator) -> Runs:
        seed, drawn = new_seed(rng), {}
        for option, make in self.inputs.items():
            # Equal generators let `stdin` and `files` draw the same things.
            drawn[option] = listed = make(variant, default_rng(seed))
            if not isinstance(listed, list | tuple) or not listed:
                raise AuthorError(f"{name}: {option} must give a list, with one item for each run.")
        if len(counts := {len(each) for each in drawn.values()}) > 1:
            raise AuthorError(f"{name}: {' and '.join(drawn)} must give lists of one length.")
        runs = [
            _run(name, **{option: listed[at] for option, listed in drawn.items()})
            for at in range(max(counts, default=1))
        ]
        return Runs(name, runs, new_seed(rng), self.code.sought)

    def form(self, variant: Variant) -> Form:
        return Form("a program", "True")

    def instructions(self, name: str) -> list[str]:
        run = f"`{name}` is a program: all the code from here to the self-check, run from the top."
        if self.inputs:
            run += " It is tested on other input than yours."
        prompts = "The prompts of `input()` must match too." * self.leniency.prompts
        return [run, *filter(None, [prompts]), *self.code.sentences(name)]

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        return True

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Runs)
        runs = case.probe.runs
        if len(seen.outcomes) != len(runs) or not all(is_dialogue(o.value) for o in seen.outcomes):
            return GARBLED
        trials = zip(runs, seen.outcomes, case.expected.outcomes, strict=True)
        wrong = next(filter(None, (self._fault(*each, case) for each in trials)), None)
        right = replace(CORRECT, answer=f"Right on all {len(runs)} test runs.")
        return self.code.enforce(wrong or right, seen, case)

    def _fault(self, run: Run, got: Outcome, want: Outcome, case: Case) -> Verdict | None:
        name, given = case.probe.name, _described(run)
        if not case.is_mistake and (want.raised or want.effects.cut):
            problem = f"raised {want.raised}" if want.raised else "prints or writes too much"
            raise AuthorError(f"{given}the solution of {name} {problem}.")
        command = shlex.join(["python", f"{name}.py", *run[1]])
        mismatch = self.leniency.mismatch(got.value, want.value)
        files = files_difference(got.effects.files, want.effects.files, Rules(), False)
        raised = got.raised
        if (raised and raised.type) != (want.raised and want.raised.type):
            is_eof = raised and raised.type == "EOFError"
            text = "it asks for more input than there is" if is_eof else f"it raised {raised}"
            verdict, mismatch = Verdict("error", feedback=f"{text}.", failure=raised), None
        elif got.effects.cut:
            verdict = Verdict("unreadable", feedback="it prints or writes far too much.")
        elif mismatch:
            verdict = Verdict("wrong", feedback=mismatch.sentence)
        elif files:
            verdict = Verdict(
                files.status, feedback=f"{files.sentence[0].lower()}{files.sentence[1:]}"
            )
        else:
            return None
        text = given + verdict.feedback
        answer = screen(command, got.value, mismatch.row if mismatch else None)
        return replace(
            verdict,
            feedback=text[0].upper() + text[1:],
            answer=answer + (f"\n{raised}" if raised else "") + _listing(run[2], got),
            expected=screen(command, want.value, mismatch.expected_row if mismatch else None)
            + _listing({}, want),
        )


def _run(name: str, stdin: Any = "", arguments: Any = (), files: Any = None) -> Run:
    if isinstance(stdin, list | tuple):
        stdin = "".join(f"{each}\n" for each in stdin)
    if not isinstance(stdin, str):
        raise AuthorError(f'{name}: each stdin is text such as "3\\n4\\n", or a list of lines.')
    if not isinstance(arguments, list | tuple):
        raise AuthorError(f'{name}: the arguments of each run are a list, such as ["-n", "3"].')
    files = {} if files is None else files
    if not isinstance(files, Mapping) or not all(
        _FILE_NAME.fullmatch(str(file)) and isinstance(content, str | bytes)
        for file, content in files.items()
    ):
        raise AuthorError(f'{name}: the files of each run are like {{"marks.txt": "its text"}}.')
    ending = "\n" if stdin and not stdin.endswith("\n") else ""
    return str(stdin) + ending, [str(each) for each in arguments], dict(files)


def _described(run: Run) -> str:
    typed, arguments, files = run
    given = [
        *[f"the input {show(typed.splitlines(), 150)[1:].removesuffix(']')}"] * bool(typed),
        *[f"the arguments {shlex.join(arguments)[:150]}"] * bool(arguments),
        *(f"the file {name}" for name in files),
    ]
    return f"With {' and '.join(given)}, " if given else ""


def _listing(given: Mapping[str, str | bytes], outcome: Outcome) -> str:
    """The start of each file that the run was given or wrote."""
    written = {name: each.content or b"" for name, each in outcome.effects.files.items()}
    listing = ""
    for name, content in list({**given, **written}.items())[:3]:
        text = content if isinstance(content, str) else content[:2_000].decode(errors="replace")
        listing += "\n" + screen(f"head {name}", [["printed", "\n".join(text.split("\n")[:10])]])
    return listing


def program(
    name: str,
    *,
    stdin: MakeInputs | None = None,
    arguments: MakeInputs | None = None,
    files: MakeInputs | None = None,
    prompts: bool = False,
    ignore_case: bool = False,
    ignore_spacing: bool = False,
    tolerance: float | None = None,
    absolute: float | None = None,
    forbid: Sequence[str] = (),
    require: Sequence[str] = (),
    **options: Unpack[PartOptions],
) -> Part:
    """The question's code as a program, which prints and writes what the solution does.

    `stdin`, `arguments` and `files` are functions of `(v, rng)` that give one item for each run.
    With `tolerance` or `absolute`, printed numbers are compared by their values.
    """
    inputs = {"stdin": stdin, "arguments": arguments, "files": files}
    for option, make in inputs.items():
        if make is not None and not callable(make):
            raise AuthorError(f"{name}: write {option}=lambda v, rng: [...], an item for each run.")
    by_value = tolerance is not None or absolute is not None
    numbers = Tolerance(tolerance or 0.0, absolute or 0.0) if by_value else None
    kind = Program(
        {option: make for option, make in inputs.items() if make},
        Leniency(prompts, ignore_case, ignore_spacing, numbers),
        code_rules(name, forbid, require),
    )
    return Part(name, kind, **options)


EXAMPLE = Example(
    "program('adder', stdin=lambda v, rng: ['31\\n44\\n', [-20, 7]], forbid=['eval'])",
    "first = int(input('First? '))\nprint('Sum:', first + int(input('Second? ')))",
    right=[
        "print(f'Sum: {int(input()) + int(input())}  ')",
        "import sys\nprint('Sum:', sum(map(int, sys.stdin)))",
        "def ask_one():\n    print('Number: ', end='')\n    return int(input())\n"
        "if __name__ == '__main__':\n    print('Sum:', ask_one() + ask_one())\n    exit()",
    ],
    wrong=[
        "print('Sum:', input() + input())",
        "print('sum:', int(input()) + int(input()))",
        "print('Sum:', float(input()) + float(input()))",
        "print('Sum:', eval(input()) + eval(input()))",
    ],
    unreadable=["print('Sum' * 100_000)"],
)
