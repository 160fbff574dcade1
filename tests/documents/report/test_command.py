import re

from grader.documents.handouts.notebook import notebook_text
from grader.documents.report.collect import Reader
from grader.gradebook.groups import set_group
from grader.gradebook.students import Student, save_students
from tests.authors import read
from tests.grading.classes import Class


def text_of(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.partition("<main")[2]).split())


def test_a_report_before_any_work_says_what_to_do(cli, course_dir):
    assert cli("report", "tiny", cwd=course_dir).exit_code == 0
    page = text_of(read(course_dir / "build/tiny/report.html"))
    assert "No work is graded yet" in page and "too few to say" in page


def test_a_graded_class(cli, tmp_path, monkeypatch):
    decoys = Reader.decoys
    monkeypatch.setattr(Reader, "decoys", lambda self, count, **_: decoys(self, 600, 600))
    room = Class(tmp_path / "course")
    # With the secret fixed, the variants are the same in every run.
    monkeypatch.setattr(type(room.course), "secret", b"report", raising=False)
    for partner in ("p1", "p2"):
        room.enrol(partner)
    set_group(room.book, "tiny", ["p1", "p2"], "group-1")
    drafts = {each: room.draft(each) for each in ("p1", "a", "b", "c", "d", "copier", "absent")}
    files = {each: notebook_text(draft.worksheet, solved=True) for each, draft in drafts.items()}
    for each in "abc":
        files[each] = files[each].replace("area = width * height", "area = width * height / 2")
        files[each] = files[each].replace("max(values) - min(values)", "max(values) - least")
    files["copier"] = files.pop("absent").replace("grader-stamp", "").replace('"absent"', '""')
    for student, text in files.items():
        room.hand_in(student, {"tiny.ipynb": text.encode()})
    save_students(room.book, [Student("copier", "<script>Eve</script>", "", "", True)])
    root = room.course.root
    assert cli("grade", "tiny", cwd=root).exit_code == 0
    marks = cli("marks", "tiny", "--json", cwd=root).stdout

    assert cli("report", "tiny", "-o", "r.html", cwd=root).exit_code == 0
    page = read(root / "r.html")
    text = text_of(page)
    assert "6 graded submissions counted" in text and "1 with nothing handed in" in text
    assert "is 0.5 × the right answer" in text and "raises NameError" in text
    assert re.findall(r"The work of (\S+) .*? fits the variant of (\S+)", text) == [
        ("copier", "absent")
    ]
    assert "<script" not in page and "http" not in page.replace("http-equiv", "")
    assert cli("marks", "tiny", "--json", cwd=root).stdout == marks

    assert cli("report", "tiny", "-o", "r.html", "--no-names", cwd=root).exit_code == 0
    assert "copier" not in read(root / "r.html")
    room.book.close()
