"""Feedback, print and the report skip what is current, and nothing else."""

import shutil
import subprocess
import sys

import pytest

from grader.formats import parallel
from tests.authors import enrol, read
from tests.conftest import make_course, run_cli

IDS = ("s1", "s2", "s3")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("again") / "course")
    enrol(root, *IDS)
    run_cli("build", "tiny", "--staff", cwd=root)
    (root / "in").mkdir()
    for student in IDS:
        shutil.copy(root / f"build/tiny/staff/{student}/solution.py", root / f"in/{student}.py")
    assert run_cli("grade", "tiny", "in", cwd=root).exit_code == 0
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def rewritten(root):
    def files():
        return {f: f.stat().st_mtime_ns for f in (root / "build/tiny").rglob("*.html")}

    before = files()
    for command in (["feedback"], ["report"], ["print", "--format", "html"]):
        assert run_cli(command[0], "tiny", *command[1:], cwd=root).exit_code == 0
    changed = (file for file, time in files().items() if before.get(file) != time)
    return {f"print {f.parent.name}" if f.stem == "tiny" else f.stem for f in changed}


def test_only_what_has_changed_is_written_again(root):
    printed = {f"print {student}" for student in IDS}
    assert rewritten(root) == {*IDS, "report", *printed}
    assert rewritten(root) == set()
    said = run_cli("override", "tiny", "s2", "area", "0", "--reason", "Copied", cwd=root)
    assert said.exit_code == 0, said.output
    assert rewritten(root) == {"s2", "report"}
    (root / "build/tiny/feedback/s1.html").write_text("edited")
    (root / "build/tiny/students/s3/tiny.html").unlink()
    assert rewritten(root) == {"s1", "print s3"}
    run_cli("release", "tiny", "solutions", cwd=root)
    assert rewritten(root) == set(IDS)
    (root / "templates/pages").mkdir(parents=True)
    (root / "templates/pages/worksheet.css").write_text("p { color: red }")
    assert rewritten(root) == {*IDS, "report", *printed}
    run_cli("report", "tiny", "--no-names", cwd=root)
    assert rewritten(root) == {"report"}


def test_reworded_questions_reach_the_pages(root):
    rewritten(root)
    source = root / "solutions/basics/rectangle/solution.py.j2"
    source.write_text(read(source).replace("A field is", "A meadow is"), encoding="utf-8")
    rewritten(root)
    for file in ("feedback/s1.html", "students/s1/tiny.html"):
        assert "A meadow is" in read(root / "build/tiny" / file)


def test_workers_write_the_same_pages(root, monkeypatch):
    def pages():
        assert len(rewritten(root)) == 7
        files = list((root / "build/tiny").rglob("*.html"))
        found = {file: read(file) for file in files}
        for file in files:
            file.unlink()
        return found

    alone = pages()
    monkeypatch.setattr(parallel, "_WORTH_A_WORKER", 1)
    monkeypatch.setattr(parallel, "available_cores", lambda: 2)
    assert pages() == alone


def test_workers_set_pdfs_after_typst_has_run_here(root):
    code = "from grader.formats import parallel; from grader.cli.main import main\n"
    code += "parallel._WORTH_A_WORKER, parallel.available_cores = 1, lambda: 2; main()"
    command = [sys.executable, "-c", code, "print", "tiny", "--format", "pdf"]
    subprocess.run(command, cwd=root, check=True, timeout=300)
    assert {file.parent.name for file in root.rglob("tiny.pdf")} == set(IDS)
