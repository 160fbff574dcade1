"""Assignments that `otter assign` really built, for the tests and the agreement benchmark."""

import json
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell

SOLUTIONS = [
    "def square(x):\n    return x * x  # SOLUTION",
    "rows = len(open('data.txt').readlines())  # SOLUTION",
    "import random\nlucky = random.randrange(10**9)  # SOLUTION",
]
LUCKY = 686579303  # the first draw after seed 42
DOCTESTS = [["square(3) == 9", "# HIDDEN\nsquare(-2)"], ["rows == 3"], [f"lucky == {LUCKY}"]]
OUTPUTS = [["True", "4"], ["True"], ["True"]]
FUNCTION_TESTS = [
    [
        "def test_small(square):\n    assert square(3) == 9\n\ntest_small(square)  # IGNORE",
        "# HIDDEN\ndef test_neg(square):\n    assert square(-2) == 4\n\ntest_neg(square)  # IGNORE",
    ],
    ["def test_rows(rows):\n    assert rows == 3\n\ntest_rows(rows)  # IGNORE"],
    [f"def test_lucky(lucky):\n    assert lucky == {LUCKY}\n\ntest_lucky(lucky)  # IGNORE"],
]


def assign(folder, ok_format, generate=""):
    """Returns the autograder zip and the students' notebook. The questions are worth 2, 1, 1."""
    folder.mkdir(parents=True)
    (folder / "data.txt").write_text("a\nb\nc\n")
    config = (
        "# ASSIGNMENT CONFIG\nname: hw\nexport_cell: false\nfiles: [data.txt]\n"
        f"tests:\n  ok_format: {str(ok_format).lower()}\ngenerate:\n  seed: 42\n{generate}"
    )
    cells = [new_raw_cell(config)]
    for at, solution in enumerate(SOLUTIONS):
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: q{at + 1}\npoints: {1 if at else 2}"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(solution),
            new_raw_cell("# END SOLUTION"),
            new_raw_cell("# BEGIN TESTS"),
        ]
        for test, text in zip(
            (DOCTESTS if ok_format else FUNCTION_TESTS)[at], OUTPUTS[at], strict=True
        ):
            shown = nbformat.v4.new_output("execute_result", {"text/plain": text})
            cells.append(new_code_cell(test, outputs=[shown] if ok_format else []))
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "hw.ipynb")
    command = [sys.executable, "-m", "otter", "assign", "--no-run-tests", "hw.ipynb", "dist"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return next(folder.glob("dist/autograder/*.zip")), folder / "dist/student/hw.ipynb"


def answered(handout, answers):
    """The students' notebook as text, with each stub replaced in turn."""
    notebook = nbformat.read(handout, as_version=4)
    stubs = [cell for cell in notebook.cells if "..." in cell.source]
    for cell, source in zip(stubs, answers, strict=True):
        cell.source = source
    return nbformat.writes(notebook)


def stock_score(submission, autograder, folder):
    """What `otter run` gives, as Gradescope would read it."""
    command = [sys.executable, "-m", "otter", "run", submission, "-a", autograder]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    results = json.loads((folder / "results.json").read_text())
    return results.get("score", sum(test.get("score", 0) for test in results["tests"]))
