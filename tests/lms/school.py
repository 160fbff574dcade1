"""An invented class, and the files that each LMS would give its tutor."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Pupil:
    id: str
    first: str
    last: str
    username: str
    number: int
    """Each LMS's own id is made from this."""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.username}@uni.example"


ACCENTED = Pupil("0070001", "Inés", "Peña Álvarez", "ipena", 1)
LATE = Pupil("8870002", "Seán", "D'Arcy-Moore", "sdarcy", 2)
RESUBMITTER = Pupil("8870003", "Sam", "Lee", "lee", 3)
NAMESAKE = Pupil("8870004", "Sam", "Lee", "s_lee", 4)
ABSENT = Pupil("8870005", "美玲", "陈", "mchen", 5)
CLASS = [ACCENTED, LATE, RESUBMITTER, NAMESAKE, ABSENT]

# On the tutor's clock, which is an hour ahead of UTC.
DUE = datetime(2027, 2, 5, 17, 0)
FIRST_TRY = datetime(2027, 2, 4, 9, 5, 10)
TIMES = {
    ACCENTED: datetime(2027, 2, 5, 13, 11, 20),
    LATE: datetime(2027, 2, 6, 1, 25, 30),
    RESUBMITTER: datetime(2027, 2, 5, 16, 58, 40),
    NAMESAKE: datetime(2027, 2, 5, 12, 30, 50),
}


@dataclass(frozen=True)
class Work:
    pupil: Pupil
    at: datetime
    content: bytes
    file: str = "tiny.py"


def table(rows, *, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def latest(works):
    return list({work.pupil: work for work in sorted(works, key=lambda w: w.at)}.values())


def plain_roster(pupils=CLASS):
    return table([["id", "name", "email"], *([p.id, p.name, p.email] for p in pupils)])


def canvas_export(pupils=CLASS):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    return table(
        [
            [*header, "Quiz (70)", "Week 1 (71)", "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "5.00", "25.00", "(read only)"],
            *(
                [
                    f"{p.last}, {p.first}",
                    600 + p.number,
                    p.id,
                    p.username,
                    "Lab A",
                    "4.00",
                    "",
                    "80",
                ]
                for p in pupils
            ),
            ["Student, Test", 699, "", "ab" * 20, "Lab A", "", "", ""],
        ]
    )


def canvas_download(works):
    def name(work):
        who = re.sub(r"\W", "", f"{work.pupil.last}{work.pupil.first}".lower())
        late = "LATE_" if work.at > DUE else ""
        return f"{who}_{late}{600 + work.pupil.number}_{work.at:9%d%H%M}_{work.file}"

    return {name(work): work.content for work in latest(works)}


def moodle_gradebook(pupils=CLASS):
    header = ["First name", "Last name", "ID number", "Email address", "Quiz: Quiz (Real)"]
    header += [
        "Assignment: Week 1 (Real)",
        "Course total (Real)",
        "Last downloaded from this course",
    ]
    rows = [[p.first, p.last, p.id, p.email, "4.00", "-", "4.00", "1801900000"] for p in pupils]
    return table([header, *rows])


def moodle_worksheet(times=TIMES, pupils=CLASS, first=800, status=None):
    header = ["Identifier", "Full name", "ID number", "Email address", "Status", "Grade"]
    header += ["Maximum grade", "Grade can be changed", "Last modified (submission)"]
    rows = [[*header, "Last modified (grade)", "Feedback comments"]]
    for p in pupils:
        at = times.get(p)
        state = "Submitted for grading" + " - 8 hours 25 mins late" * (at > DUE) if at else None
        when = f"{at:%A, %-d %B %Y, %-I:%M %p}" if at else "-"
        state = (status or {}).get(p, state or "No submission")
        identity = [f"Participant {first + p.number}", p.name, p.id, p.email]
        rows.append([*identity, state, "", "25.00", "Yes", when, "-", "An older comment"])
    return table(rows, encoding="utf-8-sig")


def moodle_download(works, first=800, joint="/"):
    return {
        f"{w.pupil.name.replace(chr(39), '')}_{first + w.pupil.number}_assignsubmission_file"
        f"{joint}{w.file}": w.content
        for w in latest(works)
    }


def blackboard_export(pupils=CLASS):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    header += ["Quiz [Total Pts: 5 Score] |70", "Week 1 [Total Pts: 25 Score] |71"]
    rows = [[p.last, p.first, p.username, p.id, "", "Yes", "4.00", "Needs Grading"] for p in pupils]
    return table([header, *rows], encoding="utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)


def blackboard_download(works):
    files = {}
    for work in works:
        stem = f"Week_1_{work.pupil.username}_attempt_{work.at:%Y-%m-%d-%H-%M-%S}"
        files[f"{stem}.txt"] = f"Name: {work.pupil.name} ({work.pupil.username})\n".encode()
        files[f"{stem}_{work.file}"] = work.content
    return files


def brightspace_export(pupils=CLASS):
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
    header += ["Quiz Points Grade <Numeric MaxPoints:5>"]
    header += ["Week 1 Points Grade <Numeric MaxPoints:25 Weight:10>", "End-of-Line Indicator"]
    rows = [[f"#{p.id}", f"#{p.username}", p.last, p.first, p.email, "4", "", "#"] for p in pupils]
    return table([header, *rows], encoding="utf-8-sig")


def brightspace_download(works, joint="/"):
    files = {
        f"{500 + w.pupil.number}-71 - {w.pupil.name} - {w.at:%b %-d, %Y %-I%M %p}{joint}{w.file}": (
            w.content
        )
        for w in works
    }
    return {**files, "index.html": b"<html></html>"}


def gradescope_roster(pupils=CLASS):
    rows = [[p.first, p.last, p.id, p.email, "Student"] for p in pupils]
    staff = ["Tess", "Tutor", "", "tutor@uni.example", "TA"]
    return table([["First Name", "Last Name", "SID", "Email", "Role"], staff, *rows])


def gradescope_download(works):
    files, metadata = {}, "---\n"
    for work in latest(works):
        pupil, folder = work.pupil, f"submission_{900 + work.pupil.number}"
        files[f"assignment_71_export/{folder}/{work.file}"] = work.content
        metadata += (
            f"{folder}:\n  :submitters:\n  - :name: {pupil.name}\n    :sid: {pupil.id}\n"
            f"    :email: {pupil.email}\n"
            f"  :created_at: {work.at - timedelta(hours=1)}.000000000 Z\n"
        )
    return {**files, "assignment_71_export/submission_metadata.yml": metadata.encode()}


EXPORTS = {
    "plain": plain_roster,
    "canvas": canvas_export,
    "moodle": moodle_worksheet,
    "moodle gradebook": moodle_gradebook,
    "blackboard": blackboard_export,
    "brightspace": brightspace_export,
    "gradescope": gradescope_roster,
}
DOWNLOADS = {
    "canvas": canvas_download,
    "moodle": moodle_download,
    "blackboard": blackboard_download,
    "brightspace": brightspace_download,
    "gradescope": gradescope_download,
}
