import json

from tests.authors import enrol, read
from tests.otter_courses.masters import stock_score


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
    for engine in ("fast", "otter"):
        result = cli("grade", "tiny", "in", "--engine", engine, cwd=course_dir)
        assert result.exit_code == 0 and "Ran 2" in result.stdout
        marks[engine] = [
            (m["status"], m["auto"], {n: (p["status"], p["score"]) for n, p in m["parts"].items()})
            for m in json.loads(cli("marks", "tiny", "--json", cwd=course_dir).stdout)
        ]
    assert "can read its tests" in result.stderr
    assert marks["otter"] == marks["fast"]
    assert [auto for _, auto, _ in marks["otter"]] == [5.5, 0]
    assert stock_score(course_dir / "in/slips.ipynb", staff / "autograder.zip", course_dir) == 5.5
