"""From each LMS's export and download to its import file, through the command line.

Out of 10, and then of the column's 25: 8 is 20; 8 less a late day's 10% is 17.5; the
resubmission's 6 is 15 (its first try was 3); the namesake's 7 is 17.5 too, from other parts.
"""

from tests.lms import school
from tests.lms.office import Office
from tests.lms.school import LATE, NAMESAKE, RESUBMITTER, TIMES


def taken_through(folder, lms):
    office = Office(folder, school.EXPORTS[lms]())
    works = office.works()
    if lms in ("canvas", "moodle", "gradescope"):  # whose downloads hold only the latest attempt
        if lms == "moodle":
            office.roster(school.moodle_worksheet({RESUBMITTER: school.FIRST_TRY}))
        office.take_in(school.DOWNLOADS[lms]([works[-1]]))
        office.roster(school.EXPORTS[lms]())
    office.said = office.grade(school.DOWNLOADS[lms](works))
    office.set_policy()  # after grading: the penalty must follow from the stored times
    return office


def test_canvas(course_dir):
    office = taken_through(course_dir, "canvas")
    refusal = office.refused_export("canvas", "--column", "Week 1")
    assert LATE.id in refusal and "gives no time" in refusal
    office.file("times.csv", f"id,time\n{LATE.id},{TIMES[LATE]}\n".encode())
    office.run("times", "tiny", "--sheet", "times.csv", "--reason", "from SpeedGrader")
    assert office.export("canvas", "--column", "Week 1") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1 (71)"],
        ["    Points Possible", "", "", "", "", "25"],
        ["Peña Álvarez, Inés", "601", "0070001", "ipena", "Lab A", "20"],
        ["D'Arcy-Moore, Seán", "602", "8870002", "sdarcy", "Lab A", "17.5"],
        ["Lee, Sam", "603", "8870003", "lee", "Lab A", "15"],
        ["Lee, Sam", "604", "8870004", "s_lee", "Lab A", "17.5"],
    ]
    office.run("return-feedback", "tiny", "--lms", "canvas", "-o", "back.zip")
    returned = school.read_zip(office.root / "back.zip")
    assert set(returned) == set(school.read_zip(office.root / "download.zip"))
    assert b"# Three small questions: 6 / 10" in returned["leesam_603_9051658_tiny.py"]


def test_moodle(course_dir):
    office = taken_through(course_dir, "moodle")
    assert office.export("moodle") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 801", "Inés Peña Álvarez", "20", "-"],
        ["Participant 802", "Seán D'Arcy-Moore", "17.5", "-"],
        ["Participant 803", "Sam Lee", "15", "-"],
        ["Participant 804", "Sam Lee", "17.5", "-"],
    ]
    office.roster(school.moodle_worksheet(first=900))  # next week's
    row = office.export("moodle", "--comments")[3]
    assert row[0] == "Participant 803" and row[4].startswith("<pre>Three small questions: 6 / 10")
    assert "another Moodle assignment" in office.refused_export("moodle", "--into", "class.csv")

    gradebook = ["--into", office.file("g.csv", school.moodle_gradebook()), "--column", "week 1"]
    assert "--out-of" in office.refused_export("moodle", *gradebook)
    assert office.export("moodle", *gradebook, "--out-of", "100")[:2] == [
        ["ID number", "Email address", "Assignment: Week 1 (Real)"],
        ["0070001", "ipena@uni.example", "80"],
    ]

    office.run("return-feedback", "tiny", "--lms", "moodle")
    returned = school.read_zip(office.root / "build/tiny/moodle-feedback.zip")
    page = returned["Sam Lee_804_assignsubmission_file/feedback.html"].decode()
    assert len(returned) == 4 and NAMESAKE.id in page and RESUBMITTER.id not in page
    assert "Nothing to send" in office.run("return-feedback", "tiny", "--lms", "moodle")
    office.run("override", "tiny", RESUBMITTER.id, "area", "1", "--reason", "appeal")
    office.run("return-feedback", "tiny", "--lms", "moodle")
    assert list(school.read_zip(office.root / "build/tiny/moodle-feedback-2.zip")) == [
        "Sam Lee_803_assignsubmission_file/feedback.html"
    ]


def test_blackboard(course_dir):
    office = taken_through(course_dir, "blackboard")
    assert office.export("blackboard", "--into", "class.csv", "--column", "Week 1") == [
        ["Last Name", "First Name", "Username", "Student ID", "Week 1 [Total Pts: 25 Score] |71"],
        ["Peña Álvarez", "Inés", "ipena", "0070001", "20"],
        ["D'Arcy-Moore", "Seán", "sdarcy", "8870002", "17.5"],
        ["Lee", "Sam", "lee", "8870003", "15"],
        ["Lee", "Sam", "s_lee", "8870004", "17.5"],
    ]
    assert (office.root / "out.csv").read_bytes().endswith(b'"s_lee","8870004","17.5"\r\n')
    header, _, late, *_ = office.export("blackboard", "--comments")
    assert "7 / 10\nHanded in 8h 26m late" in late[header.index("Feedback to Learner")]


def test_brightspace(course_dir):
    office = taken_through(course_dir, "brightspace")
    assert "grader assign tiny 503 STUDENT" in office.said
    assert len(office.export("brightspace", "--column", "Week 1")) == 3
    assert "Unmatched work is waiting (503, 504)" in office.said
    assert "No zeros" in office.refused_export("brightspace", "--missing-as-zero")
    assert "Gave 2 attempts" in office.run("assign", "tiny", "503", RESUBMITTER.id)
    assert "7 / 8" in office.run("assign", "tiny", "504", NAMESAKE.id)
    column = "Week 1 Points Grade <Numeric MaxPoints:25 Weight:10>"
    assert office.export("brightspace") == [
        ["OrgDefinedId", "Username", column, "End-of-Line Indicator"],
        ["#0070001", "#ipena", "20", "#"],
        ["#8870002", "#sdarcy", "17.5", "#"],
        ["#8870003", "#lee", "15", "#"],
        ["#8870004", "#s_lee", "17.5", "#"],
    ]
    office.run("return-feedback", "tiny", "--lms", "brightspace", "-o", "back.zip")
    returned = school.read_zip(office.root / "back.zip")
    assert len(returned) == 4 and "503-71 - Sam Lee - Feb 5, 2027 458 PM/feedback.html" in returned


def test_gradescope(course_dir):
    office = taken_through(course_dir, "gradescope")
    assert [(row[0], row[1], row[4]) for row in office.export("csv")] == [
        ("id", "name", "total"),
        ("0070001", "Inés Peña Álvarez", "8"),
        ("8870002", "Seán D'Arcy-Moore", "7"),
        ("8870003", "Sam Lee", "6"),
        ("8870004", "Sam Lee", "7"),
    ]
