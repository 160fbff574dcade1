"""What ordering and suggesting do on real short answers, and how fast a class of them is marked.

    python -m benchmarks.marking ANSWERS.csv... [--students 400]

Each file has three columns under a header: the question, an answer, and the score that a person
gave it. Then a simulated class hands in the answers to the question that has most, and one marker
saves a mark on each, through the server's own pages. `--students 0` leaves that out.
"""

import argparse
import csv
import re
import tempfile
import time
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.harness import SMALL, Goals, SimulatedClass, grader
from grader.course.cells import Worksheet, written_label
from grader.course.folder import Course
from grader.gradebook import accounts
from grader.gradebook.book import Gradebook
from grader.tutor.marking.likeness import RELATED, like_after_like, likeness, odd_groups
from grader.web.app import create_app
from grader.web.guard.rates import Limiter
from grader.web.settings import Settings
from grader.web.site import Site
from grader.web.work.renderers import Renderers
from tests.web.campus import STAFF, Visitor

Marked = list[tuple[str, float]]


def read_questions(path: Path) -> list[Marked]:
    questions: dict[str, Marked] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for question, answer, score in islice(csv.reader(file), 1, None):
            if answer.strip():
                questions.setdefault(question, []).append((answer, float(score)))
    return [answers for answers in questions.values() if len(answers) > 2]


def judge_order(path: Path, goals: Goals) -> None:
    neighbours, anyone, suggested, listed, groups = [], [], [], 0, 0
    for answers in read_questions(path):
        scores, alike = np.array([s for _, s in answers]), likeness([t for t, _ in answers])
        order, same = like_after_like(alike), scores[:, None] == scores
        for at, each in enumerate(order[1:], 1):
            neighbours.append(same[each, order[at - 1]])
            anyone.append((same[each].sum() - 1) / (len(order) - 1))
            nearest = order[alike[each, order[:at]].argmax()]
            if alike[each, nearest] >= RELATED:
                suggested.append(same[each, nearest])
        odd = odd_groups(alike, scores.tolist())
        listed, groups = listed + sum(map(len, odd)), groups + len(odd)
    total = sum(map(len, read_questions(path)))
    print(
        f"{path.name}: {total} answers. The same score as the answer before: "
        f"{np.mean(neighbours):.0%}, and {np.mean(anyone):.0%} in a random order. As the nearest "
        f"marked one: {np.mean(suggested):.0%}, shown for {len(suggested) / total:.0%}. "
        f"For a second look: {listed} answers in {groups} groups."
    )
    ratio = float(np.mean(neighbours) / np.mean(anyone))
    goals.at_least("times as many like scores in a row as in a random order", ratio, 1.1)


def graded_class(root: Path, texts: list[str], size: int) -> None:
    students, left = SimulatedClass.enrol(root, SMALL, size), cycle(texts)
    grader(root, "build", SMALL)

    def answered(sheet: Worksheet) -> Worksheet:
        cells = [
            replace(cell, solved=f"{written_label(cell.part)}\n\n{next(left)}")
            if cell.role == "written"
            else cell
            for cell in sheet.cells
        ]
        return replace(sheet, cells=tuple(cells))

    students.submit(rewrite=answered)
    grader(root, "grade", SMALL, "work")


def mark_all(root: Path) -> tuple[float, list[float]]:
    """CPU seconds: for the first page, and from each save to the next page."""
    course, settings = Course(root), Settings()
    with Gradebook.open(course.state) as book:
        accounts.add_tutor(book, "Marker")
        limiter = Limiter(count().__next__)  # As if a second passed between requests.
        app = create_app(Site(course, book, settings, Renderers(root, 0), limiter))
        marker = Visitor(app, settings.url)
        marker.sign_in(accounts.issue_tutor_link(book, "Marker"))
        started = time.process_time()
        page = marker.get(f"{STAFF}/marking/parts/why", follow_redirects=True)
        first, saves = time.process_time() - started, []
        while re.search(r"/why/\d+$", page.request.path):
            started, turn = time.process_time(), len(saves)
            page = marker.send(page, page.request.path, score=turn % 3, comment=f"No. {turn % 40}")
            saves.append(time.process_time() - started)
            if page.status_code != 200:
                raise SystemExit(f"Mark {turn + 1} was answered with {page.status}.")
    return first, saves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--students", type=int, default=400)
    options, goals = parser.parse_args(), Goals()
    for path in options.files:
        judge_order(path, goals)
    if options.students:
        most = max((each for path in options.files for each in read_questions(path)), key=len)
        times = {}
        for size in (options.students // 10, options.students):
            with tempfile.TemporaryDirectory() as scratch:
                graded_class(Path(scratch, "course"), [text for text, _ in most], size)
                first, saves = mark_all(Path(scratch, "course"))
            times[size] = mean(saves)
            print(
                f"{size} answers: the first page took {first:.2f} s of CPU; a save and the next "
                f"page, {median(saves):.3f} s (median) and {max(saves):.3f} s at most"
            )
            goals.at_least("answers reached by saving alone", len(saves), size)
        small, large = times.values()
        goals.at_most("a save in a class ten times as large, times", large / small, 3)
    goals.exit()


if __name__ == "__main__":
    main()
