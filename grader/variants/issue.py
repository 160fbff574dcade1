"""Handing out variants: what was drawn once is stored, and never drawn again."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.folder import Course, course_at
from grader.errors import AuthorError
from grader.gradebook import variants as store
from grader.gradebook.book import Gradebook
from grader.parallel import map_in_order
from grader.progress import Progress, silent
from grader.variants.drawing import sound_paper
from grader.variants.paper import Drawn, Paper, draw_name, sources_of


@dataclass(frozen=True)
class _Issued:
    """A checked paper, as plain data that can leave a worker process."""

    owner: str
    draws: dict[str, tuple[str, int]]
    keys: dict[str, store.SavedKey]


def stored_paper(book: Gradebook, assignment: Assignment, owner: str) -> Paper | None:
    """The owner's numbers under today's questions, or None if any were never drawn."""
    paper = drawn_paper(book, assignment, owner)
    if paper is None:
        return None
    saved = store.load_keys(book, assignment.name, owner)
    fresh = {}
    for question_id, key in paper.keys.items():
        version = paper.digest_of(question_id)
        if question_id in saved and saved[question_id].digest == version:
            key.restore(saved[question_id].text)
            continue
        try:
            fresh[question_id] = store.SavedKey(version, key.save(), checked=False)
        except AuthorError:
            continue  # raised again when this question is judged, as a grader fault
    if fresh:
        store.save_keys(book, assignment.name, owner, fresh)
    return paper


def issue_paper(course: Course, book: Gradebook, assignment: Assignment, owner: str) -> Paper:
    issue_papers(course, book, assignment, [owner])
    paper = stored_paper(book, assignment, owner)
    assert paper is not None
    return paper


def issue_papers(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    owners: Sequence[str],
    progress: Progress = silent,
    jobs: int | None = None,
) -> None:
    """Give every owner a stored variant that passes the checks of today's questions."""
    waiting = [owner for owner in owners if not _is_checked(book, assignment, owner)]
    work = functools.partial(_issue, course.root, assignment.name, course.secret)
    tasks = ((owner, store.load_draws(book, assignment.name, owner)) for owner in waiting)
    for done, issued in enumerate(map_in_order(work, tasks, len(waiting), jobs), 1):
        with book.transaction():
            # Draws that another command stored meanwhile win; our keys then match no digest.
            store.add_draws(book, assignment.name, issued.owner, issued.draws)
            store.save_keys(book, assignment.name, issued.owner, issued.keys)
        progress(done, len(waiting))


def _issue(
    root: Path, name: str, secret: bytes, task: tuple[str, dict[str, tuple[str, int]]]
) -> _Issued:
    owner, stored = task
    paper = sound_paper(course_at(root).assignment(name), secret, owner, _as_draws(stored))
    return _Issued(
        owner,
        {name: (drawn.text, drawn.seed) for name, drawn in paper.draws.items()},
        {
            question_id: store.SavedKey(paper.digest_of(question_id), key.save(), checked=True)
            for question_id, key in paper.keys.items()
        },
    )


def _as_draws(stored: dict[str, tuple[str, int]]) -> dict[str, Drawn]:
    return {name: Drawn(*drawn) for name, drawn in stored.items()}


def drawn_paper(book: Gradebook, assignment: Assignment, owner: str) -> Paper | None:
    """As `stored_paper`, but quicker for those who need only the numbers and the text."""
    draws = _as_draws(store.load_draws(book, assignment.name, owner))
    needed = {draw_name(each) for question in assignment.questions for each in sources_of(question)}
    return Paper(assignment, owner, draws) if needed <= draws.keys() else None


def _is_checked(book: Gradebook, assignment: Assignment, owner: str) -> bool:
    paper = drawn_paper(book, assignment, owner)
    checked = store.checked_digests(book, assignment.name, owner)
    return paper is not None and all(
        checked.get(question.id) == paper.digest_of(question.id)
        for question in assignment.questions
    )
