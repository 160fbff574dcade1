"""The head tutor's pages for the week, with their tasks run in this process."""

import csv
import io
import tomllib
import zipfile

import pytest

from grader.gradebook import accounts, tasks
from grader.gradebook.delivery import delivered
from grader.gradebook.groups import list_groups
from grader.gradebook.students import list_students
from grader.tutor.facade import OpenCourse
from grader.web import policy_form
from grader.web.settings import MAX_TABLE_MB, MB
from tests.authors import read, replace_in
from tests.lms import school
from tests.web.campus import STAFF, words

ROSTER = "id,name,email\nada,Ada Quill,ada@example.edu\nbob,Bob Moor,bob@example.edu\ndee,<b>Dee,\n"
TWO_SIDES = ("2 * (width + height)", "width + height")


def file(name, content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content), name


def zipped(files, name="work.zip"):
    return file(name, school.write_zip(io.BytesIO(), files).getvalue())


def do(campus, path, **fields):
    """Send a form from a fresh page, and give its task's page once that has ended."""
    campus["head"].get("/staff")
    return campus.do_tasks(campus["head"].post(path, **fields))


def then(campus, page, action, **fields):
    return do(campus, f"{page.request.path}/{action}", **fields)


def fetch(campus, page, number=1):
    return campus["head"].post(f"{page.request.path}/files/{number}")


def enrolled(campus):
    return [student.id for student in list_students(campus.book)]


@pytest.mark.parametrize(
    ("choice", "after"), [({}, ["ada", "bob", "dee"]), ({"add": "1"}, ["ada", "bob", "cyd", "dee"])]
)
def test_a_class_list_shows_who_joins_and_leaves_before_it_is_imported(campus, choice, after):
    preview = do(campus, "/staff/class-list", list=file("class.csv", ROSTER))
    assert "1 would join, 1 would leave, 1 would change" in words(preview)
    assert "Would leave Name Id Email Section Cyd Rowan" in words(preview)
    assert "<b>Dee" not in preview.text and enrolled(campus) == ["ada", "bob", "cyd"]
    first, second = (then(campus, preview, "apply", **choice) for _ in range(2))
    assert first.request.path == second.request.path and enrolled(campus) == after
    assert f"The class has {len(after)} students" in words(first)


def test_a_preview_of_a_class_that_has_changed_is_not_applied(campus):
    preview = do(campus, "/staff/class-list", list=file("class.csv", ROSTER))
    OpenCourse(campus.course, campus.book).import_roster(b"id,name\neve,Eve\n", "x.csv", add=True)
    assert "has changed since this preview" in words(then(campus, preview, "apply"))
    assert enrolled(campus) == ["ada", "bob", "cyd", "eve"]


@pytest.mark.parametrize(
    ("path", "field", "upload", "said"),
    [
        ("/staff/class-list", "list", ("list.pdf", b"%PDF-1"), "list.pdf is a PDF"),
        ("/staff/class-list", "list", ("../list.csv", b""), "list.csv is empty"),
        (f"{STAFF}/work", "download", ("w.zip", b"PK\x03\x04 cut short"), "w.zip"),
        (f"{STAFF}/work", "worksheet", ("c.csv", ROSTER), "no assignment's grading worksheet"),
        (f"{STAFF}/groups", "sheet", ("g.csv", "student,group\nzed,A\n"), "line 2: no student"),
    ],
)
def test_a_wrong_file_is_refused_by_its_own_name(campus, path, field, upload, said):
    page = words(do(campus, path, **{field: file(*upload)}))
    assert "It stopped" in page and said in page and ".grader" not in page
    assert enrolled(campus) == ["ada", "bob", "cyd"]


def test_a_table_over_the_stated_limit_is_refused(campus):
    assert f"up to {MAX_TABLE_MB} MB" in words(campus["head"].get("/staff/class-list"))
    large = file("class.csv", bytes((MAX_TABLE_MB + 2) * MB))
    refusal = campus["head"].post("/staff/class-list", list=large)
    assert refusal.status_code == 413 and f"up to {MAX_TABLE_MB} MB" in words(refusal)


def set_policy(campus, page=None, **fields):
    page = page or campus["head"].get(f"{STAFF}/due")
    fields = policy_form.shown(campus.assignment.config) | fields
    return campus["head"].send(page, f"{STAFF}/due", **fields)


def settings_file(campus):
    return campus.course.root / "assignments/tiny/assignment.toml"


def test_the_policy_form_changes_only_what_was_changed(campus):
    kept = 'due = 2031-03-06T17:00:30+05:30  # agreed\ngrace = "90 minutes"\ncutoff = "1 week"'
    campus.configure(policy=f"{kept}\n[sections.Mon]\n[sections.Tue]")
    before = read(settings_file(campus))
    assert "Saved" in words(set_policy(campus)) and read(settings_file(campus)) == before
    assert "Thu 6 Mar 2031, " in words(campus["head"].get(f"{STAFF}/week"))
    steps = {"after0": "0", "percent0": "5%", "after2": "1 day", "percent2": "12,5"}
    assert "Saved" in words(set_policy(campus, section1="2031-03-07T09:00", **steps))
    assert kept in read(settings_file(campus))
    assert tomllib.loads(read(settings_file(campus)))["policy"]["penalty_steps"] == [
        {"after": "0m", "percent": 5},
        {"after": "1d", "percent": 12.5},
    ]
    assert f"{campus.opened().policy.section_dues['Tue']:%d %H:%M}" == "07 03:30"
    set_policy(campus, timezone="America/New_York")
    assert f"{campus.opened().policy.section_dues['Tue']:%d %H:%M}" == "07 14:00"
    assert "12.5% after 1d" in words(campus["head"].get(f"{STAFF}/history"))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"timezone": ""}, "Due: choose the time zone too"),
        ({"timezone": "../etc"}, "Choose a time zone from the list"),
        ({"due": "2031-03-30T01:30"}, "Due: the clocks change then"),
        ({"due": "03/06/2031 17:00"}, "may be day first or month first"),
        ({"grace": "soon"}, "Grace: 'soon' is not a length of time"),
        ({"penalty": "nan"}, "Penalty: 'nan' is not a percentage"),
        ({"penalty_every": "0"}, "for each minute at least"),
        ({"cutoff": "2031-03-01 09:00"}, "The cut-off is before the due time"),
        ({"penalty": "10", "deducted_by": "lms"}, "would deduct a second time"),
        ({"penalty": "10", "after0": "1d", "percent0": "5"}, "Give a penalty or steps"),
        ({"after1": "1d"}, "Step 2: give both"),
        ({"after0": "2d", "percent0": "5", "after1": "1d", "percent1": "9"}, "must come later"),
    ],
)
def test_a_policy_that_cannot_be_is_refused_in_the_forms_words(campus, fields, said):
    before = read(settings_file(campus))
    fields = {"due": "2031-03-06T17:00", "timezone": "Europe/London"} | fields
    refusal = set_policy(campus, **fields)
    assert refusal.status_code == 400 and said in words(refusal)
    assert f'value="{fields["due"]}"' in refusal.text and read(settings_file(campus)) == before


def test_a_policy_asks_before_it_moves_marks_and_does_not_replace_a_newer_one(campus):
    campus.hand_in("ada")
    stale = campus["head"].get(f"{STAFF}/due")
    late = {"due": "2020-01-01T09:00", "timezone": "UTC", "penalty": "10", "penalty_cap": "30"}
    asking = set_policy(campus, **late)
    assert "Ada Quill: lateness costs 30%, not 0%" in words(asking)
    assert campus.mark("ada").lateness.percent == 0
    assert "1 mark moved" in words(campus["head"].confirm(asking))
    assert "were changed after you opened them" in words(set_policy(campus, stale, due=""))
    assert campus.mark("ada").lateness.percent == 30


def test_each_way_of_handing_out_gives_a_file_and_only_a_download_counts_as_sent(campus):
    folders = fetch(campus, do(campus, f"{STAFF}/hand-out", how="folders"))
    assert sorted(school.read_zip(io.BytesIO(folders.data))) == [
        f"{student}/tiny.{end}" for student in ("ada", "bob", "cyd") for end in ("ipynb", "py")
    ]
    page = do(campus, f"{STAFF}/hand-out", how="codes")
    assert b"personal code" in fetch(campus, page).data
    assert len(list(csv.DictReader(fetch(campus, page, 2).text.splitlines()))) == 3
    assert "no longer held" in words(fetch(campus, page, 3))

    pupils = [school.Pupil("ada", "Ada", "Quill", "ada", 1)]
    worksheet = file("w.csv", school.moodle_worksheet({}, pupils))
    page = do(campus, f"{STAFF}/hand-out", how="moodle", worksheet=worksheet)
    assert "Handouts for 1 student" in words(page) and "bob, cyd" in words(page)
    assert delivered(campus.book, "tiny", "moodle handout") == {}
    assert zipfile.is_zipfile(io.BytesIO(fetch(campus, page).data))
    again = do(campus, f"{STAFF}/hand-out", how="moodle", only_new="on")
    assert "There is nothing to send" in words(again)


def test_groups_are_shown_before_they_are_formed(campus):
    preview = do(campus, f"{STAFF}/groups", sheet=file("g.csv", "student;group\nada;A\nbob;A\n"))
    assert "group-a Ada Quill, Bob Marsh" in words(preview)
    assert list_groups(campus.book, "tiny") == {}
    then(campus, preview, "apply")
    assert list(list_groups(campus.book, "tiny")["group-a"]) == ["ada", "bob"]


def test_stray_work_is_given_set_aside_and_taken_back(campus):
    head, strays = campus["head"], f"{STAFF}/work/strays"
    files = {"ada.ipynb": campus.solved("ada"), "x.ipynb": campus.solved("bob"), "y.py": b"1"}
    page = do(campus, f"{STAFF}/work", download=zipped(files))
    assert "Graded the work of 1 student" in words(page) and "2 uploads matched" in words(page)
    assert "handout of Bob Marsh" in words(head.get(f"{STAFF}/work"))
    assert school.read_zip(io.BytesIO(head.get(f"{strays}/file?label=y.py").data)) == {"y.py": b"1"}

    asking = words(head.post(f"{strays}/give", label="x.ipynb", student="Ada Quill"))
    assert "has handed in other work" in asking and "the handout of Bob Marsh" in asking
    head.post(f"{strays}/give", label="x.ipynb", student="BOB@example.edu")
    head.confirm(head.post(f"{strays}/ignore", label="y.py"))
    campus.work()
    assert (campus.mark("bob").auto, campus.opened().status().strays) == (8, 0)

    head.send(head.get(f"{STAFF}/work"), f"{strays}/undo", label="x.ipynb")
    assert (campus.mark("bob").status, campus.opened().status().strays) == ("missing", 1)
    asking = head.send(head.get(f"{STAFF}/work"), f"{STAFF}/work/undo")
    assert campus.mark("ada").auto == 8
    head.confirm(asking)
    assert campus.mark("ada").status == "missing"


def test_another_assignments_download_is_taken_in_only_when_the_tutor_insists(campus):
    other = (b"assignment=tiny ", b"assignment=other "), (b'"tiny"', b'"other"')
    files = {
        f"{s}.ipynb": campus.solved(s).replace(*other[0]).replace(*other[1]) for s in ("ada", "bob")
    }
    page = do(campus, f"{STAFF}/work", download=zipped(files))
    assert "looks like the work for other" in words(page) and not campus.mark("ada").attempt
    assert "2 new attempts" in words(then(campus, page, "retry", ignore_stamps="1"))


def test_a_regrade_and_an_amendment_do_what_their_previews_showed(campus):
    campus.hand_in("ada", swap=TWO_SIDES)
    question = campus.course.root / "solutions/basics/rectangle/question.py"
    replace_in(question, "credit=0.25", "credit=0.125")
    preview = do(campus, f"{STAFF}/regrade")
    assert "1 mark would move, 1 of them down" in words(preview)
    assert "perimeter from 0.5 to 0.25" in words(preview)
    replace_in(question, "credit=0.125", "credit=0")
    assert "have changed since this preview" in words(then(campus, preview, "apply"))
    assert campus.mark("ada").auto == 6.5

    accept = {"part": "perimeter", "how": "accept", "reason": "Vague"}
    assert "NameError" in words(do(campus, f"{STAFF}/amend", expression="widht", **accept))
    preview = do(campus, f"{STAFF}/amend", expression="width + height", **accept)
    assert "perimeter from 0.5 to 2" in words(preview) and campus.mark("ada").auto == 6.5
    assert "1 mark moved" in words(then(campus, preview, "apply")) and campus.mark("ada").auto == 8
    assert "perimeter also accepts width + height" in words(campus["head"].get(f"{STAFF}/regrade"))
    dropped = words(do(campus, f"{STAFF}/amend", part="area", how="drop", reason="Not taught"))
    assert "8 of 10 so far → 6 of 8 so far" in dropped and "down" not in dropped.lower()


def test_feedback_is_not_served_once_a_mark_has_moved(campus):
    campus.hand_in("ada")
    page = do(campus, f"{STAFF}/feedback", how="pages")
    assert "ada.html" in school.read_zip(io.BytesIO(fetch(campus, page).data))
    campus.give("ada", campus.items)
    refusal = campus["head"].get(f"{page.request.path}/files/1", follow_redirects=True)
    assert "Marks have changed since" in words(refusal) and "Download" not in words(refusal)


def test_hints_are_searched_from_the_feedback_page(campus):
    campus.hand_in("ada", swap=("max(values) - min", "max(values) + min"))
    assert "1 of 1 wrong function" in words(do(campus, f"{STAFF}/feedback", how="hints"))
    campus.opened().release("marks", force=True)
    page = words(campus["ada"].get("/assignments/tiny/feedback"))
    assert "check the operator" in page and "The change" not in page


def test_a_backup_counts_once_downloaded_and_restores(campus, cli, tmp_path):
    page = do(campus, "/staff/backup")
    assert campus.opened().status().last_backup is None
    (tmp_path / "b.zip").write_bytes(fetch(campus, page).data)
    assert campus.opened().status().backup_is_current
    assert cli("restore", "b.zip", "again", cwd=tmp_path).exit_code == 0
    assert "Cyd Rowan" in cli("roster", cwd=tmp_path / "again").stdout
    do(campus, "/staff/backup")
    assert len(list((campus.book.state / tasks.FOLDER).iterdir())) == 1


def test_erasing_a_student_removes_the_tasks_and_their_files(campus):
    do(campus, "/staff/class-list", list=file("class.csv", ROSTER))
    OpenCourse(campus.course, campus.book).erase_student("bob")
    kept = [path for path in campus.book.state.rglob("*") if path.is_file()]
    assert kept and not any(b"bob@example.edu" in path.read_bytes() for path in kept)


def test_a_tutor_sees_the_week_with_no_link_that_is_the_heads(campus):
    campus.opened().set_published(False)
    page = campus["tutor"].get(f"{STAFF}/week")
    assert "Set the due time" in words(page) and "That is for the head tutor" in words(page)
    assert f"{STAFF}/marking" in page.text and f"{STAFF}/due" not in page.text


def test_the_first_link_makes_one_head_tutor_and_then_no_other(campus):
    assert campus.site.first_link.make(campus.book, "") == ""
    accounts.remove_tutor(campus.book, "Hana Head")
    link = campus.site.first_link.make(campus.book, "")

    def begin(name, link):
        visitor = campus.stranger()
        visitor.get("/sign-in")
        return visitor, visitor.post("/welcome", name=name, link=link)

    for name, given in (("Ida", ""), ("Ida", link[:-1]), ("Ida", "é"), ("", link)):
        assert begin(name, given)[1].status_code == 400
    visitor, welcome = begin("Ida", link)
    assert "/sign-in#" in welcome.text and visitor.get("/staff/people").status_code == 200
    assert "has a head tutor now" in words(begin("Jo", link)[1])
    accounts.remove_tutor(campus.book, "Ida")
    assert begin("Jo", link)[1].status_code == 400


def test_a_task_whose_worker_keeps_dying_stops_and_can_be_tried_again(campus):
    page = campus["head"].post("/staff/backup")
    while tasks.claim(campus.book):
        tasks.give_back(campus.book, "The process stopped.")
    assert "It stopped The process stopped." in words(campus["head"].get(page.request.path))
    assert "The backup is ready" in words(then(campus, page, "retry"))
