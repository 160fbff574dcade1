"""Older test files, helper notebooks, and trouble that is this machine's."""

import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.grading.otter.test_otter_command import graded
from tests.grading.toolkit import installed

FUNCTIONS = """\
from otter.test_files import test_case
name = "q2"
{above}
@test_case(points=2)
def test_twice(twice):
    {inside}
    assert twice(2) == 4
"""
RIGHT = "def twice(x):\n    return 2 * x"


def autograder(folder, doctest="pass", above="", inside="pass"):
    """Neither test says its format."""
    code = f">>> {doctest}\n>>> twice(1)\n2"
    old = {"name": "q1", "points": 1, "suites": [{"cases": [{"code": code}], "type": "doctest"}]}
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("tests/__init__.py", "")
        archive.writestr("tests/q1.py", f"test = {old}")
        archive.writestr("tests/q2.py", FUNCTIONS.format(above=above, inside=inside))
    return folder / "a.zip"


def hand_in(folder, name, *cells):
    (file := folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(cell) for cell in cells]), file)


def outcomes(grades):
    return {file: (grade["status"], grade["score"]) for file, grade in grades.items()}


def test_older_tests_grade_work_with_helpers_and_debugger_calls(cli, tmp_path):
    hand_in(tmp_path, "wrong.ipynb", "import pdb\ndef twice(x):\n    pdb.set_trace(); return x + 1")
    hand_in(tmp_path, "two/hw.ipynb", "import ipdb; ipdb.set_trace()\n%run helpers.ipynb")
    hand_in(tmp_path, "two/helpers.ipynb", RIGHT)
    grades, _ = graded(cli, tmp_path, autograder(tmp_path))
    assert outcomes(grades) == {"wrong.ipynb": ("graded", 1), "two": ("graded", 3)}


@pytest.mark.parametrize(("place", "score"), [("doctest", 2), ("inside", 1), ("above", None)])
def test_a_module_that_a_test_lacks_is_named(cli, tmp_path, place, score):
    hand_in(tmp_path, "right.ipynb", RIGHT)
    grades, _ = graded(cli, tmp_path, autograder(tmp_path, **{place: "import lacking"}))
    assert outcomes(grades) == {"right.ipynb": ("needs-review", score)}
    assert "a test" in grades["right.ipynb"]["problem"]
    assert "imports lacking" in grades["right.ipynb"]["problem"]


def test_a_refusal_inside_a_library_needs_review(cli, tmp_path):
    with installed(tmp_path) as secret:
        hand_in(tmp_path, "ours.ipynb", f"import eager\n{RIGHT}")
        hand_in(tmp_path, "theirs.ipynb", f"open({secret})\n{RIGHT}")
        grades, _ = graded(cli, tmp_path, autograder(tmp_path))
    assert outcomes(grades) == {"ours.ipynb": ("needs-review", 0), "theirs.ipynb": ("graded", 0)}
    assert "eager needs" in grades["ours.ipynb"]["problem"]
