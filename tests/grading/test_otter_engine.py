import json

from tests.authors import enrol, read
from tests.grading.accidents import FIELD
from tests.grading.classes import Class
from tests.grading.otter.masters import stock_score


def test_both_engines_and_stock_otter_agree(cli, course_dir):
    enrol(course_dir, "slips", "stub")
    cli("build", "tiny", "--staff", cwd=course_dir)
    staff = course_dir / "build/tiny/staff/slips"
    work = read(staff / "solution.ipynb").replace("2 * (width + height)", "width + height")
    # The name is used again after its question, where neither engine may look.
    work = work.replace("def spread", "!echo hello\\narea = 0\\ndef spread").replace(
        "abs(value)", "value"
    )
    (course_dir / "in").mkdir()
    (course_dir / "in/slips.ipynb").write_text(work)
    (course_dir / "in/stub.ipynb").write_text(
        read(course_dir / "build/tiny/students/stub/tiny.ipynb")
    )
    marks = {}
    for engine in ("otter", "fast"):  # in this order, since otter replaces no result
        result = cli("grade", "tiny", "in", "--engine", engine, cwd=course_dir)
        assert result.exit_code == 0 and "Ran 2" in result.stdout
        assert ("can read its tests" in result.stderr) == (engine == "otter")
        marks[engine] = [
            (m["status"], m["auto"], {n: (p["status"], p["score"]) for n, p in m["parts"].items()})
            for m in json.loads(cli("marks", "tiny", "--json", cwd=course_dir).stdout)
        ]
    assert marks["otter"] == marks["fast"]
    assert [auto for _, auto, _ in marks["otter"]] == [5.5, 0]
    assert stock_score(course_dir / "in/slips.ipynb", staff / "autograder.zip", course_dir) == 5.5


def test_stock_otter_follows_through_in_a_bare_script(cli, course_dir):
    """It tests a script in alphabetical order, so `cost` comes before its `perimeter`."""
    enrol(course_dir, "slips")
    cli("build", "tiny", "--staff", cwd=course_dir)
    staff = course_dir / "build/tiny/staff/slips"
    work = read(staff / "solution.py").replace("2 * (width + height)", "width + height")
    script = course_dir / "slips.py"
    script.write_text("\n".join(line for line in work.split("\n") if not line.startswith("# %%")))
    assert stock_score(script, staff / "autograder.zip", course_dir) == 6.5


def test_as_a_check_otter_lists_what_differs_and_moves_no_mark(cli, tmp_path):
    group = Class(tmp_path / "course")
    with group.book:
        # Under otter an error ends its cell.
        group.hand_in("ann", group.draft("ann").prepend(FIELD, "1 / 0").files("notebook"))

    def run(*args):
        done = cli(*args, cwd=group.course.root)
        assert done.exit_code == 0, done.output
        return " ".join(done.stdout.split())

    run("grade", "tiny", "--jobs", 1)
    before = run("marks", "tiny", "--json"), run("history", "tiny")
    assert json.loads(before[0])[0]["auto"] == 8
    for ran in ("Ran 1; 0", "Ran 0; 1"):
        checked = run("grade", "tiny", "--engine", "otter", "--jobs", 1)
        assert ran in checked and "Scores that differ: 3" in checked and "ann 1 area 2 0" in checked
        assert (run("marks", "tiny", "--json"), run("history", "tiny")) == before
    assert "Ran 0; 1" in run("grade", "tiny")
