"""Otter's `final_grades.csv`."""

from collections.abc import Sequence
from pathlib import Path

from grader.formats.tables import write_table
from grader.grading.otter.existing_batch import Grade


def write_final_grades(path: Path, grades: Sequence[Grade]) -> None:
    """As otter writes it, with unscaled totals, except that no result is blank and not 0."""
    points = {name: test[1] for grade in grades for name, test in grade.tests.items()}
    names = sorted(points)
    possible = sum(points.values())
    rows: list[list[str | float | None]] = []
    if names:
        rows.append(["points-per-question", *(points[name] for name in names), possible, 1, "--"])
    for grade in sorted(grades, key=lambda each: each.file):
        scores = [grade.tests[name][0] if name in grade.tests else None for name in names]
        total = round(sum(filter(None, scores)), 9) if grade.tests else None
        share = round(total / possible, 4) if total is not None and possible else None
        rows.append([grade.file, *scores, total, share, grade.problem or "Completed"])
    header = ["file", *names, "total_points_earned", "percent_correct", "grading_status"]
    write_table(path, header, rows)
