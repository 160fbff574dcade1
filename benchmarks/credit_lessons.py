"""Whether credit-audit's lessons hold on every variant, and what DP-SGD costs.

    python -m benchmarks.credit_lessons [--variants 200] [--second 10] [--jobs 2]

Each variant is a first draw, with no redrawing. The first `--second` of them also grade the second
right solution in tests/authoring/content. Exits 1 on a missed goal.
"""

import argparse
import functools
import os
import sys
import tempfile
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

import pandas as pd  # noqa: E402

from grader.course.folder import Course, course_at  # noqa: E402
from grader.course.variants.drawing import draw_paper, original_paper  # noqa: E402
from grader.course.variants.paper import Paper  # noqa: E402
from grader.course.worksheet import make_worksheet  # noqa: E402
from grader.formats.parallel import map_in_order  # noqa: E402
from grader.grading.runners import course_runner  # noqa: E402
from grader.grading.stages import grade_files  # noqa: E402
from tests.authoring.content.credit_work import NAME, lost_marks, second_solution, with_answers  # noqa: E402

GOALS = {
    "attack, memorising": (0.70, 1),
    "attack, regularised": (0, 0.56),
    "attack, dp": (0, 0.56),
    "attack, rounded": (0.57, 1),
    "attack, labels": (0.57, 1),
}


def variant(root: Path, number: int) -> Paper:
    return draw_paper(course_at(root).assignment(NAME), b"lessons", f"variant-{number}")


def figures(paper: Paper) -> dict[str, float]:
    # The card's solution runs after those of all the questions that it reports on.
    v = paper.key("model-card").namespace()
    extract = paper.key("anonymous-extract").namespace()
    lost = {e: 100 * (v["plain_accuracy"] - a) for e, a in v["private_accuracy"].items()}
    return {
        "attack, memorising": v["memorising_attack"],
        **{f"attack, {key}": value for key, value in v["defended_attack"].items()},
        **{f"points lost at epsilon {e}": points for e, points in lost.items()},
        "unique on ZIP, birth, gender": v["unique_on_birth"],
        "unique on employer, income, month": v["unique_on_work"],
        "loss limit": extract["LOSS_LIMIT"],
        "AUC lost from k = 1 to 25": extract["auc_by_k"][1] - extract["auc_by_k"][25],
        "unemployed kept at k = 10": extract["kept_by_employment"]["unemployed"],
    }


def figures_of(root: Path, number: int) -> dict[str, float]:
    return figures(variant(root, number))


def second_solution_failures(course: Course, count: int) -> list[str]:
    failures = []
    with course_runner(course, course.assignment(NAME).config.libraries, jobs=1) as runner:
        for number in range(count):
            paper = variant(course.root, number)
            files = with_answers(make_worksheet(course, paper), second_solution())
            result = grade_files(course, paper, files, runner)
            if lost := lost_marks(result):
                failures.append(
                    f"{paper.owner}: {', '.join(lost)}. {' '.join(map(str, result.review))}"
                )
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=200)
    parser.add_argument("--second", type=int, default=10)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        course = Course.create(Path(folder, "course"))
        work, count = functools.partial(figures_of, course.root), options.variants
        table = pd.DataFrame(map_in_order(work, range(count), count, options.jobs))
        original = pd.Series(figures(original_paper(course.assignment(NAME))))
        missed = second_solution_failures(course, options.second)

    summary = table.agg(["min", "mean", "max"]).T.assign(original=original)
    print(f"{count} variants, and the original\n{summary.round(3).to_string()}")
    print(f"Second solution on {options.second} variants: lost marks on {len(missed)}")
    for name, (low, high) in GOALS.items():
        if outside := sum(not low <= value <= high for value in [*table[name], original[name]]):
            missed.append(f"{name} is outside {low} to {high} on {outside} variants")
    for line in missed:
        print(f"MISSED: {line}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
