"""Solutions, named mistakes, follow-through and checks run as a student's code does."""

import json
import os
import signal

import pytest

from grader.checks.judge import hosts
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper, sound_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.script import script_text
from grader.documents.report.collect import Reader
from grader.errors import AuthorError
from grader.grading import fast, stages
from grader.grading.stages import grade_files
from grader.sandbox import task_home
from tests.authors import enrol, write_question

TIGHT = "[limits]\nstatement_seconds = 1\nmemory_mb = 200\n"


def setting(course_dir, solution, parts, limits="", more=""):
    question = f"from grader import *\nquestion = Question({more} parts=[{parts}])"
    write_question(course_dir, "q", solution, question)
    with (course_dir / "assignments/q/assignment.toml").open("a", encoding="utf-8") as file:
        file.write(limits)
    return Course(course_dir)


def graded(course, runner, work):
    paper = original_paper(course.assignment("q"))
    result = grade_files(course, paper, {"work.py": work.encode()}, runner)
    return {part.name: part.status for part in result.parts}


def test_a_solution_that_captures_its_own_print_sees_it(course_dir, runner):
    solution = """
import contextlib, io
def shout(word):
    print(word.upper())  # SOLUTION
with contextlib.redirect_stdout(io.StringIO()) as out:  # given
    shout("hi")
heard = out.getvalue()
"""
    course = setting(course_dir, solution, 'witness("heard", check=lambda x, v: x == v.heard)')
    assert graded(course, runner, solution) == {"heard": "correct"}
    silent = solution.replace("print(word.upper())", "return word")
    assert graded(course, runner, silent) == {"heard": "wrong"}


def test_a_data_files_name_stays_its_name(course_dir, runner):
    solution = 'sizes = {"a.txt": len(open("a.txt").read())}  # SOLUTION\n'
    solution += "def size(name):\n    return len(open(name).read())  # SOLUTION\n"
    parts = """collection("sizes"), function("size", calls=lambda v, rng: [call("a.txt")],
        mistakes=[Mistake(lambda v: lambda n: v.size(n) + 1, feedback="One over.", credit=0.5)])"""
    course = setting(course_dir, solution, parts, more='files=lambda v: {"a.txt": "12345"},')
    assert original_paper(course.assignment("q")).key("q").answers == {"sizes": {"a.txt": 5}}
    assert graded(course, runner, solution) == {"sizes": "correct", "size": "correct"}
    assert graded(course, runner, "def size(name):\n    return 6")["size"] == "partial"


def test_a_module_among_the_data_is_each_variants_own(course_dir):
    more = """draw=lambda rng: {"n": int(rng.integers(10**6, 10**7))},
        files=lambda v: {"given.py": f"N = {v.n}"},"""
    course = setting(
        course_dir, "import given\nx = 2 * given.N  # SOLUTION", 'number("x")', more=more
    )
    decoys = Reader(course, course.assignment("q")).decoys(3, 60)
    assert len({each.right["x"] for each in decoys}) == 3


def test_a_file_that_the_solution_writes_goes_nowhere_else(course_dir, cli):
    solution = """
# %%
open("saved.txt", "w").write("41")  # SOLUTION
# %%
import os
saved = int(open("saved.txt").read()) + 1 if os.path.exists("saved.txt") else 0
"""
    setting(course_dir, solution, 'number("saved")')
    before = set(course_dir.rglob("*"))
    done = cli("verify", "q", "--variants", 2, cwd=course_dir)
    assert done.exit_code == 0, done.output
    new = {file for file in course_dir.rglob("*") if ".grader" not in file.parts} - before
    assert {file.name for file in new if file.is_file()} == {"variants-q", "whole"}  # what passed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("while True: pass", "still running after 1 s"),
        ("sum(range(10**13))", "still running after 1 s"),
        ("b'x' * 10**10", "MB of memory"),
        ("import os; os._exit(3)", "ended Python"),
        ("input()", "EOFError"),
        ("open('../../../elsewhere', 'w')", "Error"),
    ],
)
@pytest.mark.parametrize("one_of_many", [False, True])
def test_a_solution_has_limits_and_is_told_its_line(course_dir, line, cause, one_of_many):
    task_home.close()  # A new warm process times quick statements in groups again.
    course = setting(course_dir, f"y = 1\n{line}\nx = 2  # SOLUTION", 'number("x")', TIGHT)
    with pytest.raises(AuthorError, match=cause) as raised:
        sound_paper(course.assignment("q"), b"s", "ann", one_of_many=one_of_many)
    assert (raised.value.line, str(raised.value.file)[-14:]) == (2, "solution.py.j2")


def test_a_solution_cannot_read_the_secret(course_dir):
    secret = course_dir / ".grader/secret"
    course = setting(
        course_dir, f"x = len(open({str(secret)!r}).read())  # SOLUTION", 'number("x")'
    )
    with pytest.raises(AuthorError, match="PermissionError"):
        sound_paper(course.assignment("q"), b"s", "ann")


def test_a_solution_has_a_notebooks_habits_and_a_students_order_of_sets(course_dir, runner):
    solution = """
%time total = sum(range(5))
import asyncio
await asyncio.sleep(0)
first = list({"ash", "birch", "cedar", "dale", "elm", "fir"}) + [total]  # SOLUTION
"""
    course = setting(course_dir, solution, 'collection("first", ordered=True)')
    assert graded(course, runner, solution) == {"first": "correct"}


FOLLOWING = """
n = 10  # SOLUTION
total = sum(range(n))  # SOLUTION
half = total / 2 if n < 50 else {50: lambda: "text", 51: lambda: None + 1, 52: lambda: object(),
    53: lambda: list(range(10**12)), 54: lambda: __import__("os").abort(), 55: exit}[n]()
"""
FOLLOWERS = 'number("n"), number("total", follows=["n"]), number("half", follows=["n"])'


@pytest.mark.parametrize("n", ["100 ** 6", 50, 51, 52, 53, 54, 55, 2.5])
def test_a_follow_through_that_fails_is_no_follow_through(course_dir, runner, n):
    course = setting(course_dir, FOLLOWING, FOLLOWERS, TIGHT)
    marks = graded(course, runner, f"n = {n}\ntotal = 45\nhalf = 1")
    assert marks == {"n": "wrong", "total": "correct", "half": "wrong"}


def test_a_follow_through_that_works_still_counts(course_dir, runner):
    course = setting(course_dir, FOLLOWING, FOLLOWERS, TIGHT)
    marks = graded(course, runner, "n = 4\ntotal = 6\nhalf = 3")
    assert marks == {"n": "wrong", "total": "correct", "half": "correct"}


@pytest.mark.parametrize(
    "means",
    [
        "means.assign(celsius=means.celsius.map('{:.1f} C'.format))",
        "tidied[['station', 'celsius']]",
        "means.assign(celsius=None, station=[[1]] * len(means))",
    ],
)
def test_odd_values_are_no_fault_in_the_bundled_worksheet(tmp_path, runner, means):
    course = Course.create(tmp_path / "bundled")
    paper = original_paper(course.assignment("data-cleaning"))
    solved = script_text(make_worksheet(course, paper), solved=True)
    head, _, tail = solved.partition("\nwarmest = ")
    work = f"{head}\nmeans = {means}\nwarmest = 'nowhere'\n_ = {tail}"
    result = grade_files(course, paper, {"work.py": work.encode()}, runner)
    assert not result.review
    assert next(part.score for part in result.parts if part.name == "warmest") == 0


def test_a_check_that_runs_too_long_leaves_that_part_to_a_tutor(course_dir, runner):
    parts = """witness("big", check=lambda x, v: len(bytearray(x)) > 0), number("y")"""
    course = setting(course_dir, "big = 3  # SOLUTION\ny = 7  # SOLUTION", parts, TIGHT)
    assert graded(course, runner, "big = 10**11\ny = 7") == {"big": "needs-review", "y": "correct"}
    parts = """witness("big", check=lambda x, v: sum(range(x)) > 0, seconds=1), number("y")"""
    course = setting(course_dir, "big = 3  # SOLUTION\ny = 7  # SOLUTION", parts, TIGHT)
    assert graded(course, runner, "big = 10**14\ny = 7") == {"big": "needs-review", "y": "correct"}


def test_stock_otter_limits_a_follow_through_too(course_dir, cli):
    setting(course_dir, FOLLOWING, FOLLOWERS, f"{TIGHT}part_seconds = 1\n")
    enrol(course_dir, "ann", "bob")
    (course_dir / "in").mkdir()
    for student, work in {"ann": "n = 100 ** 6\ntotal = 1", "bob": "n = 4\ntotal = 6"}.items():
        (course_dir / f"in/{student}.py").write_text(f"{work}\nhalf = 1\n", encoding="utf-8")
    cli("grade", "q", "in", "--engine", "otter", "--unsafe", cwd=course_dir)
    marks = json.loads(cli("marks", "q", "--json", cwd=course_dir).stdout)
    assert [(mark["status"], mark["auto"]) for mark in marks] == [("graded", 0), ("graded", 1)]


@pytest.mark.parametrize(
    "part",
    [
        'function("f", calls=lambda v, rng: [call(0)])',
        'function("f", calls=lambda v, rng: [call(1)], check=lambda *_: True)',
        'stateful("Box", scripts=lambda v, rng: [[call(), method("put", 1)]])',
    ],
)
def test_verify_faults_a_part_that_idle_code_passes(course_dir, cli, part):
    solution = """
def f(x):
    return x or None  # SOLUTION
class Box:
    def put(self, x):
        self.x = x  # SOLUTION
"""
    setting(course_dir, solution, part)
    done = cli("verify", "q", "--variants", 2, cwd=course_dir)
    assert done.exit_code == 1
    assert "FAULT [does-nothing]" in done.output


def test_no_command_runs_an_authors_code_outside_the_sandbox(course_dir, cli, monkeypatch):
    monkeypatch.setattr(hosts, "PlainWorkspace", lambda: pytest.fail("it ran in this process"))
    enrol(course_dir, "ann", "bob", "cy")
    assert cli("build", "tiny", "--staff", cwd=course_dir).exit_code == 0
    (course_dir / "in").mkdir()
    for student in ("ann", "bob", "cy"):
        solved = (course_dir / f"build/tiny/staff/{student}/solution.py").read_text("utf-8")
        work = solved.replace("2 * (width + height)", "width + height")
        (course_dir / f"in/{student}.py").write_text(work, encoding="utf-8")
    for command in (
        ["grade", "tiny", "in"],
        ["amend", "tiny", "perimeter", "--accept", "width + height", "--reason", "Vague"],
        ["feedback", "tiny"],
        ["report", "tiny"],
        ["preview", "basics/fence"],
        ["verify", "tiny", "--variants", 2],
    ):
        done = cli(*command, cwd=course_dir)
        assert done.exit_code == 0, done.output
    marks = json.loads(cli("marks", "tiny", "--json", cwd=course_dir).stdout)
    assert [mark["auto"] for mark in marks] == [8, 8, 8]


def test_workers_read_and_judge_and_one_that_dies_costs_nothing(course_dir, cli, monkeypatch):
    enrol(course_dir, "ann", "bob", "cy")
    cli("build", "tiny", "--staff", cwd=course_dir)
    (course_dir / "in").mkdir()
    for student in ("ann", "bob", "cy"):
        solved = course_dir / f"build/tiny/staff/{student}/solution.py"
        (course_dir / f"in/{student}.py").write_bytes(solved.read_bytes())
    coordinator, read = os.getpid(), stages.read

    def fatal_to_bob(course, submission):
        assert os.getpid() != coordinator
        if submission.paper.owner == "bob":
            os.kill(os.getpid(), signal.SIGKILL)  # its successor starts afresh, unpatched
        return read(course, submission)

    monkeypatch.setattr(fast.stages, "read", fatal_to_bob)
    cli("grade", "tiny", "in", cwd=course_dir)
    marks = json.loads(cli("marks", "tiny", "--json", cwd=course_dir).stdout)
    assert [(mark["status"], mark["auto"]) for mark in marks] == [("graded", 8)] * 3


def test_a_file_that_one_mistake_writes_is_not_there_for_the_next(course_dir, runner):
    solution = "def size():\n    return len(open('a.txt').read().strip('x'))  # SOLUTION\n"
    spoiling = "lambda v: lambda: open('a.txt', 'w').write('xxxxx') + 100"
    parts = f"""function("size", calls=lambda v, rng: [call()], mistakes=[
        Mistake({spoiling}, feedback="Overwrites it.", credit=0.75),
        Mistake(lambda v: lambda: v.size() + 1, feedback="One over.", credit=0.5)])"""
    course = setting(course_dir, solution, parts, more='files=lambda v: {"a.txt": "12345"},')
    assert graded(course, runner, "def size():\n    return 6") == {"size": "partial"}
