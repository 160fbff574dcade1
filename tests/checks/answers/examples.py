"""Every answer type's examples, found through `grader._HOMES`, and a course that sets them."""

import ast
import json
from importlib import import_module

import nbformat

import grader
from grader.checks.questions.answer_type import AnswerType
from grader.checks.questions.example import Example
from grader.formats.percent import commented
from tests.authors import enrol, write_question
from tests.conftest import run_cli


def types_in(module):
    classes = (each for each in vars(module).values() if isinstance(each, type))
    return [c for c in classes if issubclass(c, AnswerType) and c.__module__ == module.__name__]


def examples_in(module):
    """A module may hold several, under any names."""
    return {name: each for name, each in vars(module).items() if isinstance(each, Example)}


_HOMES = sorted({home for home in grader._HOMES.values() if home.startswith("checks.answers.")})
_MODULES = {home.rpartition(".")[2]: import_module(f"grader.{home}") for home in _HOMES}
TYPES = {name: module for name, module in _MODULES.items() if types_in(module)}
EXAMPLES = {
    f"{kind}-{name}".lower().replace("_", "-"): example
    for kind, module in TYPES.items()
    for name, example in examples_in(module).items()
}


def question_file(declaration):
    *helpers, part = map(ast.unparse, ast.parse(declaration).body)
    question = part if part.startswith("Question(") else f"Question(parts=[{part}])"
    return "\n".join(["from grader import *", *helpers, f"question = {question}"])


def part_of(example):
    names = {}
    exec(question_file(example.part), names)
    return names["question"].parts[0]


def answers_of(example):
    """Each answer, with the status that it should get."""
    listed = {"correct": example.right, "partial": example.partial, "wrong": example.wrong}
    by_hand = part_of(example).type.marked_by_hand
    return [
        (source, "unmarked" if by_hand else status)
        for status, sources in (listed | {"unreadable": example.unreadable}).items()
        for source in sources
    ]


def write_example(root, name, listed=None):
    """The example as a question, and an assignment of that name that sets it, or else `listed`."""
    example = EXAMPLES[name]
    part = part_of(example)
    cell = f"# %%\n# BEGIN SOLUTION\n{example.solution}\n# END SOLUTION\n"
    if part.type.marked_by_hand:
        cell = f'# %% [markdown] answer="{part.name}"\n{commented(example.solution)}\n'
    given = f"# %%\n{example.given}\n\n" if example.given else ""
    write_question(root, name, given + cell, question_file(example.part), listed)
    with (root / "assignments" / name / "assignment.toml").open("a", encoding="utf-8") as file:
        file.write(f"{example.settings}\n")


def misgraded(root, engine):
    """Grade every answer in the course at `root`, and list those that got another status.

    Examples with the same settings share an assignment, whose nth student gives each one's nth
    answer.
    """
    batches = {}
    for name, example in EXAMPLES.items():
        batches.setdefault(example.settings, []).append(name)
    return [fault for names in batches.values() for fault in _misgraded(root, engine, names)]


def _misgraded(root, engine, names):
    for name in names:
        write_example(root, name, [f"t/{each}" for each in names])
    assignment, answers = names[0], {name: answers_of(EXAMPLES[name]) for name in names}
    students = [f"s{at}" for at in range(max(map(len, answers.values())))]
    enrol(root, *students)
    _run(root, "build", assignment, "--staff")
    folder, wanted = root / f"work-{assignment}", {}
    folder.mkdir()
    for at, student in enumerate(students):
        solved = root / "build" / assignment / "staff" / student / "solution.ipynb"
        notebook = nbformat.read(solved, as_version=4)
        for name in names:
            source, status = answers[name][at % len(answers[name])]
            wanted[student, part_of(EXAMPLES[name]).name] = source, status
            solution = EXAMPLES[name].solution
            (cell,) = (cell for cell in notebook.cells if solution in cell.source)
            cell.source = cell.source.replace(solution, source)
        nbformat.write(notebook, folder / f"{student}.ipynb")
    _run(root, "grade", assignment, folder, "--engine", engine)
    marks = json.loads(_run(root, "marks", assignment, "--json"))
    got = {(m["student"], name): part for m in marks for name, part in m["parts"].items()}
    assert got.keys() == wanted.keys()
    return [
        f"{source!r} is {got[key]['status']}, not {status}: {got[key]['feedback']}"
        for key, (source, status) in wanted.items()
        if got[key]["status"] != status
    ]


def _run(root, *args):
    result = run_cli(*args, cwd=root)
    assert result.exit_code == 0, result.output
    return result.stdout
