"""Real notebooks: does `grader import` give their solutions and stubs what their own tool does?

python -m benchmarks.imports NOTEBOOK...

The notebooks' own tools run them with no sandbox, so read them first. Install nbgrader too.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import nbformat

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


def by_nbgrader(notebook, scratch):
    """The steps of `nbgrader autograde` that decide a score, without its database."""
    from nbgrader import utils
    from nbgrader.preprocessors import ClearOutput, ClearSolutions, Execute

    folder = shutil.copytree(notebook.parent, scratch / "source")
    for steps in ([], [ClearSolutions(enforce_metadata=False)]):
        content, resources = nbformat.read(notebook, 4), {"metadata": {"path": str(folder)}}
        content.metadata["kernelspec"] = {"name": "python3", "language": "python"}
        content = nbformat.from_dict(content)
        for step in (*steps, ClearOutput(), Execute(timeout=300)):
            content, resources = step.preprocess(content, resources)
        tests = (c for c in content.cells if utils.is_grade(c) and not utils.is_solution(c))
        yield sum(utils.determine_grade(cell)[0] or 0 for cell in tests)


def by_grader(course, name):
    assignment = course.assignment(name)
    paper = original_paper(assignment)
    worksheet = make_worksheet(course, paper)
    with closing(course_runner(course, assignment.config.libraries, jobs=1)) as runner:
        for solved in (True, False):
            files = {"work.ipynb": notebook_text(worksheet, solved).encode()}
            yield sum(part.score or 0 for part in grade_files(course, paper, files, runner).parts)


def compare(notebook, scratch):
    """Its tests, those that are native, and whether the scores agree."""
    course = Course.create(scratch / "course")
    imported = import_notebook(course, notebook, "imported", jobs=1)
    tests = imported.outline.tests
    native = sum(not test.kept_because for test in tests)
    ours = [round(score, 4) for score in by_grader(course, "imported")]
    is_otter = imported.outline.tool == "otter"
    scores = by_otter(notebook, scratch) if is_otter else by_nbgrader(notebook, scratch)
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
    arguments = parser.parse_args()
    rows = []
    for notebook in arguments.notebooks:
        print(notebook, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                rows.append(compare(notebook.resolve(), Path(scratch)))
            except GraderError as error:
                print(f"  REFUSED {str(error).partition(': ')[2]}")
    tests, native, agreed = (sum(row[at] for row in rows) for at in range(3))
    print(f"{len(rows)} of {len(arguments.notebooks)} imported, and {agreed} agree.")
    print(f"{native} of {tests} tests are native.")
    return agreed != len(rows)


if __name__ == "__main__":
    sys.exit(main())
