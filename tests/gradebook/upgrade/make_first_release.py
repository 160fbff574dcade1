"""Makes fixtures/first-release: a course as the first release left it, and what that release said.

Run it from a checkout of commit 9eb2ef5, so that it imports that grader and its tests' helpers:

    PYTHONPATH=. python PATH/TO/make_first_release.py OUTPUT_FOLDER
"""

import csv
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from grader.handouts.build import hand_out
from grader.marks.rubrics import rubric_of
from grader.term.written import mark_written
from grader.variants.sheet import make_sheet
from tests.submissions.drafts import Draft, zipped

from grader.course.folder import Course
from grader.gradebook.book import Gradebook
from tests.conftest import make_course, run_cli
from tests.grading.accidents import FENCE, FIELD

STUDENTS = ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal", "ivy", "jo", "kim", "lee", "max"]


def make(root, output):
    def run(*args):
        done = run_cli(*args, cwd=root)
        assert done.exit_code == 0, done.output
        return done.stdout

    def draft(student):
        with Gradebook.open(course.state) as book:
            return Draft(make_sheet(course, hand_out(course, book, assignment, student)))

    def hand_in(folder, files):
        for name, content in files.items():
            (path := root / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run("grade", "tiny", folder, "--jobs", 1)
        shutil.rmtree(root / folder)

    def set_again(student):
        return draft(student).put(FENCE, "cost = 1").last("cost = perimeter * price").percent()

    with (root / "assignments/tiny/assignment.toml").open("a") as settings:
        settings.write("\n[limits]\nstatement_seconds = 20\n")
    course = Course.open(root)
    assignment = course.assignment("tiny")
    rows = "".join(f"{s},{s.title()} Example,{s}@example.edu\n" for s in STUDENTS)
    (root / "class.csv").write_text(f"id,name,email\n{rows}")
    run("roster", "class.csv")
    alone = draft("lee").percent()
    draft("kim")
    (root / "groups.csv").write_text("student,group\nkim,1\nlee,1\n")
    run("groups", "tiny", "groups.csv")
    draft("kim")
    hand_in(
        "first",
        {
            "ann.ipynb": draft("ann").notebook(),
            "bob.py": draft("bob").put(FENCE, "cost = area * price").percent(),
            "cy.py": draft("ann").percent(),
            "dee.py": set_again("dee"),
            "eve/one.py": draft("eve").percent(),
            "eve/two.py": draft("eve").put(FENCE, "cost = 1").percent(),
            "eve/three.ipynb": draft("eve").notebook()[:900],
            "fay.pdf": b"%PDF-1.7",
            "gus.py": draft("gus").put(FIELD, "area = 1\nperimeter = 2").percent(),
            "hal.ipynb": draft("hal").retype(FIELD, "markdown").notebook(),
            "ivy/work.py": draft("ivy").put("fence-given-1", "price = 1").percent(),
            "ivy/more.zip": zipped({"../more.py": "x = 1"}),
            "jo.py": set_again("jo"),
            "lee.py": alone,
        },
    )
    run("amend", "tiny", "cost", "--accept", "area + price", "--reason", "Vague", "--jobs", 1)
    run("override", "tiny", "bob", "cost", 0.5, "--reason", "Right method")
    run("override", "tiny", "gus", "area", 1, "--reason", "Shown on paper")
    hand_in("second", {"gus.py": draft("gus").percent()})
    for student in ("cy", "dee", "eve", "gus", "ivy", "kim"):
        run("resolve", "tiny", student, "--reason", "Looked at it")
    run("resolve", "tiny", "fay", "--zero", "--reason", "Only a PDF")
    with Gradebook.open(course.state) as book:
        first = rubric_of(book, assignment, "why")[0].key
        mark_written(course, book, assignment, "ann", "why", items=[first], who="tia")
        for student in ("bob", "dee"):
            mark_written(course, book, assignment, student, "why", score=2, comment="Ok", who="tia")
    run("links", "export", "-o", "links.csv")
    with (root / "links.csv").open(encoding="utf-8-sig") as sheet:
        links = {row["id"]: row["link"] for row in csv.DictReader(sheet)}
    said = {
        "marks": json.loads(run("marks", "tiny", "--json")),
        "history": run("history", "tiny").splitlines(),
        "student": links["ann"],
        "tutor": re.search(r"http\S+", run("tutors", "add", "tia", "--head"))[0],
    }
    (output / "said.json").write_text(json.dumps(said, indent=1) + "\n")
    run("backup", output / "backup.zip")
    for leftover in [*root.glob("*.csv"), *root.rglob("*.pyc")]:
        leftover.unlink()
    shutil.make_archive(output / "course", "zip", root)


if __name__ == "__main__":
    os.environ["GRADER_USER"] = "head"
    with tempfile.TemporaryDirectory() as scratch:
        (target := Path(sys.argv[1]).resolve()).mkdir(parents=True, exist_ok=True)
        make(make_course(Path(scratch, "course")), target)
