import csv
import json
import zipfile

import pytest

from grader.errors import GraderError
from grader.grading.otter.existing_zip import read_autograder
from tests.grading.otter.masters import SOLUTIONS, answered, assign, stock_score

# Otter's own cell semantics: the error ends its cell, so `rows` is never set.
SLIPPED = [
    "%matplotlib inline\n!echo hello\ndef square(x):\n    return x * abs(x)",
    f"oops\n{SOLUTIONS[1]}",
    SOLUTIONS[2],
]


def graded(cli, folder, autograder, *options):
    result = cli("otter", autograder, "in", "--json", *options, cwd=folder)
    assert result.exit_code == 0, result.stderr
    return {each["file"]: each for each in json.loads(result.stdout)}, result.stderr


def test_doctests_in_notebooks_scripts_and_export_zips(cli, tmp_path):
    autograder, handout = assign(tmp_path / "master", ok_format=True)
    work = tmp_path / "in"
    work.mkdir()
    (work / "=slipped.ipynb").write_text(answered(handout, SLIPPED))
    (work / "script.py").write_text("\n".join(SOLUTIONS))
    (work / "cut.ipynb").write_text(answered(handout, SOLUTIONS)[:200])
    (work / "essay.pdf").write_bytes(b"%PDF")
    with zipfile.ZipFile(work / "export.zip", "w") as archive:
        archive.writestr("hw.ipynb", answered(handout, SOLUTIONS))
        archive.writestr("__zip_filename__", "export.zip")
    grades, notes = graded(cli, tmp_path, autograder)
    assert {file: (g["status"], g["score"]) for file, g in grades.items()} == {
        "=slipped.ipynb": ("graded", 2),
        "script.py": ("graded", 4),
        "export.zip": ("graded", 4),
        "cut.ipynb": ("needs-review", None),
        "essay.pdf": ("needs-review", None),
    }
    assert stock_score(work / "=slipped.ipynb", autograder, tmp_path) == 2
    assert "Not run: environment.yml" in notes
    with (tmp_path / "final_grades.csv").open(encoding="utf-8-sig") as file:
        header, points, slipped, cut, *_ = csv.reader(file)
    assert ",".join(header) == "file,q1,q2,q3,total_points_earned,percent_correct,grading_status"
    assert [points[0], *map(float, points[1:5])] == ["points-per-question", 2, 1, 1, 4]
    assert [slipped[0], *map(float, slipped[1:6])] == ["'=slipped.ipynb", 1, 0, 1, 2, 0.5]
    assert cut[:6] == ["cut.ipynb", "", "", "", "", ""]


def test_function_tests_with_points_threshold_and_options_not_honoured(cli, tmp_path):
    settings = "  points_possible: 10\n  score_threshold: 0.7\n  pdf: true\n"
    autograder, handout = assign(tmp_path / "master", ok_format=False, generate=settings)
    (tmp_path / "in").mkdir()
    works = {"most": [*SOLUTIONS[:2], "lucky = 1"], "half": SLIPPED}
    works["absent"] = ["import not_installed", *SOLUTIONS[1:]]
    for name, answers in works.items():
        (tmp_path / f"in/{name}.ipynb").write_text(answered(handout, answers))
    grades, notes = graded(cli, tmp_path, autograder)
    assert [(g["status"], g["score"], g["possible"]) for g in grades.values()] == [
        ("needs-review", 0, 10),
        ("graded", 0, 10),
        ("graded", 10, 10),
    ]
    assert "not_installed" in grades["absent.ipynb"]["problem"]
    assert "Not honoured: pdf" in notes


def zipped(path, config, test="name = 'q'"):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("otter_config.json", config)
        if test:
            archive.writestr("tests/q.py", test)
    return path


def test_an_endless_loop_is_stopped_and_is_no_zero(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/loop.py").write_text("while True: pass")
    grades, _ = graded(cli, tmp_path, zipped(tmp_path / "a.zip", "{}"), "--timeout", 1)
    assert grades["loop.py"]["score"] is None and "stopped" in grades["loop.py"]["problem"]


def test_a_token_never_enters_the_sandbox_and_unknown_options_are_named(tmp_path):
    autograder = read_autograder(zipped(tmp_path / "a.zip", '{"token": "t0k3n", "colour": 1}'))
    assert b"t0k3n" not in b"".join(autograder.files.values())
    assert [note.split(",")[0] for note in autograder.notes] == [
        "Not honoured: colour",
        "Not honoured: token",
    ]


@pytest.mark.parametrize(
    ("config", "test", "cause"),
    [('{"lang": "r"}', "x", "Only Python"), ("{", "x", "not JSON"), ("{}", "", "no tests")],
)
def test_an_unusable_autograder_is_refused(tmp_path, config, test, cause):
    with pytest.raises(GraderError, match=cause):
        read_autograder(zipped(tmp_path / "a.zip", config, test))
