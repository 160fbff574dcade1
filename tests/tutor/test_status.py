"""`grader status` names the next step, and its command leads to the one after."""

import json
import shlex

from tests.conftest import run_cli
from tests.tutor.work import Tutor

SETTINGS = "assignments/tiny/assignment.toml"


def test_an_empty_course_and_a_broken_assignment(course_dir, cli):
    assert "Next: Import the class." in cli("status", "tiny", cwd=course_dir).stdout
    (course_dir / "assignments/odd").mkdir()
    (course_dir / "assignments/odd/assignment.toml").write_text("title =", "utf-8")
    steps = json.loads(cli("status", "--json", cwd=course_dir).stdout)
    assert [each["next"]["step"] for each in steps] == ["broken", "roster"]
    assert "not valid TOML" in cli("status", cwd=course_dir).stdout


def test_following_it_does_the_whole_week(tmp_path):
    tutor = Tutor(tmp_path / "course", {"ann": "A", "bob": "A"})

    def step(expected, *more, **names):
        """Check the next step, and with `more` or `names` run its command."""
        found = json.loads(run_cli("status", "tiny", "--json", cwd=tutor.root).stdout)["next"]
        assert found["step"] == expected, found
        if more or names:
            words = [names.get(word, word) for word in shlex.split(found["command"])[1:]]
            tutor.run(*words, *filter(None, more))

    tutor.run("roster", tutor.write("more.csv", "id,name\ncat,Cat\n"), "--add")
    step("hand-out", "")
    tutor.edit(SETTINGS, "Three small", "Three short")
    step("reissue", "")
    tutor.write(
        SETTINGS, (tutor.root / SETTINGS).read_text() + "[policy]\ndue = 2199-01-01T09:00:00Z"
    )
    step("wait")
    tutor.edit(SETTINGS, "2199", "2020")
    tutor.write("in/ann.ipynb", tutor.work("ann"))
    tutor.write("in/stray.ipynb", tutor.work("bob"))
    tutor.write("in/cat.ipynb", "not a notebook")
    step("take-in", "--jobs", 1, DOWNLOAD="in")
    assert "2 with no time of handing in" in tutor.run("status", "tiny")
    step("match", "stray.ipynb", "bob")
    step("review", "")
    tutor.run("excuse", "tiny", "cat", "--reason", "Ill")
    step("mark")
    tutor.run("amend", "tiny", "why", "--drop", "--reason", "Vague")
    step("export", "")
    step("feedback", "")
    step("backup", FILE="backup.zip")
    step("done")

    tutor.run("override", "tiny", "ann", "area", 1, "--reason", "Copied")
    assert "1 exported, 1 to export" in tutor.run("status", "tiny")
    tutor.edit("solutions/basics/rectangle/question.py", "credit=0.25", "credit=0.5")
    step("regrade")
