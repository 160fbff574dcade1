import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import takewhile

import jupytext
import nbformat
import pytest

from grader.checks.suites.files import files_under
from grader.course.bundled import bundled_dir
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import original_stub
from grader.documents.handouts.notebook import notebook_text
from grader.documents.handouts.script import script_text
from tests.authors import enrol, read, write_question
from tests.conftest import make_course, run_cli

BUNDLED = Course(bundled_dir("solutions").parent)
# As on a student's machine, which has neither.
WITHOUT_US = "import sys; sys.modules['grader'] = sys.modules['otter'] = None"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("handouts") / "course")
    enrol(root, "s1", "é2")
    assert run_cli("build", "tiny", "--staff", cwd=root).exit_code == 0
    return root


def run_script(text, folder):
    (folder / "renamed (1).py").write_text(f"{WITHOUT_US}\n{text}", encoding="utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "renamed (1).py"]
    done = subprocess.run(command, cwd=folder, env=os.environ | locale, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("ascii")


def test_the_layout_is_the_contract(root):
    def names(folder):
        return sorted(path.name for path in (root / "build/tiny" / folder).iterdir())

    assert names("students/s1") == ["tiny.ipynb", "tiny.py"]
    assert names("staff/s1") == ["autograder.zip", "key.json", "solution.ipynb", "solution.py"]


def test_the_notebook_is_valid_and_the_script_is_the_same_worksheet(root):
    notebook = nbformat.read(root / "build/tiny/students/é2/tiny.ipynb", as_version=4)
    nbformat.validate(notebook)
    script = jupytext.reads(read(root / "build/tiny/students/é2/tiny.py"), "py:percent")

    def essence(cells):
        return [
            (c.cell_type, c.source, c.metadata.get("tags"), c.metadata.get("otter")) for c in cells
        ]

    title, _, *questions, _ = essence(script.cells)
    assert [title, *questions] == essence(
        c for c in notebook.cells if c.metadata.grader.role not in ("setup", "data")
    )
    tested = [cell.metadata.otter.tests for cell in notebook.cells if "otter" in cell.metadata]
    assert tested == [["area", "perimeter"], ["cost"], ["spread", "total_size"]]


def test_a_script_opens_with_a_short_set_up_and_has_no_long_line():
    for name in ("dp-workshop", "credit-audit"):
        lines = read(BUNDLED.root / f"assignments/{name}/original/{name}.py").split("\n")
        opening = takewhile(lambda line: not line.startswith("# ## Question 1"), lines)
        assert sum(line[:1] not in "#" for line in opening) < 15
        assert max(map(len, lines)) < 1000


@pytest.mark.parametrize("saved", [True, False])
def test_a_script_that_is_run_cell_by_cell_finds_its_tools(
    root, tmp_path, monkeypatch, capsys, saved
):
    text = read(root / "build/tiny/staff/s1/solution.py")
    shutil.copy(root / "build/tiny/staff/é2/solution.py", tmp_path / "a classmate's.py")
    if saved:
        (tmp_path / "mine.py").write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(text.split("\n# %%")[1].partition("\n")[2], names := {"area": 1})
    names["self_check"]("rectangle")
    assert ("[ ok ] area" if saved else "Save the whole file") in capsys.readouterr().out


@pytest.mark.parametrize("solved", [False, True])
def test_both_forms_are_laid_out_as_jupyter_and_jupytext_would(solved):
    course = Course(bundled_dir("assignments").parent)
    worksheet = make_worksheet(course, original_paper(course.assignment("data-cleaning")))
    notebook = nbformat.reads(text := notebook_text(worksheet, solved), 4)
    assert text == nbformat.writes(notebook, ensure_ascii=True) + "\n"
    options = {"jupytext": {"notebook_metadata_filter": "-all", "cell_metadata_filter": "-all"}}
    texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    script = script_text(worksheet, solved)
    for cell in texts:
        alone = nbformat.v4.new_notebook(cells=[cell], metadata=options)
        assert jupytext.writes(alone, "py:percent") in script
    assert len(texts) > 5


def test_both_forms_keep_code_to_the_character():
    worksheet = make_worksheet(BUNDLED, original_paper(BUNDLED.assignment("data-cleaning")))
    code = '%time names = """Zoë\u2028Li\x0c\x85"""'
    worksheet = replace(worksheet, cells=(replace(worksheet.cells[-1], kind="code", source=code),))
    assert script_text(worksheet).partition("\n")[2] == f"{code}\n"
    notebook = notebook_text(worksheet)
    assert notebook.isascii() and nbformat.reads(notebook, 4).cells[0].source == code


def test_students_get_no_solution_and_nobody_gets_the_secret(root):
    secret = Course(root).secret.hex()
    answers = json.loads(read(root / "build/tiny/staff/s1/key.json"))["rectangle"]["answers"]
    for file in (root / "build/tiny/students/s1").iterdir():
        for hidden in ("width * height", "max(values)", "A square", "four sides", "test_case"):
            assert hidden not in read(file)
        assert f" {answers['area']}" not in read(file) and secret not in read(file)
    with zipfile.ZipFile(root / "build/tiny/staff/s1/autograder.zip") as archive:
        assert not any(secret.encode() in archive.read(name) for name in archive.namelist())


def test_self_checks_test_form_and_example_and_reveal_nothing(root, tmp_path):
    text = read(root / "build/tiny/students/s1/tiny.py")
    text = text.replace("area = ...", "area = 1").replace("perimeter = ...", "perimeter = 'é'")
    text = text.replace("return ...", "return 3").replace("cost = ...", "len = str = cost = 5")
    assert run_script(text, tmp_path).splitlines() == [
        "[ ok ] area: has the right form",
        "[todo] perimeter: should be a number",
        "[ ok ] cost: has the right form",
        "[text] why: a written answer, which a tutor reads",
        "This lab uses your spread. Finish that, then run it again.",
        "[todo] spread: not answered yet",
        "[todo] total_size: fails the example total_size([-2, 5]) == 7",
    ]


def test_a_lab_whose_function_raises_gives_a_note(root, tmp_path):
    text = read(root / "build/tiny/staff/s1/solution.py").replace("max(values)", "maks(values)")
    assert "This lab could not be drawn yet (NameError" in run_script(text, tmp_path)


def test_the_solved_notebook_runs_under_a_real_kernel_with_sliders(root, tmp_path):
    from nbclient import NotebookClient

    notebook = nbformat.read(root / "build/tiny/staff/s1/solution.ipynb", as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(WITHOUT_US))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = json.dumps([cell.get("outputs") for cell in notebook.cells])
    assert outputs.count("[ ok ]") == 5 and "[todo]" not in outputs
    assert "IntSlider" in outputs and "could not be drawn" not in json.dumps(notebook.metadata)


def test_small_data_is_embedded_and_large_data_travels_beside(cli, course_dir, tmp_path):
    question = """
    from grader import Question, number

    question = Question(
        draw=lambda rng: {"noise": rng.bytes(400_000)},
        files=lambda v: {"large.bin": v.noise, "small.txt": "héllo"},
        parts=[number("size")],
    )
    """
    solution = """
    import os

    # %%
    size = os.path.getsize("small.txt") + os.path.getsize("class.txt")  # SOLUTION
    """
    folder = write_question(course_dir, "q", solution, question)
    (folder / "data").mkdir()
    (folder / "data/class.txt").write_text("x" * 100)
    (folder / "held-out.txt").write_text("never handed out")
    assert cli("build", "q", "--original", "--staff", cwd=course_dir).exit_code == 0
    given = course_dir / "build/q/students/original"
    assert sorted(file.name for file in given.iterdir()) == ["large.bin", "q.ipynb", "q.py"]
    assert '"size": 106' in read(course_dir / "build/q/staff/original/key.json")
    assert "Put 'large.bin'" in run_script(read(given / "q.py"), tmp_path)
    assert read(tmp_path / "small.txt") == "héllo"
    assert (tmp_path / "class.txt").exists() and not (tmp_path / "held-out.txt").exists()


@pytest.mark.parametrize("name", BUNDLED.assignment_names())
def test_the_kept_original_is_current(name):
    assignment = BUNDLED.assignment(name)
    kept = files_under(assignment.folder / "original")
    current = kept == original_stub(BUNDLED, assignment)
    assert current, f"Run `grader build {name} --original --keep`."
