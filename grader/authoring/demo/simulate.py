"""Simulated work on any worksheet, made from its solution and its named mistakes."""

import ast
from dataclasses import replace
from random import Random

from grader.authoring.verify.mutants import mutants_of
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.solution import Code, parse_cell
from grader.checks.judge.verdicts import applies, mistaken_answer
from grader.checks.probes.spec import Read
from grader.course.cells import Worksheet, WorksheetCell
from grader.course.filters import py
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.errors import AuthorError

_TRIES = 5


def simulated_work(
    worksheet: Worksheet, paper: Paper, rng: Random, slips: float, gaps: float = 0
) -> Worksheet:
    """`worksheet` as a student hands it in; write it out with `solved=True`.

    Each question is left blank with the chance `gaps`, or else has a slip with the chance `slips`.
    """
    seed = rng.getrandbits(64)
    task = _filled_in, worksheet.cells, paper, seed, slips, gaps
    solved = in_sandbox(paper.assignment, *task, leaves_nothing=paper.leaves_nothing)
    return replace(worksheet, cells=solved)


def _filled_in(
    handed_out: tuple[WorksheetCell, ...], paper: Paper, seed: int, slips: float, gaps: float
) -> tuple[WorksheetCell, ...]:
    cells, rng = [cell for cell in handed_out if cell.role != "worked"], Random(seed)
    skipped: set[str] = set()
    slipped: dict[str, list[Code]] = {}
    for question_id, key in paper.keys.items():
        own = [at for at, cell in enumerate(cells) if cell.question == question_id]
        # Code that built on a blank answer would raise, which is an accident and not a slip.
        if rng.random() < gaps or skipped & {used.question_id for used in key.uses}:
            skipped.add(question_id)
            for at in own:
                cells[at] = replace(cells[at], solved=cells[at].source)
        elif rng.random() < slips:
            graded = [at for at in own if cells[at].role in ("given", "answer")]
            slipped[question_id] = _with_slip(paper, key, slipped, rng)
            for at, code in zip(graded, slipped[question_id], strict=True):
                cells[at] = replace(cells[at], solved=code.source)
    return tuple(cells)


def with_endless_loop(worksheet: Worksheet) -> Worksheet:
    """The first function that the student writes never returns. With none, a cell never ends."""
    answers = [cell for cell in worksheet.cells if cell.role == "answer"]
    victim, source = answers[-1], f"{answers[-1].solved}\nwhile True:\n    pass"
    names = {name for parts in worksheet.parts.values() for name in parts}
    for cell in reversed(answers):
        tree = parse_cell(cell.solved)
        graded = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in names]
        if graded:
            graded[0].body = ast.parse("while True:\n    pass").body
            victim, source = cell, ast.unparse(tree)
            break
    cells = (replace(cell, solved=source) if cell is victim else cell for cell in worksheet.cells)
    return replace(worksheet, cells=tuple(cells))


def _with_slip(
    paper: Paper, key: AnswerKey, slipped: dict[str, list[Code]], rng: Random
) -> list[Code]:
    """The question's code with one wrong edit. It still runs, and so does what builds on it."""
    affected = [each for each in paper.keys.values() if each is key or key in each.uses]
    for turn in range(_TRIES):
        code = (_named_mistake(key, rng) if rng.random() < 0.6 else None) or _mutated(key, rng)
        try:
            for each in affected:
                each.run(f"slip {key.seed} {turn}", code={**slipped, key.question_id: code})
        except AuthorError:
            continue
        return code
    return list(key.code())


def _named_mistake(key: AnswerKey, rng: Random) -> list[Code] | None:
    possible = [
        (name, mistake)
        for name, part in key.parts.items()
        if isinstance(key.probe(name), Read)
        for mistake in part.mistakes
        if applies(key, part, mistake)
    ]
    if not possible:
        return None
    # Some mistakes are much commoner than others.
    name, mistake = rng.choices(possible, [1 / n for n in range(1, len(possible) + 1)])[0]
    statement = f"{name} = {py(mistaken_answer(key, key.parts[name], mistake))}"
    code = list(key.code())
    for at, cell in reversed(list(enumerate(code))):
        for node in reversed(parse_cell(cell.source).body):
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
                lines = cell.source.split("\n")
                lines[node.lineno - 1 : node.end_lineno] = [statement]
                code[at] = replace(cell, source="\n".join(lines))
                return code
    return None


def _mutated(key: AnswerKey, rng: Random) -> list[Code]:
    code = list(key.code())
    # An edit that loops for ever would be stopped, but only after a wait.
    mutants = [each for each in mutants_of(code) if "while " not in each.source]
    if mutants:
        mutant = rng.choice(mutants)
        code[mutant.cell] = replace(code[mutant.cell], source=mutant.source)
    return code
