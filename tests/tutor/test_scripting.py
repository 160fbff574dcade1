"""The public part of the facade, as docs/scripting.md describes it."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import grader
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.tutor.lazy import Lazy
from tests.tutor.work import Tutor

PAGE = (Path(__file__).parents[2] / "docs/scripting.md").read_text(encoding="utf-8")


def test_the_documented_script_grades_and_gives_the_marks_of_the_command(tmp_path, capsys):
    tutor = Tutor(tmp_path / "my-course", dict.fromkeys(["ann", "bob", "007"], "A"))
    tutor.write("../submissions/ann.ipynb", tutor.work("ann"))
    tutor.write("../submissions/bob.ipynb", tutor.work("bob", ("width * height", "1")))
    script = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1].replace("dp-workshop", "tiny")
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"Ann Example" in done.stdout, done.stderr

    with grader.open_course(tutor.root) as course:
        assignment = course.assignment("tiny")
        marks, parts = assignment.marks_table(), assignment.parts_table()
    assert marks.status.to_dict() == tutor.marks("status")
    assert marks.auto.dropna().to_dict() == {"ann": 8, "bob": 6}
    assert marks.total.isna().all() and marks.unmarked["ann"] == ["why"]
    area = parts[parts.part == "area"].set_index("student").score
    assert area.dropna().to_dict() == {"ann": 2, "bob": 0}
    assert [name for name in [*marks, *parts] if f"`{name}`" not in PAGE] == []


def test_an_empty_class_has_empty_tables_and_refusals_name_the_cause(course_dir):
    with grader.open_course(str(course_dir)) as course:
        assignment = course.assignment("tiny")
        assert assignment.marks_table().total.empty and assignment.parts_table().score.empty
        with pytest.raises(grader.GraderError, match="The class is empty"):
            assignment.grade()
        with pytest.raises(grader.GraderError, match="no assignment 'other'"):
            course.assignment("other")


def test_every_operation_exists_and_can_be_sent_to_another_process():
    named = [each for cls in (OpenCourse, OpenAssignment) for each in vars(cls).values()]
    lazy = [pickle.loads(pickle.dumps(each)) for each in named if isinstance(each, Lazy)]
    assert lazy and all(callable(each.load()) for each in lazy)


def test_a_star_import_loads_nothing_of_the_tutors():
    script = "import sys; from grader import *; sys.exit('grader.tutor' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
