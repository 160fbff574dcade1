"""The pandas assignment, and the author's guide that quotes it."""

import json
import re

import pytest

from grader.course.bundled import PACKAGE
from tests.authors import enrol, read, write_question

GUIDE = read(PACKAGE.parent / "docs/authoring.md")

# Plain Python and other pandas idioms than the solution's.
SECOND_SOLUTION = """
import csv
import statistics

import pandas as pd

with open("readings.csv") as file:
    rows = [tuple(row) for row in csv.reader(file)][1:]
repeated_rows = len(rows) - len(set(rows))
missing_share = round(sum(row[2] in ("", "-999.0") for row in rows) / len(rows), 4)


def tidy(log):
    kept = []
    for station, day, reading, unit in set(log.dropna().itertuples(index=False, name=None)):
        if reading != -999:
            celsius = (reading - 32) / 1.8 if unit == "F" else reading
            kept.append((celsius, station.strip().capitalize(), day))
    return pd.DataFrame(kept, columns=["celsius", "station", "day"])


clean = tidy(pd.read_csv("readings.csv"))
by_name = {name: round(statistics.mean(g.celsius), 2) for name, g in clean.groupby("station")}
means = pd.DataFrame({"celsius": by_name.values(), "station": by_name.keys()})
warmest = max(by_name, key=lambda name: clean[clean.station == name].celsius.mean())
heights = dict(pd.read_csv("stations.csv").values)
at_sea_level = round(by_name[warmest] + LAPSE * heights[warmest] / 1000, 2)
"""


def test_a_second_solution_earns_everything_and_a_named_slip_its_credit(cli, tmp_path):
    cli("init", "course", cwd=tmp_path)
    root = tmp_path / "course"
    enrol(root, "right", "frost", "twice")
    assert cli("build", "data-cleaning", "--staff", cwd=root).exit_code == 0
    (root / "in").mkdir()
    changes = {
        "right": ("", ""),
        "frost": ("reading != -999", "reading > 0"),
        "twice": ("in set(log", "in list(log"),
    }
    for student, change in changes.items():
        key = json.loads(read(root / f"build/data-cleaning/staff/{student}/key.json"))
        work = SECOND_SOLUTION.replace("LAPSE", str(key["compare-stations"]["params"]["lapse"]))
        (root / f"in/{student}.py").write_text(work.replace(*change))
    assert cli("grade", "data-cleaning", "in", cwd=root).exit_code == 0
    frost, right, twice = json.loads(cli("marks", "data-cleaning", "--json", cwd=root).stdout)
    assert (right["status"], right["auto"], right["auto_possible"]) == ("graded", 12, 12)
    assert frost["parts"]["tidy"]["score"] == 3
    assert "Only -999 marks a gap" in frost["parts"]["tidy"]["feedback"]
    scores = [twice["parts"][name]["score"] for name in ("tidy", "means", "at_sea_level")]
    assert scores == [2, 1.5, 2]
    assert "Repeated rows are still there" in twice["parts"]["means"]["feedback"]


def blocks(kind):
    return re.findall(rf"```python {kind}=(\S+)\n(.*?)```", GUIDE, flags=re.DOTALL)


@pytest.mark.parametrize(("path", "excerpt"), blocks("from"))
def test_the_guide_quotes_the_assignment_as_it_is(path, excerpt):
    assert excerpt in read(PACKAGE.parent / path)


def test_the_guides_questions_pass_verify(cli, course_dir):
    files = dict(blocks("file"))
    names = ["fahrenheit", "countdown"]
    for name in names:
        solution, question = (
            next(text for path, text in files.items() if path.endswith(f"{name}/{file}"))
            for file in ("solution.py.j2", "question.py")
        )
        write_question(course_dir, name, solution, question, listed=names)
    result = cli("verify", "countdown", "--variants", 5, cwd=course_dir)
    assert result.exit_code == 0, result.output
    assert len(files) == 2 * len(names)
