"""Imports point one way, and the promises about what each box may know hold."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import grader
from grader.course.bank import PORTABLE
from grader.course.bundled import PACKAGE, bundled_dir

# Lowest first. A box imports only boxes on earlier lines.
LAYERS = [
    {"__init__", "errors", "progress", "digests"},
    {"files", "parallel", "probes"},
    {"runner", "questions", "markup"},
    {"answers", "submissions"},
    {"judge", "lms"},
    {"course"},
    {"gradebook", "scoring"},
    {"variants", "marks"},
    {"handouts", "intake"},
    {"grading", "pages"},
    {"verify", "authoring", "term", "report", "otter_courses", "gradescope"},
    {"delivery", "demo"},
    {"web"},
    {"cli"},
    {"__main__"},
]
LEVEL = {box: level for level, boxes in enumerate(LAYERS) for box in boxes}
FILES = sorted(PACKAGE.rglob("*.py"))


def box_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def boxes_imported_by(file):
    ours = {name.split(".")[1] for name in imports_of(file) if name.startswith("grader.")}
    return ours - {box_of(file)}


def test_imports_point_one_way():
    upward = [
        f"{file.relative_to(PACKAGE)} imports {box}"
        for file in FILES
        for box in boxes_imported_by(file)
        if LEVEL[box] >= LEVEL[box_of(file)]
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("boxes", "allowed"),
    [
        ({"runner"}, {"errors", "parallel", "probes"}),
        ({name.removesuffix(".py") for name in PORTABLE}, set()),
    ],
)
def test_what_travels_stands_alone(boxes, allowed):
    used = {box for file in FILES if box_of(file) in boxes for box in boxes_imported_by(file)}
    assert used - boxes <= allowed


def test_one_box_imports_otter():
    users = {box_of(f) for f in FILES for name in imports_of(f) if name.split(".")[0] == "otter"}
    assert users == {"scoring"}


def test_bundled_questions_use_only_the_public_api():
    files = list(bundled_dir("solutions").rglob("*.py"))
    names = {name for file in files for name in imports_of(file) if name.startswith("grader")}
    assert names and names <= {f"grader.{name}" for name in grader.__all__}


def test_every_public_name_exists():
    assert all(getattr(grader, name) is not None for name in grader.__all__)


def test_the_package_names_no_bundled_question():
    ids = [file.parent.name for file in bundled_dir("solutions").rglob("question.py")]
    ids += [folder.name for folder in bundled_dir("assignments").iterdir()]
    pattern = re.compile("|".join(name for name in ids if "-" in name))
    assert [file for file in FILES if pattern.search(file.read_text(encoding="utf-8"))] == []


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from grader.cli.main import cli; cli(['--help'], standalone_mode=False);"
        "sys.exit(str({'numpy', 'pandas', 'otter', 'flask', 'scipy'} & sys.modules.keys() or ''))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=Path.home())
    assert b"regrade" in done.stdout and done.stderr.strip() == b""
