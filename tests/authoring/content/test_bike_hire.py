"""The assignment with a query, a plot and a model, from handout to feedback."""

import base64
import json
import re

import nbformat
import pytest

from tests.authors import enrol, read
from tests.conftest import run_cli

GAPS = ("long_rides = ...", "daily_km = ...", "daily_chart = ...", "def ride_minutes")
FIT = """
class Line:
    def predict(self, new):
        known = rides[COLUMNS].assign(one=1)
        weights = np.linalg.solve(known.T @ known, known.T @ rides.minutes)
        return new[COLUMNS].assign(one=1) @ weights
ride_minutes = Line()
"""
COUNT = "select station, sum(minutes > LONG - 1) n from rides group by 1 having n order by -n"
WORK = {
    "right": (
        f"long_rides = '{COUNT}'",
        # A trial in an earlier cell is not part of the figure, as in a notebook.
        "daily_km = rides.pivot_table('km', 'day', aggfunc='sum')['km']\nplt.plot([1, 2])",
        "plt.plot(daily_km, 'o-'); plt.xlabel('<b>day'); plt.ylabel('km')\ndaily_chart = plt.gca()",
        FIT.replace("COLUMNS", "['climb', 'km']"),
    ),
    "slips": (
        f"long_rides = '{COUNT.replace(' - 1', '')}'",
        "daily_km = rides.groupby('day').km.mean()",
        "daily_chart = daily_km.plot(ylabel='km')",
        FIT.replace("COLUMNS", "['km']"),
    ),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bikes")
    run_cli("init", "course", cwd=folder)
    root = folder / "course"
    enrol(root, *WORK)
    assert run_cli("build", "bike-hire", cwd=root).exit_code == 0
    (root / "in").mkdir()
    for student, answers in WORK.items():
        handout = root / f"build/bike-hire/students/{student}/bike-hire.ipynb"
        notebook = nbformat.read(handout, as_version=4)
        long_ride = re.search(r"at least (\d+) minutes", read(handout))[1]
        for gap, answer in zip(GAPS, answers, strict=True):
            (cell,) = (cell for cell in notebook.cells if cell.source.startswith(gap))
            cell.source = answer.replace("LONG", long_ride)
        nbformat.write(notebook, root / f"in/{student}.ipynb")
    return root


@pytest.mark.parametrize("engine", ["fast", "otter"])
def test_other_right_answers_earn_everything_and_feedback_shows_the_figure(root, engine):
    result = run_cli("grade", "bike-hire", "in", "--engine", engine, cwd=root)
    assert result.exit_code == 0, result.output
    right, slips = json.loads(run_cli("marks", "bike-hire", "--json", cwd=root).stdout)
    assert (right["status"], right["auto"], right["auto_possible"]) == ("graded", 10, 10), right
    scores = {name: part["score"] for name, part in slips["parts"].items()}
    assert scores == {"long_rides": 0, "daily_km": 0, "daily_chart": 2, "ride_minutes": 2}
    assert slips["parts"]["long_rides"]["feedback"] == "At least, not more than."
    assert run_cli("feedback", "bike-hire", cwd=root).exit_code == 0
    page = read(root / "build/bike-hire/feedback/right.html")
    (picture,) = re.findall(r'<img src="data:image/png;base64,([\w+/=]+)"', page)
    assert base64.b64decode(picture).startswith(b"\x89PNG") and "<b>day" not in page
