"""`grader new --type`, for every answer type."""

import pytest

import grader
from grader.authoring.scaffold import new_question, scaffold_types
from grader.course.folder import Course
from grader.course.variants.checks import all_faults
from tests.authors import original_of, read
from tests.conftest import run_cli


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaffolds")
    assert "no assignments" in run_cli("init", "course", "--empty", cwd=folder).stdout
    assert not any((folder / "course/solutions").iterdir())
    return folder / "course"


def test_every_type_has_a_scaffold():
    homes = ("checks.answers.", "checks.suites.")
    types = {n for n, home in grader._HOMES.items() if n.islower() and home.startswith(homes)}
    assert types - {"formula_value"} == set(scaffold_types())


@pytest.mark.parametrize("kind", scaffold_types())
def test_a_scaffold_passes_the_checks_of_verify(root, kind):
    declaration, *_ = new_question(Course(root), kind, kind)
    assert not list(all_faults(original_of(root, kind), kind, thorough=True))
    assert "import *" not in read(declaration)


def test_the_commands_take_a_scaffold_from_new_to_verify(root):
    assert run_cli("new", "shop/loans", "--type", "Query", cwd=root).exit_code == 0
    result = run_cli("verify", "loans", "--variants", 1, "--mutate", cwd=root)
    assert result.exit_code == 0, result.output


def test_an_unknown_type_lists_the_others_and_writes_nothing(root):
    result = run_cli("new", "pie", "--type", "chart", cwd=root)
    assert result.exit_code == 1 and "plot, " in result.stderr
    assert not (root / "solutions/questions/pie").exists()
