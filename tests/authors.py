"""Writing small questions and classes in tests."""

import json
import textwrap

from grader.checks.probes.observation import Observation
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from tests.conftest import run_cli

PLAIN_QUESTION = """
from grader import Question, number

question = Question(
    draw=lambda rng: {"n": int(rng.integers(100, 10**6))},
    original={"n": 7},
    parts=[number("double")],
)
"""


def write_question(root, name, solution, question=PLAIN_QUESTION, listed=None):
    """Write solutions/t/<name>/ and an assignment `name` that sets it, or else `listed`."""
    folder = root / "solutions" / "t" / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in (("question.py", question), ("solution.py.j2", solution)):
        (folder / file).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    (root / "assignments" / name).mkdir(exist_ok=True)
    toml = f"questions = {json.dumps(listed or [f't/{name}'])}\n"
    (root / "assignments" / name / "assignment.toml").write_text(toml, encoding="utf-8")
    return folder


def enrol(root, *ids):
    rows = "".join(f"{each},Simulated {each},{each}@example.edu\n" for each in ids)
    (root / "roster.csv").write_text(f"id,name,email\n{rows}", encoding="utf-8")
    assert run_cli("roster", "roster.csv", cwd=root).exit_code == 0


def original_of(root, assignment):
    return original_paper(Course(root).assignment(assignment))


def answer(value):
    return Observation("ok", value)


def read(path):
    return path.read_text(encoding="utf-8")


def replace_in(path, old, new):
    assert old in read(path)
    path.write_text(read(path).replace(old, new), encoding="utf-8")
