"""Real notebooks: does `grader import` give their solutions and stubs what their own tool does?

python -m benchmarks.imports --nbgrader PATH/TO/nbgrader NOTEBOOK...

The notebooks' own tools run them with no sandbox, so read them first.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from grader.authoring.importing.importer import import_notebook
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.notebook import notebook_text
from grader.errors import GraderError
from grader.grading.runners import course_runner
from grader.grading.stages import grade_files


def run(folder, *command):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2][:200])


def by_otter(notebook, scratch):
    shutil.copytree(notebook.parent, scratch / "master")
    otter, out = [sys.executable, "-m", "otter"], scratch / "out"
    run(scratch / "master", *otter, "assign", "--no-pdfs", "--no-run-tests", notebook.name, out)
    script = (
        "import glob, json, sys; from otter.api import grade_submission\n"
        "r = grade_submission(sys.argv[1], glob.glob('autograder/*.zip')[0], quiet=True)\n"
        "json.dump(r.total, open('score.json', 'w'))"
    )
    for copy in ("autograder", "student"):
        run(out, sys.executable, "-c", script, out / copy / notebook.name)
        yield json.loads((out / "score.json").read_text())


def by_nbgrader(notebook, scratch, nbgrader):
    source = scratch / "source" / "a"
    shutil.copytree(notebook.parent, source, ignore=shutil.ignore_patterns("*.ipynb"))
    content = json.loads(notebook.read_bytes())
    content["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python"}
    (source / "n.ipynb").write_text(json.dumps(content))
    run(scratch, nbgrader, "update", source)
    run(scratch, nbgrader, "generate_assignment", "a")
    shutil.copytree(source, scratch / "submitted" / "solution" / "a")
    shutil.copytree(scratch / "release" / "a", scratch / "submitted" / "stub" / "a")
    run(scratch, nbgrader, "autograde", "a")
    with closing(sqlite3.connect(scratch / "gradebook.db")) as book:
        for student in ("solution", "stub"):
            yield book.execute(
                "SELECT total(auto_score) FROM grade g "
                "JOIN submitted_notebook n ON n.id = g.notebook_id "
                "JOIN submitted_assignment a ON a.id = n.assignment_id WHERE student_id = ?",
                [student],
            ).fetchone()[0]


def by_grader(course, name):
    assignment = course.assignment(name)
    paper = original_paper(assignment)
    worksheet = make_worksheet(course, paper)
    with closing(course_runner(course, assignment.config.libraries, jobs=1)) as runner:
        for solved in (True, False):
            files = {"work.ipynb": notebook_text(worksheet, solved).encode()}
            yield sum(part.score or 0 for part in grade_files(course, paper, files, runner).parts)


def compare(notebook, scratch, nbgrader):
    """Its tests, those that are native, and whether the scores agree."""
    course = Course.create(scratch / "course")
    imported = import_notebook(course, notebook, "imported", jobs=1)
    tests = imported.outline.tests
    native = sum(not test.kept_because for test in tests)
    ours = [round(score, 4) for score in by_grader(course, "imported")]
    is_otter = imported.outline.tool == "otter"
    scores = by_otter(notebook, scratch) if is_otter else by_nbgrader(notebook, scratch, nbgrader)
    try:
        theirs = [round(score, 4) for score in scores]
    except RuntimeError as error:
        theirs = f"failed: {error}"
    faults = [str(each.fault) for each in imported.verification.faults]
    print(
        f"  {native} of {len(tests)} native; solution and stub {ours}, own tool {theirs}", *faults
    )
    return len(tests), native, ours == theirs and not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--nbgrader", default="nbgrader")
    arguments = parser.parse_args()
    rows = []
    for notebook in arguments.notebooks:
        print(notebook, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                rows.append(compare(notebook.resolve(), Path(scratch), arguments.nbgrader))
            except GraderError as error:
                print(f"  REFUSED {str(error).partition(': ')[2]}")
    tests, native, agreed = (sum(row[at] for row in rows) for at in range(3))
    print(f"{len(rows)} of {len(arguments.notebooks)} imported, and {agreed} agree.")
    print(f"{native} of {tests} tests are native.")
    return agreed != len(rows)


if __name__ == "__main__":
    sys.exit(main())
