import json
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_kill_in_each_step_loses_nothing():
    script = Path(__file__).parents[2] / "benchmarks/kills.py"
    args = [sys.executable, script, "--kills", "3", "--students", "3"]
    run = subprocess.run(args, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads(run.stdout)["kills"] == {"intake": 1, "grading": 1, "export": 1}


DIES_AT = """
import os, sys
from grader.cli.main import main
event = sys.argv.pop(1)
def die(name, args):
    if name == event and ".part" in str(args[0]):
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
main()
"""


@pytest.mark.parametrize(("event", "replaced"), [("os.rename", False), ("os.remove", True)])
def test_a_kill_just_before_or_after_an_export_is_put_in_place(term, event, replaced):
    """Random kills seldom land in this moment."""
    term.hand_in("ann")
    export = ["export", "tiny", "--lms", "csv", "--changed", "-o", term.sheet("old", "out.csv")]
    run = subprocess.run([sys.executable, "-c", DIES_AT, event, *export], cwd=term.root)
    assert run.returncode == -9
    left = (term.root / "out.csv").read_bytes()
    term.run(*export)
    whole = (term.root / "out.csv").read_bytes()
    assert b"ann" in whole
    assert left == (whole if replaced else b"old")
