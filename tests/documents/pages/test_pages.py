import shutil
import subprocess

import pytest

from grader.course.folder import Course
from grader.documents.pages.draws_plot import draws_plot
from tests.authors import enrol, read
from tests.conftest import TINY, make_course, run_cli


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("pages") / "course")
    enrol(root, "s1", "lender", "borrower")
    run_cli("build", "tiny", "--staff", cwd=root)
    work = read(root / "build/tiny/staff/s1/solution.py")
    for old, new in [
        ("width * height", "'<script>alert(1)</script>'"),
        ("2 * (width + height)", "width + height"),
        ("max(values) - min(values)", "values[0] + missing_name"),
        ("A square: for a fixed product", "<b onclick=x>Mine</b> $x^2$"),
    ]:
        work = work.replace(old, new)
    (root / "in").mkdir()
    (root / "in/s1.py").write_text(work, encoding="utf-8")
    shutil.copy(root / "build/tiny/staff/lender/solution.py", root / "in/borrower.py")
    assert run_cli("grade", "tiny", "in", cwd=root).exit_code == 0

    def pages():
        assert run_cli("feedback", "tiny", cwd=root).exit_code == 0
        return {file.stem: read(file) for file in (root / "build/tiny/feedback").iterdir()}

    before = pages()
    assert run_cli("release", "tiny", "solutions", cwd=root).exit_code == 0
    return before, pages()


def test_feedback_gives_the_question_the_reason_and_the_line(graded):
    page = graded[0]["s1"]
    assert "A field is <math" in page
    assert "A rectangle has four sides." in page and "0.5 / 2" in page
    assert "follows from your own perimeter" in page
    assert "<code>return values[0] + missing_name</code>" in page and "NameError" in page


def test_the_students_text_stays_text(graded):
    page = graded[0]["s1"]
    assert "<script" not in page and "<b onclick" not in page
    assert "&lt;b onclick=x&gt;Mine" in page and "http" not in page.replace("http-equiv", "")


def test_expected_values_and_solutions_wait_for_release(graded):
    before, after = (pages["s1"] for pages in graded)
    for hidden in (">Expected<", "The solution<", "A square: for a fixed"):
        assert hidden not in before and hidden in after


def test_no_page_names_a_classmate_or_calls_absence_zero(graded):
    assert "lender" not in graded[1]["borrower"] and "tutor needs to look" in graded[1]["borrower"]
    assert "No work has been received" in graded[1]["lender"]
    assert "out of" not in graded[1]["lender"]


def test_the_plot_is_numbered_only_after_release():
    plot = {"edges": [100, 150, 200], "observed": [1, 0], "expected": [0.5, 0.5], "axis": "<x>"}
    assert ">150<" in draws_plot(Course(TINY), plot, numbered=True)
    hidden = draws_plot(Course(TINY), plot, numbered=False)
    assert ">150<" not in hidden and "&lt;x&gt;" in hidden and hidden.count("<rect") == 2


def test_only_the_tutors_printed_copy_has_solutions(cli, course_dir):
    enrol(course_dir, "s1")
    assert cli("print", "tiny", "--staff", cwd=course_dir).exit_code == 0
    student = course_dir / "build/tiny/students/s1/tiny"
    staff = course_dir / "build/tiny/staff/s1/solution"
    for stem, solved in ((student, False), (staff, True)):
        assert ("A square" in read(stem.with_suffix(".html"))) == solved
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        if shutil.which("pdftotext"):
            text = subprocess.check_output(["pdftotext", stem.with_suffix(".pdf"), "-"], text=True)
            assert "Question 2" in text and ("A square" in text) == solved
