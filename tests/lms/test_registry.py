"""A new LMS is one file and one line."""

import os
import shutil
import subprocess
import sys

import pytest

from grader.course.bundled import PACKAGE

TOY = """
from grader.lms.systems.moodle.files import Moodle

class Toy(Moodle):
    name, title = "toy", "Toy"
"""


@pytest.fixture(scope="module")
def with_toy(tmp_path_factory):
    root = tmp_path_factory.mktemp("toy")
    shutil.copytree(PACKAGE, root / "grader")
    (root / "grader/lms/systems/toy.py").write_text(TOY)
    registry = root / "grader/lms/registry.py"
    registry.write_text(registry.read_text().replace("_CLASSES = (", '_CLASSES = ("toy:Toy",'))
    env = os.environ | {"PYTHONPATH": str(root)}
    return lambda *words: subprocess.check_output([sys.executable, *words], cwd=root, env=env)


@pytest.mark.parametrize("command", ["export", "hand-out", "return-feedback"])
def test_the_commands_offer_it(with_toy, command):
    assert b"|toy]" in with_toy("-m", "grader", command, "--help")


@pytest.mark.parametrize("command", ["roster", "export"])
def test_the_help_names_it(with_toy, command):
    assert b"Toy" in with_toy("-m", "grader", command, "--help")
