import random

import pandas as pd
import pytest

from grader.checks.answers.compare.databases import Rows
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.shown_tables import (
    with_call_tables,
    with_query_tables,
    with_tables,
)
from grader.checks.probes.observation import Observation, Outcome
from grader.checks.probes.spec import Call, Read
from grader.checks.questions.answer_type import Case, Verdict

CASE = Case(Read("f"), Observation("ok"), None)
WRONG = Verdict("wrong")
RIGHT = pd.DataFrame({"shop": ["Ayr", "Bray", "Cork"], "paid": [1.5, 2.5, 3.5], "n": [1, 2, 3]})


def marked(got, want=RIGHT, **rules):
    tables = with_tables(WRONG, got, want, Rules(**rules), CASE).detail["tables"]
    grids = tables.get("own", tables["before"])[-1], tables["right"][-1]
    return [[grid["rows"][row][at + 1] for row, at in grid["differ"]] for grid in grids]


@pytest.mark.parametrize(
    ("got", "rules", "cells"),
    [
        (RIGHT.assign(paid=[1.5, 9.0, 3.5 + 1e-12]), {}, [["9.0"], ["2.5"]]),
        (RIGHT.assign(paid=[1.5, 9.0, 3.5])[::-1], {"any_order": True}, [["9.0"], ["2.5"]]),
        (RIGHT.assign(n=[1, 2, 7])[["n", "paid", "shop"]], {}, [["7"], ["3"]]),
        (RIGHT.assign(n=[1, 2, 7]).set_index("shop"), {}, [["7"], ["3"]]),
        (RIGHT.drop(index=1), {}, [[], ["Bray", "2.5", "2"]]),
        (pd.concat([RIGHT, RIGHT[:1]]), {}, [["Ayr", "1.5", "1"], []]),
        (RIGHT.drop(columns="n"), {}, [[], ["1", "2", "3"]]),
        (RIGHT[:0], {}, [[], ["Ayr", "1.5", "1", "Bray", "2.5", "2", "Cork", "3.5", "3"]]),
    ],
)
def test_only_the_cells_that_differ_are_marked(got, rules, cells):
    assert marked(got, **rules) == cells


def test_a_series_is_paired_by_its_labels():
    want = RIGHT.set_index("shop").paid
    assert marked(want.replace(1.5, 8.0)[::-1], want) == [["8.0"], ["1.5"]]


def test_a_wrong_cell_anywhere_in_a_large_table_is_shown_but_not_before_release():
    rng = random.Random(4)
    want = pd.DataFrame({f"c{i}": [rng.random() for _ in range(500)] for i in range(20)})
    for _ in range(5):
        got, row, column = want.copy(), rng.randrange(20, 500), rng.randrange(20)
        got.iloc[row, column] = -1.0
        cells = [["-1.0"], [repr(float(f"{want.iloc[row, column]:.12g}"))]]
        assert marked(got, want) == cells
        assert marked(got.sample(frac=1, random_state=row), want, any_order=True) == cells
        [before] = with_tables(WRONG, got, want, Rules(), CASE).detail["tables"]["before"]
        assert [each[0] for each in before["rows"]] == list(range(1, 13)) and not before["differ"]


def test_a_call_names_the_tables_that_it_takes_and_gives():
    sides = Outcome(value=(RIGHT[:1], 4)), Outcome(value=(RIGHT[:2], 4))
    tables = with_call_tables(WRONG, Call((RIGHT, 2), {}), *sides, Rules(), CASE).detail["tables"]
    assert tables["answer"] == "f(table 1, 2) returned (table 2, 4)"
    assert [grid["size"] for grid in tables["before"]] == [[3, 3], [1, 3]]
    assert not with_tables(WRONG, [1], [2], Rules(), CASE).detail


def test_a_querys_rows_are_compared_by_place_whatever_their_names():
    got = "SELECT mine", Rows(["a", "a"], [("Ed", 9), ("Cy", None)], True)
    want = "SELECT right", Rows(["reader", "total"], [("Cy", 30), ("Ed", 9)], True)
    tables = with_query_tables(WRONG, got, want, Rules(any_order=True), CASE).detail["tables"]
    assert tables["answer"] == "SELECT mine\n-- gives table 1"
    assert (tables["own"][0]["differ"], tables["right"][0]["differ"]) == ([[1, 1]], [[0, 1]])
    assert "total" not in str(tables["before"])
