"""Smallest failing inputs, `verify --class` and strategies, through the real commands."""

import html
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import strategies as st

from grader import Variant, call, function, open_course
from grader.errors import AuthorError
from grader.gradebook import jobs
from grader.gradebook.results import latest_result
from grader.grading.inputs import class_search
from grader.grading.inputs.differing import Suspect, Tried
from grader.sandbox.job import Cell
from grader.sandbox.local import LocalRunner
from grader.web.work.worker import Worker
from tests.authors import enrol, read, replace_in, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from hypothesis import strategies as st
from grader import *

def sorted_lists(v, rng):
    lists = [sorted(rng.choice(90, n, replace=False).tolist()) for n in (14, 9, 3)]
    return [call(xs, 5) for xs in [*lists, [0, 1, 2, 89]]] + [call([1, 30], 1)]

question = Question(parts=[
    function("fee", calls=sorted_lists, valid=lambda v, xs, rate: len(xs) != 1),
    function("steps", calls=st.integers(0, 6).map(lambda n: 7 * n), draws=5, valid=False),
])
"""
SOLUTION = """
# %%
def fee(days, rate):
    return secret_base + rate * (days[-1] - days[0])  # SOLUTION

secret_base = 7919000  # SOLUTION

def steps(n):
    return n // 7  # SOLUTION
"""
STEPS = "\ndef steps(n): return n // 7\n"
WORK = {
    "right": "def fee(xs, r): return 7919000 + r * (max(xs) - min(xs))" + STEPS,
    "wrong": "def fee(xs, r): return -1 if len(xs) > 2 else 7919000 + r * (xs[-1] - xs[0])\n"
    "def steps(n): return -n - 1",
    "loops": "def fee(xs, r):\n    while len(xs) > 3: pass\n"
    "    return 7919000 + r * (xs[-1] - xs[0])" + STEPS,
    "remembers": "def fee(xs, r, made=[]):\n    made.append(1)\n"
    "    return 7919000 + r * (xs[-1] - xs[0]) if len(made) == 1 else 0" + STEPS,
    "lucky": "def fee(xs, r): return 7919000 + (r if r != 3 else 4) * (xs[-1] - xs[0])" + STEPS,
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("inputs") / "course")
    write_question(root, "fees", SOLUTION, QUESTION)
    with open(root / "assignments/fees/assignment.toml", "a") as file:
        file.write("[limits]\npart_seconds = 0.8\n")
    enrol(root, *WORK)
    (root / "work").mkdir()
    for student, code in WORK.items():
        (root / "work" / f"{student}.py").write_text(code)
    for command in (["build", "fees"], ["grade", "fees", "work"]):
        assert run_cli(*command, cwd=root).exit_code == 0
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def marks(root):
    return {
        m["student"]: m for m in json.loads(run_cli("marks", "fees", "--json", cwd=root).stdout)
    }


def scores(root):
    return {s: [part["score"] for part in m["parts"].values()] for s, m in marks(root).items()}


def page(root, student):
    return html.unescape(read(root / f"build/fees/feedback/{student}.html"))


def smallest(root, student):
    return re.findall(r"smallest failing input found</p>\s*<pre><code>(.*?)<", page(root, student))


def test_feedback_has_the_smallest_input_and_no_answer_until_release(root, monkeypatch):
    before, ran, run = scores(root), [], LocalRunner.run
    monkeypatch.setattr(LocalRunner, "run", lambda self, job: ran.append(job) or run(self, job))
    assert run_cli("feedback", "fees", cwd=root).exit_code == 0
    assert smallest(root, "wrong") == ["fee([0, 1, 2], 1) returned -1"]
    assert smallest(root, "loops") == [
        "fee([0, 1, 2, 3], 1) had not finished after 200,000 lines of code had run."
    ]
    assert smallest(root, "remembers") == smallest(root, "right") == []
    assert marks(root)["wrong"]["parts"]["fee"]["feedback"].endswith("[0, 1, 2], 1) returned -1")
    assert scores(root) == before

    def secrets(text):
        return re.findall(r"7919002|secret_base|days\[", text)

    with open_course(root) as course:
        archive = zipfile.ZipFile(io.BytesIO(course.export_student("wrong")))
    exported = [archive.read(name).decode(errors="replace") for name in archive.namelist()]
    assert any("fee([0, 1, 2], 1)" in text for text in exported)
    assert not secrets("".join([page(root, "wrong"), json.dumps(marks(root)), *exported]))
    sent = [step.source if isinstance(step, Cell) else str(step) for j in ran for step in j.steps]
    assert sent and not secrets("".join(sent))

    ran.clear()
    run_cli("release", "fees", "solutions", "--force", cwd=root)
    run_cli("feedback", "fees", cwd=root)
    assert "fee([0, 1, 2], 1) returned 7919002" in page(root, "wrong")
    assert page(root, "wrong").count("fee([0, 1, 2], 1) returned -1") == 1
    assert not ran


def test_releasing_marks_has_the_server_shrink(root, runner):
    with open_course(root) as course:
        assignment = course.assignment("fees")
        assignment.release("marks", force=True)
        waiting = course.book.query("SELECT student FROM web_jobs WHERE kind = 'shrink'")
        assert {row[0] for row in waiting} == {"wrong", "loops", "remembers"}
        course.book.execute("DELETE FROM web_jobs WHERE student != 'wrong' OR kind != 'shrink'")
        assert Worker(course.folder, course.book, lambda libraries: runner).step()
        assert not jobs.failed_jobs(course.book, "fees")
        assert "fee([0, 1, 2], 1) returned -1" in assignment.feedback_body("wrong")


def test_shrinking_leaves_an_override_standing_on_a_repaired_copy(root):
    run_cli("override", "fees", "wrong", "fee", 0.5, "--reason", "near", cwd=root)
    (root / "wrong.py").write_text(WORK["wrong"].replace("-n - 1", "n // 7"))
    run_cli("repair", "fees", "wrong", "wrong.py", "--reason", "typo", cwd=root)
    assert scores(root)["wrong"] == [0.5, 1]
    run_cli("feedback", "fees", "--student", "wrong", cwd=root)
    assert scores(root)["wrong"] == [0.5, 1]
    with open_course(root) as course:
        attempt = course.assignment("fees").student_mark("wrong").attempt
        assert latest_result(course.book, attempt).parts[0].smallest


def test_feedback_goes_out_where_no_work_can_be_run(root, monkeypatch):
    monkeypatch.setattr("grader.sandbox.platforms.has_sandbox", lambda: False)
    done = run_cli("feedback", "fees", "--student", "wrong", cwd=root)
    assert done.exit_code == 0 and "no smaller failing inputs" in done.stderr
    assert "returned -1" in page(root, "wrong")


def test_the_class_finds_the_call_that_the_tests_lack(root, monkeypatch):
    monkeypatch.setattr(class_search, "_MOST_TRIES", 400)
    before = marks(root)
    found = json.loads(run_cli("verify", "fees", "--class", "--json", cwd=root).stdout)
    assert found == [{"student": "lucky", "part": "fee", "call": "call([0, 1], 3)"}]
    said = run_cli("verify", "fees", "--class", cwd=root).stdout
    assert "fee: call([0, 1], 3)" in said and "1 of 2 with full marks agree" in said
    assert marks(root) == before

    replace_in(root / "solutions/t/fees/question.py", "30], 1)]", f"30], 1), {found[0]['call']}]")
    assert "grader regrade fees" in run_cli("verify", "fees", "--class", cwd=root).stderr


def test_bad_uses_of_class_are_explained(course_dir):
    assert "graded yet" in run_cli("verify", "tiny", "--class", cwd=course_dir).stderr
    assert "goes with --class" in run_cli("verify", "tiny", "--json", cwd=course_dir).stderr
    assert "leave out" in run_cli("verify", "tiny", "--class", "--mutate", cwd=course_dir).stderr


@pytest.mark.parametrize(
    ("edges", "differing", "listed"), [({"repeat"}, 6, 0), ({"repeat"}, 4, 4), (set(), 9, 9)]
)
def test_an_edge_beyond_which_many_differ_is_outside_the_task(edges, differing, listed):
    verdict = type("Said", (), {"answer": "", "expected": ""})
    tried = [
        (
            class_search.Graded(None, None, [f"s{n}"]),
            Tried([], ["c"], {"c": verdict}) if n < differing else Tried(["c"]),
        )
        for n in range(10)
    ]
    gaps = class_search._gaps("f", [Suspect("c", call(), frozenset(edges), (), "")], tried)
    assert (gaps[0].agreeing, gaps[0].asked) == (10 - differing, 10)
    assert len(class_search.ClassSearch({}, gaps).as_json()) == listed


def drawn(seed=0, **options):
    return function("f", **options).type.probe(
        "f", Variant({"top": 9}), np.random.default_rng(seed)
    )


LISTS = st.lists(st.integers(0, 10**6), min_size=2)


@pytest.mark.parametrize(
    "calls",
    [
        st.builds(call, LISTS, st.just(9)),
        st.tuples(LISTS, st.just(9)),
        call(LISTS, 9),
        lambda v, rng: call(LISTS, v.top),
        lambda v, rng: [call([1, 2], 9), call(LISTS, v.top)],
    ],
)
def test_a_strategy_gives_calls_that_depend_on_the_variant_alone(calls):
    first = drawn(calls=calls, draws=8).calls
    assert len(first) >= 8 and all(len(c.args[0]) > 1 and c.args[1] == 9 for c in first)
    assert first == drawn(calls=calls, draws=8).calls != drawn(1, calls=calls, draws=8).calls


def test_a_strategy_takes_no_constant_from_the_authors_code(tmp_path, monkeypatch):
    (tmp_path / "holds_answer.py").write_text("ANSWER = 271828")
    monkeypatch.syspath_prepend(tmp_path)
    before = drawn(calls=st.integers(271_000, 272_000), draws=300).calls
    __import__("holds_answer")
    assert drawn(calls=st.integers(271_000, 272_000), draws=300).calls == before


def test_each_strategy_is_one_share():
    probe = drawn(calls=lambda v, rng: [call(0), call(LISTS)], shares=2, draws=4)
    assert probe.groups == (1, 4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"calls": st.nothing()}, "gives no value"),
        ({"calls": LISTS, "draws": 0}, "draws is a whole number"),
        ({"calls": LISTS, "shares": 2}, "a strategy for each share"),
        ({"calls": LISTS, "valid": True}, "write valid="),
        ({"calls": lambda v, rng: [call(0)], "valid": lambda v, n: n}, r"its own call\(0\)"),
    ],
)
def test_an_authors_mistake_is_named(options, cause):
    with pytest.raises(AuthorError, match=cause):
        drawn(**options)


def test_hypothesis_is_needed_only_by_questions_that_use_it(graded):
    script = "import sys, grader.grading.inputs.class_search; sys.exit('hypothesis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    with open_course(graded) as course:
        assert course.assignment("fees").spec.distributions == ["hypothesis"]
        assert course.assignment("tiny").spec.distributions == []
