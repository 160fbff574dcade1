"""Releasing too soon is warned of, on a terminal and in a script."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from grader.gradebook.decisions import is_released

WHY = ("--reason", "agreed")


def due(days):
    return f"due = {datetime.now(UTC) + timedelta(days=days):%Y-%m-%dT%H:%M:%S}Z\n"


@pytest.mark.parametrize(
    ("policy", "warning"),
    [
        ('penalty = 10\ncutoff = "5d"', "until the cut-off"),
        ("penalty = 10", "no cut-off"),
        ("penalty = 50\npenalty_cap = 80", "no cut-off"),
        ("penalty = 50", None),
        ('penalty = 10\ncutoff = "2d"', None),
    ],
)
def test_solutions_while_late_work_earns_marks(term, policy, warning):
    term.set_policy(due(-2.5) + policy)
    said = term.run("release", "tiny", "solutions")
    assert (warning in said) if warning else ("Late work" not in said)
    assert is_released(term.book, "tiny", "solutions")


def test_one_students_own_cut_off_or_waiver_counts_unless_they_are_excused(term):
    term.set_policy(due(-4) + 'penalty = 10\ncutoff = "2d"')
    assert term.opened().release_warnings() == []
    term.run("extend", "tiny", "bob", "3d", *WHY)
    term.run("waive", "tiny", "cat", *WHY)
    late, waived = term.opened().release_warnings()
    assert "Late work by bob" in late and "for cat" in waived
    term.run("excuse", "tiny", "bob", *WHY)
    term.hand_in("cat")
    assert term.opened().release_warnings() == []


def test_marks_close_uploads(term):
    term.set_policy(due(-1) + 'cutoff = "2d"')
    assert term.opened().release_warnings("marks") == []
    term.run("publish", "tiny")
    assert "closes uploads" in term.opened().release_warnings("marks")[-1]
    term.set_policy(due(1))
    said = term.run("release", "tiny", "marks")
    assert "not due until" in said and "closes uploads" in said
    assert is_released(term.book, "tiny", "marks")


@pytest.mark.parametrize("answer", ["n", "y"])
def test_on_a_terminal_the_tutor_is_asked_first(term, answer):
    term.set_policy(due(1))
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    run = subprocess.run(
        [sys.executable, "-m", "grader", "release", "tiny", "marks"],
        cwd=term.root,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        stdin=terminal,
        stderr=terminal,
    )
    assert b"closes uploads" in os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert (run.returncode == 0) == is_released(term.book, "tiny", "marks") == (answer == "y")
