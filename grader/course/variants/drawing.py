"""Drawing an owner's parameters from the course secret."""

import hmac
import inspect
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from grader.checks.judge import hosts
from grader.checks.judge.author_code import blame_author
from grader.checks.probes.values import dumps
from grader.checks.questions.model import Params, Shared
from grader.checks.questions.variant import Variant
from grader.course.assignment import Assignment
from grader.course.bank import BankQuestion
from grader.course.sandboxed import in_sandbox, runs_here
from grader.course.variants.checks import Fault, chance_leaks, faults
from grader.course.variants.paper import Drawn, Paper, as_draws, draw_name, sources_of
from grader.errors import AuthorError

ORIGINAL = "original"
QUESTION_TRIES = 12
"""How often a question is drawn again before what it builds on is drawn again too."""
ROUNDS = 6
_SAME_LEAKS = 3


def original_paper(assignment: Assignment) -> Paper:
    """The printed worksheet's numbers, the same in every course."""
    return draw_paper(assignment, b"", ORIGINAL)


def draw_paper(assignment: Assignment, secret: bytes, owner: str) -> Paper:
    """The first draw of every question, unchecked and not stored."""
    draws = (question.spec.draw for question in assignment.questions if question.uses)
    if any(draw and _wants_variant(draw) for draw in draws):  # It may read a solution.
        stored = in_sandbox(assignment, _first_draws, assignment, secret, owner)
    else:
        stored = _first_draws(assignment, secret, owner)
    return Paper(assignment, owner, as_draws(stored))


def _first_draws(assignment: Assignment, secret: bytes, owner: str) -> dict[str, tuple[str, int]]:
    paper = Paper(assignment, owner, {})
    for question in assignment.questions:
        _draw_shared(paper, secret, question, {})
        paper.assign(question, _draw(paper, secret, question, question, 0))
    return paper.stored_draws


def sound_paper(
    assignment: Assignment,
    secret: bytes,
    owner: str,
    fixed: Mapping[str, Drawn] | None = None,
    one_of_many: bool = False,
) -> Paper:
    """A paper that passes every check, found by drawing again whatever is not `fixed`."""
    stored = Paper(assignment, owner, fixed or {}).stored_draws
    # With pools, one paper cannot show what its questions would do to the others.
    shares = one_of_many and assignment.narrowed_from is None and not runs_here()
    work = _sound_draws_in_turn if shares else sound_draws
    draws, saved = in_sandbox(assignment, work, assignment, secret, owner, stored, shares=shares)
    paper = Paper(assignment, owner, as_draws(draws))
    paper.saved = saved
    return paper


def sound_draws(
    assignment: Assignment, secret: bytes, owner: str, stored: Mapping[str, tuple[str, int]]
) -> tuple[dict[str, tuple[str, int]], dict[str, str]]:
    """The work of `sound_paper`, for the sandbox. Gives the draws and the saved keys."""
    paper = _sound(assignment, secret, owner, as_draws(stored))
    return paper.stored_draws, paper.save_new_keys()


def _sound(assignment: Assignment, secret: bytes, owner: str, fixed: Mapping[str, Drawn]) -> Paper:
    rounds: dict[str, int] = {}
    for _ in range(ROUNDS):
        paper = Paper(assignment, owner, fixed)
        for question in assignment.questions:
            if found := _settle(paper, secret, question, fixed, rounds):
                break
        else:
            return paper
        free = [name for name in map(draw_name, sources_of(question)) if name not in fixed]
        if owner == ORIGINAL or not set(free) - {draw_name(question)}:
            break
        rounds |= {name: rounds.get(name, 0) + 1 for name in free}
    mend = "Mend the question"
    if draw_name(question) in fixed:
        mend = "These numbers were already handed out, so they stay. Mend the solution or its parts"
    causes = " ".join(map(str, found))
    raise AuthorError(
        f"{causes} {mend}; `grader verify` shows how often this happens.",
        question.folder / "question.py",
        variant=owner,
    )


def _sound_draws_in_turn(
    assignment: Assignment, secret: bytes, owner: str, stored: Mapping[str, tuple[str, int]]
) -> tuple[dict[str, tuple[str, int]], dict[str, str]]:
    """As `sound_draws`, in a process that may go on to other owners.

    A solution can leave settings behind, such as numpy's print options. So the process's first
    paper is worked out once more, from its last question to its first, and it takes no other
    unless that gives the same.
    """
    paper = _sound(assignment, secret, owner, as_draws(stored))
    if not hosts.is_kept():
        again = Paper(assignment, owner, paper.draws).keys
        with suppress(AuthorError):
            if all(again[name].expects_as(paper.key(name)) for name in reversed(again)):
                hosts.keep_process()
    for key in paper.keys.values():
        key.leaves_nothing = hosts.is_kept()
    return paper.stored_draws, paper.save_new_keys()


def _settle(
    paper: Paper,
    secret: bytes,
    question: BankQuestion,
    fixed: Mapping[str, Drawn],
    rounds: Mapping[str, int],
) -> list[Fault]:
    """Give `question` numbers that pass its checks, or return the faults of the last try."""
    name = draw_name(question)
    _draw_shared(paper, secret, question, rounds)
    if name in fixed:
        return faults(paper, question.id)
    # With no draw of its own, only a question's probe inputs change from one try to the next.
    tries = QUESTION_TRIES if question.spec.draw and paper.owner != ORIGINAL else 2
    found: list[Fault] = []
    history: list[Fault] = []
    may_start_over = not rounds and any(
        draw_name(s) not in fixed for s in sources_of(question)[:-1]
    )
    for attempt in range(tries):
        number = rounds.get(name, 0) * QUESTION_TRIES + attempt
        paper.assign(question, _draw(paper, secret, question, question, number))
        # Such a leak may rest on an earlier draw, and then comes with every try.
        again = chance_leaks(paper, question.id) if found and found[0].by_chance else []
        if not (found := again or faults(paper, question.id)):
            break
        history.append(found[0])
        if may_start_over and _is_stuck(paper, history):
            break
    return found


def _is_stuck(paper: Paper, history: list[Fault]) -> bool:
    """Whether the last tries all leaked one long number, which must rest on an earlier draw."""
    last = history[-1]
    if not last.by_chance or history[-_SAME_LEAKS:] != [last] * _SAME_LEAKS:
        return False
    answer = paper.key(paper.assignment.question_of(last.part)).expected(last.part).value
    return isinstance(answer, float) and round(answer, 2) != answer


def _draw_shared(
    paper: Paper, secret: bytes, question: BankQuestion, rounds: Mapping[str, int]
) -> None:
    for shared in question.shared:
        if (name := draw_name(shared)) not in paper.draws:
            paper.assign(shared, _draw(paper, secret, question, shared, rounds.get(name, 0)))


def _draw(
    paper: Paper, secret: bytes, question: BankQuestion, source: BankQuestion | Shared, attempt: int
) -> Drawn:
    def keyed(purpose: str) -> int:
        label = [purpose, paper.assignment.name, draw_name(source), paper.owner, attempt]
        return int.from_bytes(hmac.digest(secret, json.dumps(label).encode(), "sha256"))

    spec = source if isinstance(source, Shared) else source.spec
    file = question.folder / "question.py"
    with blame_author(file, paper.owner, "The draw"):
        if spec.original is not None and (paper.owner == ORIGINAL or spec.draw is None):
            params = spec.original
        elif spec.draw is None:
            params = {}
        else:
            arguments: list[object] = [np.random.default_rng(keyed("parameters"))]
            if _wants_variant(spec.draw):
                arguments.append(_seen_by(paper, source))
            draw = partial(spec.draw, *arguments)
            if runs_here() and isinstance(source, BankQuestion) and source.uses:
                # Among the data files, which the used question's functions may read.
                params = paper.key(source.uses[-1].id).call("The draw", draw)
            else:
                params = draw()
        return Drawn(_as_text(params, file), keyed("probes") % 2**63)


def _wants_variant(draw: object) -> bool:
    assert callable(draw)
    parameters = inspect.signature(draw).parameters.values()
    return sum(each.default is each.empty for each in parameters) > 1


def _seen_by(paper: Paper, source: BankQuestion | Shared) -> Variant:
    if isinstance(source, Shared):
        return Variant({})

    def solved(name: str) -> object:
        for used in reversed(source.uses):
            if name in (namespace := paper.key(used.id).namespace()):
                return namespace[name]
        raise KeyError(name)

    return Variant(paper.params_of(sources_of(source)[:-1]), solved, source.folder)


def _as_text(params: Params, file: Path) -> str:
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise AuthorError('Parameters are a dictionary by name, such as {"n": 5}.', file)
    text = dumps(params)
    if '{"opaque":' in text:
        names = [name for name, value in params.items() if '{"opaque":' in dumps(value)]
        raise AuthorError(
            f"The parameter {', '.join(names)} cannot be stored. Use numbers, text, dates, "
            "containers, arrays or DataFrames.",
            file,
        )
    return text
