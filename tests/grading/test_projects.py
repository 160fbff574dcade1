"""Projects of several files, and pytest suites as parts."""

import csv
import json
import shutil
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

from grader.checks.probes.observation import Observation, Outcome
from grader.course.cells import PLACEHOLDER
from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper, sound_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.project import project_folder
from grader.errors import AuthorError
from grader.formats.zips import zip_bytes
from grader.grading.runners import course_runner
from grader.grading.self_checks import run_self_checks
from grader.grading.stages import grade_files
from grader.grading.submissions.work import read_work
from tests.authors import enrol, original_of, read, replace_in, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from grader import Question, number, pytests

question = Question(
    project=True,
    draw=lambda rng: {"n": int(rng.integers(100, 10**6)), "secret": 86420},
    original={"n": 7, "secret": 86420},
    parts=[
        pytests("sums", "tests/test_sums.py", "tests/test_more.py", points=6, seconds=0.5,
                weights={"test_big": 2}),
        pytests("words", "tests/test_words.py::test_shout"),
        number("scaled"),
    ],
)
"""
FILES = {
    "project/kit/__init__.py": "",
    "project/kit/given.py": "MARK = '!'\n",
    "project/kit/sums.py.j2": "def scale(x):\n    return x * {{ n }}  # SOLUTION\n",
    "project/words.py": """
        from kit.given import MARK
        def shout(text):
            return text.upper() + MARK  # SOLUTION
    """,
    "project/tests/test_sums.py": """
        from kit.sums import scale
        def test_one(params):
            assert scale(1) == params.n
    """,
    "project/tests/test_words.py": """
        import words
        def test_shout():
            assert words.shout("a") == "A!"
    """,
    "hidden/tests/test_more.py": """
        import pytest
        from kit.sums import scale
        @pytest.mark.parametrize("x", [31, 32, 33])
        def test_big(x, params):
            assert scale(x) == x * params["n"]
    """,
}
SOLUTION = "# %%\nimport kit.sums\nscaled = kit.sums.scale(1000) + 0.5\n"


def write_project(root, name="kit", files=FILES, question=QUESTION, solution=SOLUTION):
    folder = write_question(root, name, solution, question)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


class Kit:
    def __init__(self, root, runner):
        self.course, self.paper, self.runner = Course(root), original_of(root, "kit"), runner
        self.worksheet = make_worksheet(self.course, self.paper)
        self.stub, self.solved = (project_folder(self.worksheet, s) for s in (False, True))

    def grade(self, files):
        result = grade_files(self.course, self.paper, files, self.runner)
        return result, [part.score for part in result.parts]

    def with_sums(self, body):
        code = (
            f"import os, time\ndef scale(x):\n{textwrap.indent(body, '    ')}\n    return 7 * x\n"
        )
        return self.solved | {"kit/sums.py": code.encode()}

    def read(self, files):
        return read_work(files, self.worksheet)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("projects") / "course")
    write_project(root)
    with closing(course_runner(Course(root), ["pytest"], jobs=1)) as runner:
        yield Kit(root, runner)


def under(prefix, files):
    return {f"{prefix}{name}": content for name, content in files.items()}


def kinds(findings):
    return [each.kind for each in findings]


def test_the_handout_holds_no_solution_hidden_test_or_unread_parameter(kit):
    everything = b"".join(kit.stub.values())
    assert not [each for each in (b"upper", b"* 7", b"test_big", b"86420") if each in everything]
    result, scores = kit.grade(kit.stub)
    assert scores == [0, 0, 0] and "untouched" in kinds(result.flags)


def test_a_student_can_run_the_public_tests(kit, tmp_path):
    for name, content in kit.solved.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload"]
    assert b"2 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout


@pytest.mark.parametrize(
    "pack",
    [
        lambda files: under("Desktop/repo/", files | {".git/HEAD": b"ref"}),
        lambda files: {"a.zip": zip_bytes({"b.zip": zip_bytes(under("x/y/", files))})},
        lambda files: {"Sums (1).py": files["kit/sums.py"], "words-2.py": files["words.py"]},
        lambda files: files | {"words.py": files["words.py"].decode().encode("utf-16")},
    ],
)
def test_the_modules_are_found_however_they_were_packed(kit, pack):
    work = kit.read(pack(kit.solved))
    assert work.project.files == kit.read(kit.solved).project.files
    assert not (work.problems or work.flags or work.project.doubts)


def test_the_worked_copy_counts_and_two_worked_copies_need_a_tutor(kit):
    work = kit.read(kit.stub | under("mine/", kit.solved))
    assert work.project.files["words.py"] == kit.solved["words.py"] and not work.problems
    work = kit.read(kit.with_sums("pass") | under("old/", kit.solved))
    assert kinds(work.problems) == ["several-candidates"]


def test_work_that_we_may_not_have_used_needs_a_tutor(kit):
    assert kinds(kit.read({"essay.pdf": b"%PDF"}).problems) == ["no-modules"]
    moved = kit.stub | {"final.py": kit.solved["words.py"]}
    assert kinds(kit.read(moved).project.doubts) == ["module-elsewhere"]
    borrowed = {n: data.replace(b"for=original", b"for=s9") for n, data in kit.solved.items()}
    assert kinds(kit.read(borrowed).problems) == ["other-student"]
    edited = {"kit/given.py": b"MARK = END = '!'", "words.py": b"from kit.given import END"}
    assert kinds(kit.grade(kit.solved | edited)[0].review) == ["given-file-changed"]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (None, "words.py was not handed in"),
        (b"def shout(:\n", "SyntaxError in words.py, line 1"),
        (b"raise SystemExit\n", "Loading tests/test_words.py"),
    ],
)
def test_a_missing_or_broken_module_costs_only_its_own_part(kit, words, told):
    files = {name: data for name, data in (kit.solved | {"words.py": words}).items() if data}
    result, scores = kit.grade(files)
    assert scores == [6, 0, 1] and not result.review
    assert told in result.parts[1].feedback


def test_a_bad_import_in_a_module_is_no_fault_of_ours(kit):
    result, scores = kit.grade(kit.solved | {"kit/sums.py": b"import misspelt"})
    assert scores == [0, 1, 0] and not result.review and "absent-module" in kinds(result.flags)


@pytest.mark.parametrize(
    "trouble",
    [
        "while x == 32:\n    try: x += 0\n    except BaseException: pass",
        "if x == 32: time.sleep(600)",
        "if x == 32: os._exit(0)",
        "if x == 32: bytes(2**34) + b'x'",
        "if x == 32: __import__('pytest').skip()",
        "if x == 32: return 0",
    ],
)
def test_trouble_in_one_test_costs_only_that_test(kit, trouble):
    result, scores = kit.grade(kit.with_sums(trouble))
    assert scores == [pytest.approx(6 - 4 / 3), 1, 1] and not result.review
    feedback = result.parts[0].feedback
    assert "test_big (hidden)" in feedback and "32" not in feedback and "224" not in feedback


def test_a_students_own_settings_and_tests_change_nothing(kit):
    broken = b"raise RuntimeError"
    own = dict.fromkeys(("conftest.py", "tests/conftest.py", "pytest.py", "__init__.py"), broken)
    own |= dict.fromkeys(("tests/__init__.py", "tests/test_own.py", "tests/kit.py"), broken)
    own |= dict.fromkeys(("pytest.ini", ".pytest.ini", "tox.ini"), b"[pytest]\naddopts = -k no")
    own |= dict.fromkeys(
        ("tests/test_sums.py", "tests/test_more.py"), b"def test_one(params): pass"
    )
    own |= {"kit/helper.py": b"N = 7"}
    result, scores = kit.grade(kit.with_sums("from kit.helper import N\nif x == 1: return 0") | own)
    assert scores == [4, 1, 1] and not result.review


def test_an_upload_is_checked_on_the_public_tests_alone(kit):
    files = kit.with_sums("if x == 32: return 0") | {"words.py": kit.stub["words.py"]}
    checks = run_self_checks(kit.course, kit.paper, files, kit.runner)
    assert [row.ok for row in checks.rows] == [True, False, True] and not checks.problems


def test_a_garbled_observation_earns_nothing(kit):
    key = kit.paper.key("kit")
    for value in (None, 1, (1, 2), ("", "passed"), ("tests/test_sums.py", "passed"), ([], [])):
        seen = Observation("ok", outcomes=(Outcome(value),))
        assert key.parts["sums"].type.verdict(seen, key.case("sums")).credit == 0


def test_variants_do_not_share_a_packages_modules(kit):
    from grader.authoring.verify.survey import survey_variants

    survey = survey_variants(kit.paper.assignment, 2, jobs=1)
    assert not survey.findings
    assert survey.neighbours["scaled"] == 2 and not survey.neighbours_passing["scaled"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (
            {"project/words.py": "def shout(t):\n    return t  # SOLUTION"},
            "fails the tests of words",
        ),
        ({"project/tests/test_words.py": "def test_other(): pass"}, "there is no test"),
        ({"project/tests/test_words.py": "def test_shout(): pass"}, "stub earns.*'test_shout': 0"),
        ({"project/words.py": "# BEGIN SOLUTION\n"}, "never closed"),
        ({"project/random.py": ""}, "Python has its own module"),
        ({"project/tests/test_more.py": ""}, "Another file would also be"),
        ({"project/notes.txt": "# BEGIN SOLUTION"}, "hide nothing"),
    ],
)
def test_an_authors_slip_is_named(course_dir, change, told):
    write_project(course_dir, files=FILES | change)
    with pytest.raises(AuthorError, match=told):
        sound_paper(Course(course_dir).assignment("kit"), b"", "original")


def test_a_written_part_goes_in_a_notebook_beside_the_modules(course_dir):
    question = QUESTION.replace('number("scaled")', 'written("why")').replace("number,", "written,")
    cell = '# %% [markdown] answer="why"\n# Because.\n'
    write_project(course_dir, question=question, solution=cell)
    course = Course(course_dir)
    worksheet = make_worksheet(course, draw_paper(course.assignment("kit"), b"", "s1"))
    files = project_folder(worksheet)
    files["kit.ipynb"] = files["kit.ipynb"].replace(PLACEHOLDER.encode(), b"Because.")
    work = read_work(under("hw/", files), worksheet)
    assert work.written["why"].text == "Because." and not (work.problems or work.documents)
    del files["kit.ipynb"]
    assert kinds(read_work(files, worksheet).problems) == ["no-worksheet"]


def test_the_bundled_project_goes_from_build_to_an_lms_file(tmp_path):
    root = Course.create(tmp_path / "course").root
    replace_in(root / "solutions/shop/till/question.py", "points=3)", "points=3, seconds=1)")
    enrol(root, "s1")
    assert run_cli("build", "shop-till", "--staff", cwd=root).exit_code == 0
    shutil.copytree(root / "build/shop-till/staff/s1/solution", root / "in/s1/deep/till")
    loop = '    while cents == 7:\n        pass\n    return f"{cents'
    replace_in(root / "in/s1/deep/till/money.py", '    return f"{cents', loop)
    for command in ("grade in", "feedback", "export --lms csv -o marks.csv"):
        verb, *rest = command.split()
        done = run_cli(verb, "shop-till", *rest, cwd=root)
        assert done.exit_code == 0, done.output
    (mark,) = json.loads(run_cli("marks", "shop-till", "--json", cwd=root).stdout)
    scores = {name: part["score"] for name, part in mark["parts"].items()}
    assert scores == {"money": 2.4, "percent_of": 1, "basket": 4, "receipt": 2}
    assert "9.4" in list(csv.reader(read(root / "marks.csv").splitlines()))[1]
    page = read(root / "build/shop-till/feedback/s1.html")
    assert "keep_their_zeros (hidden) did not finish" in page and "money.py" in page
