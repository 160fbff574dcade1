"""Simulated classes, timed commands and goals, for the benchmarks."""

import argparse
import compileall
import contextlib
import functools
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import psutil

from grader.authoring.demo.classroom import roster_text, student_ids
from grader.authoring.demo.simulate import simulated_work
from grader.checks.probes.observe import observe
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.notebook import notebook_text
from grader.gradebook.book import Gradebook
from grader.gradebook.papers import stored_paper

CHECKOUT = Path(__file__).resolve().parent.parent
SMALL = "tiny"
"""Three small questions: the assignment that the tests use."""


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_mb: float
    """Of the command's own process, without its workers."""
    output: str
    own_cpu: float = 0
    """Processor seconds of the command's own process."""
    all_cpu: float = 0
    """With those of its workers and sandboxes."""


@functools.cache
def _compile(checkout: Path) -> None:
    """As installing does, even where PYTHONDONTWRITEBYTECODE is set."""
    compileall.compile_dir(checkout / "grader", quiet=1)


def grader(
    root: Path, *arguments: object, cores: int | None = None, checkout: Path = CHECKOUT
) -> Timed:
    """Run the real command, start-up included, on the first `cores` cores or on all."""

    def pin() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    _compile(checkout)
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started, peak = time.perf_counter(), 0
        child = psutil.Popen(
            command,
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            preexec_fn=cores and pin,
        )
        # Not collected until its processor time has been read.
        while not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
        seconds, used, code = time.perf_counter() - started, child.cpu_times(), child.wait()
        out.seek(0)
        err.seek(0)
        if code:
            raise SystemExit(f"grader {' '.join(command[3:])} failed:\n{err.read().decode()}")
        return Timed(seconds, peak / 2**20, out.read().decode(), sum(used[:2]), sum(used[:4]))


@dataclass(frozen=True)
class SimulatedClass:
    root: Path
    name: str
    ids: Sequence[str]
    checkout: Path = CHECKOUT
    """Whose grader grades it."""

    @classmethod
    def enrol(cls, root: Path, name: str, size: int) -> "SimulatedClass":
        Course.create(root, CHECKOUT / "tests/fixtures/course" if name == SMALL else None)
        ids = student_ids(size)
        (root / "roster.csv").write_text(roster_text(ids), encoding="utf-8")
        grader(root, "roster", "roster.csv")
        return cls(root, name, ids)

    def papers(self, ids: Sequence[str] | None = None) -> Iterator[tuple[Paper, Worksheet]]:
        course = Course(self.root)
        assignment = course.assignment(self.name)
        with Gradebook.open(course.state) as book:
            for student in ids or self.ids:
                paper = stored_paper(book, assignment, student)
                assert paper is not None
                yield paper, make_worksheet(course, paper)

    def submit(
        self,
        folder: str = "work",
        slips: float = 0.25,
        gaps: float = 0.03,
        rewrite: Callable[[Worksheet], Worksheet] | None = None,
    ) -> list[float]:
        """Write everyone's notebook. Returns the floor of the first 30, in seconds."""
        (self.root / folder).mkdir()
        rng, floors = Random(1), []
        for paper, worksheet in self.papers():
            work = (
                rewrite(worksheet)
                if rewrite
                else simulated_work(worksheet, paper, rng, slips, gaps)
            )
            path = self.root / folder / f"{paper.owner}.ipynb"
            path.write_text(notebook_text(work, solved=True), encoding="utf-8")
            if len(floors) < 31:
                floors.append(floor_seconds(paper, work))
        return floors[1:] or floors  # the first run warms this process

    def grade(self, *options: object, folder: str = "work", cores: int | None = None) -> Timed:
        """Grade in a copy of the course, so that no result is cached. `output` is the marks."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "course")
            shutil.copytree(self.root, copy, ignore=shutil.ignore_patterns("build"))
            os.sync()
            timed = grader(
                copy, "grade", self.name, folder, *options, cores=cores, checkout=self.checkout
            )
            marks = grader(copy, "marks", self.name, "--json", checkout=self.checkout).output
        if unfinished := [m["student"] for m in json.loads(marks) if m["status"] != "graded"]:
            raise SystemExit(f"Not graded: {unfinished}\n{timed.output}")
        return replace(timed, output=marks)


def floor_seconds(paper: Paper, work: Worksheet, whole: bool = False) -> float:
    """The time for the same code and probes, run directly in this warm process.

    `whole` work has no gaps, so every cell must run and every probe must find its answer.
    """
    probes = {name: key.probe(name) for key in paper.keys.values() for name in key.parts}
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for name, content in work.files.items():
            Path(name).write_bytes(content)
        namespace: dict[str, object] = {"__name__": "__main__"}
        started, states = time.perf_counter(), set()
        for cell in work.cells:
            if cell.role in ("given", "answer"):
                try:
                    exec(cell.solved, namespace)
                except Exception:
                    if whole:
                        raise
            states |= {observe(probes[name], namespace).state for name in cell.tests}
        seconds = time.perf_counter() - started
    if whole and states != {"ok"}:
        raise SystemExit(f"The solution did not run directly: {states}")
    return seconds


class Goals:
    """Prints each goal as it is measured; `exit` fails if any was missed."""

    def __init__(self) -> None:
        self.missed = 0

    def at_least(self, what: str, measured: float, goal: float) -> None:
        self._record(what, measured, f"at least {goal:.4g}", measured >= goal)

    def at_most(self, what: str, measured: float, goal: float) -> None:
        self._record(what, measured, f"at most {goal:.4g}", measured <= goal)

    def _record(self, what: str, measured: float, goal: str, met: bool) -> None:
        self.missed += not met
        print(f"  {'met   ' if met else 'MISSED'} {what}: {measured:.4g} ({goal})", flush=True)

    def exit(self) -> None:
        sys.exit(1 if self.missed else 0)


def run_cases(description: str | None, *cases: Callable[[Path, Goals, int | None], None]) -> None:
    """The command line of a benchmark whose cases each take a scratch folder and a class size."""
    named = {case.__name__: case for case in cases}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=list(named), action="append")
    parser.add_argument("--students", type=int, help="In place of each case's own class size.")
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or named:
            named[name](Path(scratch), goals, options.students)
    goals.exit()
