"""One page with a question's stub, solution and tests for a few variants."""

import reprlib
from pathlib import Path
from typing import Any

from markupsafe import Markup

from grader.authoring.samples import sample_paper
from grader.checks.answers.compare.effects import show_effects
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.verdicts import observe_mistake
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Call, Calls, Lookup, Read, Rng, Sample, Sequences
from grader.checks.questions.model import Mistake, Part
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import in_sandbox
from grader.course.variants.checks import Fault, faults
from grader.course.variants.paper import Paper
from grader.course.versions import libraries_version
from grader.course.worksheet import make_worksheet
from grader.documents.pages.worksheet import cells_html, whole_page
from grader.documents.unchanged import Made
from grader.formats.files import write_atomically
from grader.formats.markup.render import code_html
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.grading.otter.test_files import test_file_source

MOST_CALLS = 8
_SHORT = reprlib.Repr()
_SHORT.maxother = _SHORT.maxstring = 120
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxset = _SHORT.maxdict = 8


def write_preview(
    course: Course, assignment: Assignment, variants: int, file: Path, progress: Progress = silent
) -> None:
    """A page that is up to date is left as it is."""
    inputs = f"{assignment.version} {libraries_version()} {variants} {file.resolve()}"
    with Made(course, course.root / "build" / "_preview" / "previews.made") as made:
        if not made.is_current(inputs, file):
            write_atomically(file, preview_html(course, assignment, variants, progress))
            made.note(inputs, file)


def preview_html(
    course: Course, assignment: Assignment, variants: int, progress: Progress = silent
) -> str:
    """Of the assignment's last question; those before it are the ones that it uses."""
    question = assignment.questions[-1]
    papers, shown = (sample_paper(assignment, number) for number in range(variants)), []
    for paper, tried in map_in_order(lambda p: (p, in_sandbox(assignment, _try_out, p)), papers):
        shown.append(_variant(course, paper, *tried))
        progress(len(shown), variants)
    body = course.render(
        "pages/preview.html.j2",
        question=question,
        variants=shown,
        test_files={
            part.name: code_html(test_file_source(course, part))
            for part in question.spec.parts
            if not (part.type.marked_by_hand or part.type.otter_name)
        },
    )
    return whole_page(course, f"Preview of {question.id}", Markup(body), width=90)


def _variant(
    course: Course,
    paper: Paper,
    found: list[Fault],
    mistakes: dict[str, list[str]],
    saved: dict[str, str],
) -> dict[str, Any]:
    question = paper.assignment.questions[-1]
    paper = Paper(paper.assignment, paper.owner, paper.draws)
    paper.saved = saved
    key = paper.key(question.id)
    cells = [cell for cell in make_worksheet(course, paper).cells if cell.question == question.id]
    return {
        "label": paper.owner,
        "params": {name: _SHORT.repr(value) for name, value in key.params.items()},
        "faults": found,
        "stub": cells_html(course, cells),
        "solution": cells_html(course, cells, solved=True),
        "tests": [
            {
                "part": part,
                "lines": _expectations(key, name),
                "mistakes": list(zip(part.mistakes, mistakes[name], strict=True)),
            }
            for name, part in key.parts.items()
        ],
    }


def _try_out(paper: Paper) -> tuple[list[Fault], dict[str, list[str]], dict[str, str]]:
    """The last question's faults, what each part's named mistakes give, and the saved keys."""
    last = paper.assignment.questions[-1].id
    found, key = faults(paper, last), paper.key(last)
    mistakes = {n: [_shown(key, p, m) for m in p.mistakes] for n, p in key.parts.items()}
    return found, mistakes, paper.save_new_keys()


def _shown(key: AnswerKey, part: Part, mistake: Mistake) -> str:
    if (seen := observe_mistake(key, part, mistake)) is None:
        return "does not apply"
    return _SHORT.repr(seen.value) if isinstance(key.probe(part.name), Read) else ""


def _expectations(key: AnswerKey, name: str) -> list[str]:
    probe, expected = key.probe(name), key.expected(name)
    if (own := probe.preview(expected)) is not None:
        return own
    if not isinstance(probe, Calls | Sample | Sequences):
        lines = [f"{name} -> {_result(expected, i)}" for i in range(len(expected.outcomes))]
        lines = lines or [f"{name} = {_SHORT.repr(expected.value)}"]
    elif isinstance(probe, Sample):
        lines = [f"{_call_text(name, call)}, drawn {probe.draws:,} times" for call in probe.calls]
    else:
        calls = sum(probe.scripts, ()) if isinstance(probe, Sequences) else probe.calls
        lines = [f"{_call_text(name, c)} -> {_result(expected, i)}" for i, c in enumerate(calls)]
    more = len(lines) - MOST_CALLS
    return lines[:MOST_CALLS] + ([f"and {more} more"] if more > 0 else [])


def _result(expected: Observation, position: int) -> str:
    outcome = expected.outcomes[position]
    result = f"raises {outcome.raised.type}" if outcome.raised else _SHORT.repr(outcome.value)
    return "; it ".join(filter(None, (result, show_effects(outcome.effects))))


def _call_text(name: str, call: Call) -> str:
    def shown(argument: Any) -> str:
        special = {Rng: "rng", Lookup: "<look-up>"}.get(type(argument))
        return special or " ".join(_SHORT.repr(argument).split())

    arguments = [*map(shown, call.args), *(f"{k}={shown(v)}" for k, v in call.kwargs.items())]
    return f"{f'  .{call.method}' if call.method else name}({', '.join(arguments)})"
