"""Imports point one way, and the promises about what each box may know hold."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import grader
from grader.course.bank import PORTABLE
from grader.course.bundled import PACKAGE, bundled_dir

# Lowest first. A package imports only those before it.
PACKAGES = [
    *("formats", "checks", "sandbox", "course", "gradebook", "grading"),
    *("documents", "lms", "authoring", "tutor", "web", "cli"),
]
LAYERS = [{"__init__", "errors"}, *({name} for name in PACKAGES), {"probes", "__main__"}]
LEVEL = {box: level for level, boxes in enumerate(LAYERS) for box in boxes}
FILES = sorted(PACKAGE.rglob("*.py"))


def box_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = ".".join(file.relative_to(PACKAGE.parent).parts[:-1])
            module = resolve_name("." * node.level + (node.module or ""), home)
            yield from (f"{module}.{alias.name}" for alias in node.names)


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
        ({"sandbox"}, {"errors", "formats", "checks"}),
        ({name.removesuffix(".py") for name in PORTABLE}, set()),
    ],
)
def test_what_travels_stands_alone(boxes, allowed):
    used = {box for file in FILES if box_of(file) in boxes for box in boxes_imported_by(file)}
    assert used - boxes <= allowed


def test_one_box_imports_otter():
    users = {f.parent for f in FILES for name in imports_of(f) if name.split(".")[0] == "otter"}
    assert users == {PACKAGE / "grading" / "otter"}


def test_all_sql_is_in_the_gradebook():
    statement = r"\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA) "
    sql = re.compile(rf"{statement}|book\.(query|execute)\(|connection\.execute")
    # Students' queries are an answer type, whose examples are SQL too.
    files = [file for file in FILES if file != PACKAGE / "checks" / "answers" / "query.py"]
    users = {box_of(file) for file in files if sql.search(file.read_text(encoding="utf-8"))}
    assert users == {"gradebook"}


def test_the_sandbox_knows_no_answer():
    files = [file for file in FILES if box_of(file) == "sandbox"]
    used = {name for f in files for name in imports_of(f) if name.startswith("grader.checks")}
    assert used and all(name.startswith("grader.checks.probes") for name in used)


def test_there_are_no_other_packages_and_the_tests_mirror_them():
    tests = Path(__file__).parent
    assert {box_of(file) for file in FILES if file.parent != PACKAGE} == set(PACKAGES)
    homes = {file.relative_to(tests).parts[0] for file in tests.glob("*/**/test_*.py")}
    assert homes == set(PACKAGES)


def test_the_released_place_of_the_probes_still_works():
    from grader.probes.spec import Calls, Read, Sample, Sequences

    from grader.checks.probes import spec

    assert (Read, Calls, Sample, Sequences) == (spec.Read, spec.Calls, spec.Sample, spec.Sequences)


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


def test_the_commands_use_the_web_package_only_to_start_the_server():
    users = {f.name for f in FILES if box_of(f) == "cli" and "web" in boxes_imported_by(f)}
    assert users == {"server.py"}


def test_commands_and_routes_act_on_a_course_through_the_facade():
    """They name no operation's function, and record no decision of their own."""
    operations = {"decide", "changing", "enqueue"} | {
        node.name
        for file in FILES
        if box_of(file) not in ("web", "cli")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef)
        and [arg.arg for arg in node.args.args[:2]] == ["course", "book"]
    }
    inner = re.compile(r"\.(decide|changing|enqueue)\(|Gradebook\.open|OpenAssignment\(")
    fronts = [f for f in FILES if box_of(f) == "cli" or f.parent == PACKAGE / "web" / "routes"]
    bypasses = [
        f"{file.relative_to(PACKAGE)}: {name}"
        for file in fronts
        for name in (
            *operations.intersection(each.rpartition(".")[2] for each in imports_of(file)),
            *(found[0] for found in inner.finditer(file.read_text(encoding="utf-8"))),
        )
    ]
    assert fronts and bypasses == []


def test_the_architecture_page_names_real_files():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    named = re.findall(rf"`((?:{'|'.join(PACKAGES)})/[\w/]+\.py)`", page)
    assert len(named) > 20
    assert [name for name in named if not (PACKAGE / name).is_file()] == []
