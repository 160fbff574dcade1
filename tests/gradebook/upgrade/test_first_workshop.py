"""A dp-workshop that the first release handed out (see make_first_workshop.sh) stays as it was."""

import json
import re
import shutil

import pytest

from grader.course.bundled import bundled_dir
from tests.authors import read
from tests.gradebook.upgrade.test_first_release import FIXTURE, run


def numbers(folder):
    return {name: key["params"] for name, key in json.loads(read(folder / "key.json")).items()}


def options(script):
    """Each letter with its text, without the maths, which is now set as plain text."""
    found = re.findall(r"^# - \*\*([A-Z])\.\*\* (.*)", script, flags=re.MULTILINE)
    return [(letter, re.findall(r"(?<![\\\w])(?!and\b)[a-z]{3,}", text)) for letter, text in found]


@pytest.mark.parametrize("takes_the_new_questions", [False, True])
def test_its_numbers_and_the_order_of_its_options_stay(tmp_path, takes_the_new_questions):
    shutil.unpack_archive(FIXTURE / "workshop.zip", root := tmp_path / "course")
    (root / ".grader/secret").chmod(0o600)
    if takes_the_new_questions:
        new = bundled_dir("solutions") / "privacy"
        shutil.copytree(new, root / "solutions/privacy", dirs_exist_ok=True)
    run(root, "build", "dp-workshop", "--staff", "--jobs", 1)
    then, now = root / "then", root / "build/dp-workshop/staff/ann"
    assert numbers(now) == numbers(then)
    assert options(read(now / "solution.py")) == options(read(then / "solution.py"))
    assert len(options(read(now / "solution.py"))) == 56
    if takes_the_new_questions:
        (root / "work").mkdir()
        shutil.copy(then / "solution.py", root / "work/ann.py")
        run(root, "grade", "dp-workshop", "work", "--jobs", 1)
        (mark,) = json.loads(run(root, "marks", "dp-workshop", "--json"))
        assert (mark["auto"], mark["flags"]) == (94, ["earlier-revision"])
