"""Handing out variants: what was drawn once is stored, and never drawn again."""

from collections.abc import Collection, Iterable, Sequence

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.drawing import sound_paper
from grader.course.variants.paper import Paper, as_draws, draw_name, sources_of
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.gradebook import variants as store
from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import deal_questions

_MANY = 6
"""From so many owners on, it pays to check that their papers can be drawn in one process."""


def stored_paper(book: Gradebook, assignment: Assignment, owner: str) -> Paper | None:
    """The owner's numbers under today's questions, or None if any were never drawn."""
    if paper := saved_paper(book, assignment, owner):
        store_new_keys(book, paper, set(paper.saved))
    return paper


def saved_paper(book: Gradebook, assignment: Assignment, owner: str) -> Paper | None:
    """As `stored_paper`, with only those answer keys that need no working out."""
    if paper := drawn_paper(book, assignment, owner):
        saved = store.load_keys(book, assignment.name, owner)
        for question in paper.assignment.questions:
            if question.id in saved and saved[question.id].digest == paper.digest_of(question.id):
                paper.saved[question.id] = saved[question.id].text
    return paper


def store_new_keys(book: Gradebook, paper: Paper, stored: Collection[str]) -> None:
    """Keep the answer keys of the questions that are not among those `stored`."""
    paper.save_new_keys()
    if new := _as_stored(paper, paper.saved.keys() - stored, checked=False):
        store.save_keys(book, paper.assignment.name, paper.owner, new)


def _as_stored(paper: Paper, questions: Iterable[str], checked: bool) -> dict[str, store.SavedKey]:
    return {q: store.SavedKey(paper.digest_of(q), paper.saved[q], checked) for q in questions}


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
    deal_questions(course, book, assignment, owners)
    waiting = [owner for owner in owners if not _is_checked(book, assignment, owner)]
    secret = course.secret if waiting else b""

    def draw(task: tuple[str, dict[str, tuple[str, int]]]) -> Paper:
        given, many = assignment.given(task[1]), len(waiting) >= _MANY
        return sound_paper(given, secret, task[0], as_draws(task[1]), many)

    tasks = ((owner, store.load_draws(book, assignment.name, owner)) for owner in waiting)
    for done, paper in enumerate(map_in_order(draw, tasks, jobs), 1):
        keys = _as_stored(paper, paper.saved, checked=True)
        with book.transaction():
            # Draws that another command stored meanwhile win; our keys then match no digest.
            store.add_draws(book, assignment.name, paper.owner, paper.stored_draws)
            store.save_keys(book, assignment.name, paper.owner, keys)
        progress(done, len(waiting))


def drawn_paper(book: Gradebook, assignment: Assignment, owner: str) -> Paper | None:
    """As `stored_paper`, but quicker for those who need only the numbers and the text."""
    draws = as_draws(store.load_draws(book, assignment.name, owner))
    assignment = assignment.given(draws)
    needed = {draw_name(each) for question in assignment.questions for each in sources_of(question)}
    return Paper(assignment, owner, draws) if draws and needed <= draws.keys() else None


def _is_checked(book: Gradebook, assignment: Assignment, owner: str) -> bool:
    paper = drawn_paper(book, assignment, owner)
    checked = store.checked_digests(book, assignment.name, owner)
    return paper is not None and all(
        checked.get(question.id) == paper.digest_of(question.id)
        for question in paper.assignment.questions
    )
