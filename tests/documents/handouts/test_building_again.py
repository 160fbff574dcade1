"""A build does nothing twice, and never keeps what is out of date."""

import json

import pytest

from grader.course.folder import Course
from grader.gradebook.book import Gradebook
from grader.gradebook.papers import stored_paper
from tests.authors import enrol, read, replace_in, write_question
from tests.conftest import run_cli

SOLUTION = """
# %% [markdown]
# Double {{ n }}.

# %%
double = 2 * {{ n }}  # SOLUTION
"""


def build(root, *options, name="q"):
    built = run_cli("build", name, *options, cwd=root)
    assert built.exit_code == 0, built.output
    return {path: path.stat().st_ino for path in root.glob(f"build/{name}/s*/*/*")}


def test_only_what_changed_is_written_again(course_dir):
    folder = write_question(course_dir, "q", SOLUTION)
    enrol(course_dir, "ann", "bob")
    anns, bobs = (course_dir / f"build/q/students/{each}/q.py" for each in ("ann", "bob"))
    first, text = build(course_dir), read(anns)
    assert build(course_dir) == first
    anns.write_text("spoilt", encoding="utf-8")
    assert build(course_dir)[bobs] == first[bobs] and read(anns) == text
    replace_in(folder / "solution.py.j2", "Double", "Take twice")
    build(course_dir)
    assert "Take twice" in read(bobs)
    with (course_dir / "assignments/q/assignment.toml").open("a", encoding="utf-8") as file:
        file.write('intro = "Read this first."\n')
    build(course_dir)
    assert "Read this first." in read(bobs)
    assert course_dir / "build/q/staff/bob/key.json" in build(course_dir, "--staff")


@pytest.mark.parametrize("setting", ["", "np.set_printoptions(precision=2)"])
def test_one_students_solution_leaves_nothing_for_the_next(course_dir, setting):
    shown = "import numpy as np\nshown = str(np.array([1 / 3])) + '!'  # SOLUTION\n"
    question = "from grader import *\nquestion = Question(parts=[short_text('shown')])"
    write_question(course_dir, "first", shown, question)
    later = f"{SOLUTION}import numpy as np\n{setting}\n"
    write_question(course_dir, "q", later, listed=["t/first", "t/q"])
    enrol(course_dir, *"abcdef")
    build(course_dir, "--jobs", 1)
    course = Course(course_dir)
    with Gradebook.open(course.state) as book:
        papers = [stored_paper(book, course.assignment("q"), each) for each in "abcdef"]
    assert {json.dumps(p.key("first").answers) for p in papers} == {'{"shown": "[0.33333333]!"}'}


@pytest.mark.parametrize("left_open", [0, 12])
def test_a_large_class_does_not_run_out_of_open_files(course_dir, left_open):
    keeping = f"import os\nkept = [os.dup(0) for _ in range({left_open})]\n"
    write_question(course_dir, "q", SOLUTION + keeping)
    ids = [f"s{number}" for number in range(12 if left_open else 140)]
    enrol(course_dir, *ids)
    assert len(build(course_dir, "--jobs", 1)) == 2 * len(ids)
