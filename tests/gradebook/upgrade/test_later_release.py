"""A change to grader's own code renews the answer keys, and outdates no result."""

import json
import os
import shutil
import subprocess
import sys

from grader.course.bundled import PACKAGE
from tests.conftest import run_cli
from tests.grading.classes import Class


def test_a_comment_added_to_grader_runs_nothing_until_a_regrade(tmp_path):
    later = shutil.copytree(PACKAGE, tmp_path / "later/grader")
    for folder in ("templates", "assignments", "solutions"):
        (later.parent / folder).symlink_to(PACKAGE.parent / folder)
    for file in later.glob("*/__init__.py"):
        file.write_text(f"{file.read_text('utf-8')}# A comment\n", "utf-8")
    group = Class(tmp_path / "course")

    def run_later(*args):
        command = [sys.executable, "-m", "grader", *args]
        environment = os.environ | {"PYTHONPATH": str(later.parent)}
        return subprocess.check_output(command, cwd=group.course.root, env=environment, text=True)

    def digests(table, column):
        return {row[0] for row in group.book.query(f"SELECT {column} FROM {table}")}

    with group.book:
        group.hand_in("ann", group.draft("ann").files("notebook"))
        run_cli("grade", "tiny", "--jobs", 1, cwd=group.course.root)
        keys = digests("answer_keys", "digest")
        assert "Ran 0; 1 already" in run_later("grade", "tiny")
        assert json.loads(run_later("marks", "tiny", "--json"))[0]["flags"] == []
        assert "would move: 0" in run_later("regrade", "tiny", "--preview", "--jobs", "1")
        assert len(digests("results", "tests_digest")) == 2
        assert keys.isdisjoint(digests("answer_keys", "digest"))
