"""What the examples of plot, query, model, series and calendar_date leave untried."""

import datetime as dt
import json
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from grader import AuthorError, calendar_date, model, plot, query, series, short_text
from grader.authoring.verify.query_edits import query_edits
from grader.checks.answers.compare import databases
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import probe_to_json
from tests.checks.answers.judging import case_for, judge, status

LOANS = pd.DataFrame({"reader": ["Al", "Bo", "Cy"], "days": [17, 41, 41]})
BY_DAYS = "SELECT reader, days FROM loans ORDER BY days"


def loans(**options):
    return query("q", tables=lambda v: {"loans": LOANS}, **options)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE loans SET days = 0 RETURNING reader, days",
        f"{BY_DAYS}; DROP TABLE loans",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA table_info(loans)",
        "SELECT reader, zeroblob(1e9) FROM loans",
        "SELECT reader, days FROM loans ORDER BY random()",
        "-- to do",
        "SELECT '\ud800\0'",
    ],
)
def test_a_query_can_only_read(tmp_path, sql):
    with chdir(tmp_path):
        assert status(loans(), sql, BY_DAYS) == "unreadable"
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("wanted", "told"), [("max(n)", "too much work"), ("n", "too large")])
def test_an_endless_query_is_stopped(monkeypatch, wanted, told):
    monkeypatch.setattr(databases, "MAX_STEPS", 2_000_000)
    sql = f"WITH c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT {wanted} FROM c"
    verdict = judge(loans(), sql, BY_DAYS)
    assert verdict.status == "wrong" and told in verdict.feedback


def test_tied_rows_may_fall_either_way_and_names_count_on_request():
    assert status(loans(ordered_by=["days"]), f"{BY_DAYS}, reader DESC", BY_DAYS) == "correct"
    assert status(loans(ordered_by=["days"]), f"{BY_DAYS} DESC", BY_DAYS) == "wrong"
    assert status(loans(), f"{BY_DAYS} DESC", BY_DAYS) == "correct"
    renamed = "SELECT reader AS who, days FROM loans"
    assert status(loans(column_names=True), renamed, BY_DAYS) == "wrong"


def test_a_query_mutant_leaves_quoted_text_alone():
    edits = list(query_edits("select a from t where b = 'x and y' or c > 2"))
    assert [each.partition("where ")[2] for each in edits] == [
        "b <> 'x and y' or c > 2",
        "b = 'x and y' AND c > 2",
        "b = 'x and y' or c >= 2",
    ]
    assert not list(query_edits("Choose max or min"))


ROWS = pd.DataFrame({"size": range(8)}, index=[f"ripe {n > 3}" for n in range(8)])
RIPE = ["unripe"] * 4 + ["ripe"] * 4


def by_size(rows, least=4):
    return np.where(rows["size"] >= least, "ripe", "unripe")


def test_a_models_probe_tells_nothing_of_the_labels():
    part = model("m", held_out=lambda v: (ROWS, RIPE), steps={1: 1})
    assert "ripe" not in json.dumps(probe_to_json(case_for(part, by_size).probe))
    assert status(part, by_size, by_size) == "correct"
    assert status(part, lambda rows: RIPE, by_size) == "wrong"
    telling = model("m", held_out=lambda v: (ROWS.assign(state=RIPE), RIPE), steps={1: 1})
    with pytest.raises(AuthorError, match="'state' holds the labels"):
        case_for(telling, by_size)


@pytest.mark.parametrize(
    ("metric", "labels", "predicted", "score"),
    [
        ("accuracy", [0, 0, 0, 1], [0, 0, 1, 1], "0.75"),
        ("accuracy", [0, 1, 2, 2], np.eye(3)[[0, 1, 1, 2]], "0.75"),
        ("balanced_accuracy", [0, 0, 0, 1], [0, 0, 1, 1], "0.8333"),
        ("f1", [0, 0, 0, 1], [0, 0, 1, 1], "0.6667"),
        ("f1", [*"aaab"], [*"aabb"], "0.7333"),
        ("auc", [*"aabb"], [0.1, 0.4, 0.4, 0.9], "0.875"),
        ("r2", [1, 2, 3, 4], [1, 2, 3, 5], "0.8"),
        ("rmse", [1, 2, 3, 4], [1, 2, 3, 8], "2"),
        ("mae", [1, 2, 3, 4], [1, 2, 3, 8], "1"),
    ],
)
def test_a_score_exactly_on_a_step_earns_it(metric, labels, predicted, score):
    bar = float(score) - 1e-4 * (len(score) == 6)
    part = model("m", held_out=lambda v: (np.arange(4), labels), metric=metric, steps={1: bar})
    answer = np.array(predicted).__getitem__
    verdict = judge(part, answer, answer)
    assert verdict.status == "correct" and f" of {score} on 4 " in verdict.answer


def drawn(*lines, legend=True, **settings):
    axes = Figure().subplots()
    for label, values in lines:
        axes.plot(values, label=label)
    if legend:
        axes.legend()
    axes.set(**settings)
    return axes


def test_a_plots_texts_and_scales_count_only_on_request():
    lines = ("up", [1, 5]), ("down", [4, 2])
    solution = drawn(*lines, title="Tides", yscale="log")
    bare = drawn(*lines, legend=False, title="Waves")
    assert status(plot("p", title=True), bare, solution) == "correct"
    verdict = judge(plot("p", title="same", legend=True, scales=True), bare, solution)
    assert verdict.credit == 0.5 and verdict.feedback == (
        "The data is right, but the title is not the one asked for; it has no legend; "
        "the y-axis does not have the scale asked for."
    )
    swapped = drawn(("down", [1, 5]), ("up", [4, 2]))
    assert "wrong series" in judge(plot("p", legend=True), swapped, solution).feedback
    with pytest.raises(AuthorError, match="asks for labels"):
        judge(plot("p", labels=True), bare, solution)


def test_boxes_count_by_their_five_numbers():
    def boxes(*groups, **style):
        return Figure().subplots().boxplot(groups, **style)

    groups = [1, 2, 3, 4, 40], [5, 7, 8, 9, 11]
    styled = boxes(*groups, positions=[0, 1], widths=0.8, patch_artist=True, showcaps=False)
    assert status(plot("p"), styled, boxes(*groups)) == "correct"
    assert status(plot("p"), boxes(groups[0], [5, 7, 8.5, 9, 11]), boxes(*groups)) == "wrong"


def test_only_a_small_png_is_kept_and_a_picture_never_costs_a_mark():
    part, solution = plot("p"), drawn(("a", [1, 5]))
    verdict = judge(part, drawn(("a", [1, 5]), title=r"$\nosuch$"), solution)
    assert verdict.status == "correct" and not verdict.detail
    case, start = case_for(part, solution), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    for picture in (b"<svg onload=1>", start + b"\x7f" * 8, start + bytes(200_000), "text"):
        seen = Observation("ok", {**case.expected.value, "picture": picture})
        assert not part.type.verdict(seen, case).detail


def test_a_series_labels_in_other_types_and_its_gaps():
    days = pd.date_range("2031-03-01", periods=2)
    solution = pd.Series([1.5, np.nan], days)
    for labels in (days.date, days.strftime("%Y-%m-%d"), days.to_period("D")):
        answer = pd.Series([1.5, None], labels, dtype="Float64")
        assert status(series("s"), answer[::-1], solution) == "correct"
        assert status(series("s", ordered=True), answer[::-1], solution) == "wrong"
    assert status(series("s"), [3, 5], pd.Series([3, 5], [7, 9])) == "correct"
    assert status(series("s", index=True), pd.Series([3, 5]), pd.Series([3, 5], [7, 9])) == "wrong"


@pytest.mark.parametrize(
    "text", ["2031/3/19", "19.03.2031", "3/19/2031", "MARCH 19, 2031", "Wed 19-Mar-2031 "]
)
def test_a_date_in_any_clear_spelling(text):
    assert status(calendar_date("d"), text, dt.date(2031, 3, 19)) == "correct"


def test_a_time_counts_on_request_and_across_zones():
    noon = pd.Timestamp("2031-03-19 12:00", tz="UTC")
    assert status(calendar_date("d", to="minute"), "2031-03-19T13:00+01:00", noon) == "correct"
    assert status(calendar_date("d", to="minute"), "2031-03-19 12:01", noon) == "wrong"


def test_text_keeps_the_signs_that_change_its_meaning():
    assert status(short_text("t"), "Cafe\u0301", "café") == "correct"
    assert status(short_text("t"), "3 4", "3-4") == "wrong"
    assert status(short_text("t", exact=True), "nacl", "NaCl") == "wrong"
