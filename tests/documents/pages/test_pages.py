import re
import shutil
import subprocess

import pandas as pd
import pytest

from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.shown_tables import with_tables
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read
from grader.checks.questions.answer_type import Case, Verdict
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.documents.pages.draws_plot import draws_plot
from grader.documents.pages.feedback import result_body
from grader.gradebook.result import PartResult, Result
from tests.authors import enrol, read
from tests.conftest import TINY, make_course, run_cli


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("pages") / "course")
    enrol(root, "s1", "lender", "borrower", "idle")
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
    stub = read(root / "build/tiny/students/idle/tiny.py")
    (root / "in/idle.py").write_text(stub + "\nlooked = True\n", encoding="utf-8")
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


def test_the_page_opens_with_where_the_points_went_and_folds_the_rest(graded):
    page = graded[0]["s1"]
    overview = page[page.index('<table class="overview">') : page.index("</table>")]
    assert 'href="#part-perimeter">perimeter &minus;1.5<' in overview
    unfolded = re.sub(r"<details.*?</details>", "", page, flags=re.DOTALL)
    opened = re.findall(r'id="part-(\w+)"', unfolded)
    assert opened == re.findall(r'href="#part-(\w+)"', overview)
    assert len(opened) < len(re.findall(r'id="part-\w+"', page))


def test_a_blank_question_has_one_card(graded):
    page = graded[0]["idle"]
    first = page[page.index('id="question-1"') : page.index('id="question-2"')]
    assert first.count('<div class="part') == 1 < first.count('id="part-')


def test_a_table_is_drawn_and_compared_only_after_release():
    got, want = (pd.DataFrame({"<b>": ["<i>", "x"], "n": [1, n]}) for n in (2, 77))
    case = Case(Read("t"), Observation("ok"), None)
    verdict = with_tables(Verdict("wrong"), got, want, Rules(), case).plain()
    course = Course(TINY)
    paper = original_paper(course.assignment("tiny"))
    part = PartResult("area", "", "wrong", 0, 1, answer="<table of 2", detail=verdict.detail)
    before, after = (result_body(course, paper, Result((part,)), out) for out in (False, True))
    assert "<td>&lt;i&gt;</td><td>1</td>" in before and "table of" not in before
    assert "<mark>" not in before and ">77<" not in before
    assert re.findall("<mark>(.*?)</mark>", after) == ["2", "77"]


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
