"""Programs as students hand them in, through the real engines."""

import contextlib
import json
import subprocess
import sys

import pytest

from grader.course.folder import Course
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.notebook import notebook_text
from grader.documents.handouts.script import script_text
from grader.grading.engine import Submission
from grader.grading.otter.engine import OtterEngine
from grader.grading.self_checks import run_self_checks
from grader.grading.stages import grade_files
from grader.sandbox.local import LocalRunner
from tests.authors import original_of, write_question
from tests.conftest import make_course

PRICE = "owed = RATE * int(input('Price? '))\nprint('You owe', owed)"
COPY = (
    "import sys\ntext = open(sys.argv[1]).read()\n"
    "with open('out.txt', 'a') as out:\n    out.write(text.upper())"
)
HALF = "def half(x): return x / 2"
QUESTIONS = {
    "price": (
        "# %%\nRATE = 3\n\n",
        PRICE,
        """program("owed", stdin=lambda v, rng: ["14\\n", "50"], forbid=["eval"],
        example='output_of(owed, "2") == ["You owe 6"]',
        mistakes=[Mistake(lambda v: "print('You owe', 3 * input())", feedback="Text.", credit=.5)])
        """,
    ),
    "shout": (
        "",
        COPY,
        """program("copy", arguments=lambda v, rng: [["a.txt"], ["b.txt"]],
        files=lambda v, rng: [{"a.txt": "one\\n"}, {"b.txt": "two\\n"}])""",
    ),
    "halve": ("", HALF, "function('half', calls=lambda v, rng: [call(7)], forbid=['divmod'])"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("programs") / "course")
    for name, (given, solution, part) in QUESTIONS.items():
        cells = f"{given}# %%\n# BEGIN SOLUTION\n{solution}\n# END SOLUTION\n"
        question = f"from grader import *\nquestion = Question(parts=[{part}])"
        listed = [f"t/{each}" for each in QUESTIONS] if name == "halve" else None
        write_question(root, name, cells, question, listed)
    return Course(root)


@pytest.fixture(scope="module")
def runner():
    with contextlib.closing(LocalRunner(1)) as runner:
        yield runner


@pytest.fixture(scope="module")
def single(course):
    return original_of(course.root, "price")


@pytest.fixture(scope="module")
def sheet(course):
    return original_of(course.root, "halve")


def notebook(course, paper, *cells, below=""):
    """The solved notebook with `cells` as the answer to its first question."""
    data = json.loads(notebook_text(make_worksheet(course, paper), solved=True))
    at = next(at for at, cell in enumerate(data["cells"]) if PRICE in "".join(cell["source"]))
    answer = data["cells"][at]

    def added(source, number):
        return {**answer, "id": f"added-{number}", "metadata": {}, "source": source}

    data["cells"].insert(at + 2, added(below, 0))
    data["cells"][at : at + 1] = [
        *(added(source, number) for number, source in enumerate(cells[:-1], 1)),
        answer | {"source": cells[-1]},
    ]
    return {"work.ipynb": json.dumps(data).encode()}


@pytest.mark.parametrize(
    ("script", "status", "told"),
    [
        ("print('You owe', 3 * int(input()))", "correct", ""),
        (PRICE, "correct", ""),
        ('"""Mine."""\nfor owed in [input()]:\n    print("You owe", 3 * int(owed))', "correct", ""),
        ("print('You owe', 3 * int(open(0).read()))\nraise SystemExit(1)", "correct", ""),
        (
            "while True:\n    try:\n        n = int(input('? '))\n        break\n"
            "    except Exception:\n        print('Again')\nprint('You owe', 3 * n)",
            "correct",
            "",
        ),
        ("print('You owe', 3 * input())", "partial", "Text."),
        ("print('you owe', 3 * int(input()))", "wrong", "Check its capital letters"),
        ("print('You owe', 42)", "wrong", "With the input '50', the first line that differs"),
        ("\nprint('You owe', 3 * eval(input()))", "wrong", "See mine.py, line 2"),
        ("input()\ninput()\nprint()", "error", "asks for more input than there is"),
        ("x = input()\n\nprint(x + 1)", "error", "See mine.py, line 3: print(x + 1)"),
        ("x = input()\nprint 'You owe'", "error", "See mine.py, line 2"),
        (
            "while True:\n    try:\n        print(float(input()) / 0)\n"
            "    except Exception:\n        pass",
            "error",
            "asks for more input",
        ),
    ],
)
def test_a_plain_script(course, single, runner, script, status, told):
    result = grade_files(course, single, {"mine.py": script.encode()}, runner)
    (part,) = result.parts
    assert (part.status, result.review) == (status, ()), part
    assert told in part.feedback


def test_feedback_shows_the_dialogue_and_not_the_expected_line(course, single, runner):
    script = b"price = input('How much? ')\nprint('You owe', int(price) + 3)"
    (part,) = grade_files(course, single, {"mine.py": script}, runner).parts
    assert part.answer == "$ python owed.py\nHow much? 14\nYou owe 17    <-- first difference"
    assert "42" in part.expected
    assert "42" not in part.feedback + part.answer


def test_the_untouched_handout_is_blank(course, sheet, runner):
    files = {"work.ipynb": notebook_text(make_worksheet(course, sheet)).encode()}
    assert {part.status for part in grade_files(course, sheet, files, runner).parts} == {"blank"}


def test_a_script_for_each_program_is_held_for_a_tutor(course, sheet, runner):
    files = {"owed.py": PRICE.encode(), "Shout.py": COPY.encode(), "rest.py": HALF.encode()}
    result = grade_files(course, sheet, files, runner)
    assert [cause.kind for cause in result.review] == ["several-candidates"]
    named = grade_files(course, sheet, {"Shout.py": COPY.encode()}, runner)
    assert [part.status for part in named.parts] == ["blank", "correct", "blank"]


@pytest.mark.parametrize("form", ["notebook", "script", "plain"])
def test_both_engines_agree(course, single, sheet, runner, form):
    cells = "%matplotlib inline\ndef ask(): return int(input())", "print('You owe', RATE * ask())"
    script = script_text(make_worksheet(course, sheet), solved=True).replace("upper", "title")
    paper, files, scores = {
        "notebook": (sheet, notebook(course, sheet, *cells, below="print(1)"), [1, 1, 1]),
        "script": (sheet, {"work.py": script.encode()}, [1, 0, 1]),
        "plain": (single, {"mine.py": PRICE.encode()}, [1]),
    }[form]
    with contextlib.closing(OtterEngine(course, 1)) as otter:
        otter.start(1)
        results = grade_files(course, paper, files, runner), otter.grade(Submission(paper, files))
    for result in results:
        assert [part.score for part in result.parts] == scores, result.parts


def test_the_self_check_on_an_upload(course, single, runner):
    for code, message in ((PRICE, "passes the"), ("print(6)", "fails the"), ("...", "not answ")):
        (row,) = run_self_checks(course, single, notebook(course, single, code), runner).rows
        assert row.message.startswith(message)


def test_the_self_check_in_a_script(course, single, tmp_path):
    file = tmp_path / "work.py"
    file.write_text(script_text(make_worksheet(course, single), solved=True), encoding="utf-8")
    ran = subprocess.run([sys.executable, file], input="5\n", capture_output=True, text=True)
    assert ran.stdout == "Price? You owe 15\n[ ok ] owed: passes the example\n", ran.stderr
