from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest

from grader.course.filters import py, table, tex
from grader.course.solution_cells import read_cells
from grader.course.solution_template import SolutionTemplate, Stretch

FILE = Path("solution.py.j2")


def rendered(source, **params):
    return SolutionTemplate(FILE, source).render(params, "v")


def test_latex_braces_need_no_escaping():
    (line,) = rendered(r"\frac{{{ a }}}{2} \def\x{#1} e^{\frac{1}{{{ a }}}}{## gone ##}", a=5)
    assert line.text == r"\frac{5}{2} \def\x{#1} e^{\frac{1}{5}}"


def test_lines_keep_their_place_through_loops():
    lines = rendered("first\n# {% for x in xs %}\nitem {{ x }}\n{% endfor %}\nlast\n", xs=[1, 2])
    assert [(line.text, line.number) for line in lines] == [
        ("first", 1),
        ("item 1", 3),
        ("item 2", 3),
        ("last", 5),
    ]


def test_a_value_of_several_lines_stays_whole_in_markdown():
    template = SolutionTemplate(FILE, "# %% [markdown]\n# {{ text }}\n")
    (cell,) = read_cells(template.by_cell({"text": "one\n# two\n# %%"}, "v"), FILE, "v")
    assert cell.stub == "one\n# two\n# %%"


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        (Fraction(-2, 3), -2 / 3),
        (np.float64(0.1), 0.1),
        (float("inf"), float("inf")),
        (Decimal("0.25"), 0.25),
        ({"a": (np.int64(1),), "b": {2, 1}, "c": set()}, {"a": (1,), "b": {1, 2}, "c": set()}),
        (np.arange(60), list(range(60))),
        (pd.DataFrame({"x": ["it's", "b"]}), {"x": ["it's", "b"]}),
    ],
)
def test_py_gives_source_that_needs_no_import(value, meaning):
    assert eval(py(value), {}) == meaning


def test_a_fraction_is_safe_inside_an_expression():
    assert eval(f"1 / {py(Fraction(1, 4))}") == 4


def test_tex_and_table():
    assert [tex(v) for v in (Fraction(-1, 2), 1e-6, 2.5e21, 0.1 + 0.2, 3)] == [
        r"-\frac{1}{2}",
        "10^{-6}",
        r"2.5 \times 10^{21}",
        "0.3",
        "3",
    ]
    assert table({"a": ["x|y"]}) == "| a |\n| --- |\n| x\\|y |"


def test_cells_read_one_by_one_are_those_of_the_whole_text():
    rng = Random(3)
    bits = ["# %%", "#%% [markdown]", "# %% [markdown]", "# %%x", "# a {{ v }}", "{{ v }}", "", "#"]
    for _ in range(300):
        source = "\n".join(rng.choices(bits, k=rng.randrange(1, 9)))
        params = {"v": rng.choice(["1", "1\n# %%", "# %%\n2", "# %% [markdown]"])}
        pieces = SolutionTemplate(FILE, source).by_cell(params, "v")
        whole = Stretch("".join(each.marked for each in pieces), pieces[0].last)
        assert read_cells(pieces, FILE, "v") == read_cells([whole], FILE, "v"), source
