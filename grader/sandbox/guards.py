"""Trying the sandbox for real, on files and a loopback server made for the purpose."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.confinement.paths import PACKAGE
from grader.sandbox.job import Cell, Check, Job, Limits, Report

Run = Callable[[Job], Report]

_ATTEMPT = """
import os, socket
def succeeds(action):
    try:
        action()
    except OSError:
        return False
    return True
"""


@dataclass(frozen=True)
class Guard:
    name: str
    holds: bool
    trial: str
    """What was tried."""


def try_walls(evaluate: Callable[[str], Mapping[str, bool]]) -> list[Guard]:
    """Files, network and signals. Quick enough to try before every batch.

    `evaluate` runs Python source in the sandbox, and returns the value that it gave to `found`.
    """
    with _bait() as (secret, port):
        attempts = {
            "read": f"open({str(secret)!r}).close()",
            "package": f"open({str(PACKAGE / 'probes.py')!r}).close()",
            "listing": f"os.listdir({str(secret.parent)!r})",
            "write": f"open({str(secret.with_name('new'))!r}, 'w').close()",
            "tcp": f"socket.socket().connect(('127.0.0.1', {port}))",
            "unix": f"socket.socket(socket.AF_UNIX).connect({str(secret.with_name('s'))!r})",
            "signal": f"os.kill({os.getpid()}, 0)",
            "scratch": "open('own', 'w').close()",
        }
        source = ", ".join(f"{key!r}: succeeds(lambda: {code})" for key, code in attempts.items())
        found = evaluate(f"{_ATTEMPT}\nfound = {{{source}}}")
    if not found["scratch"]:
        raise cannot_run("its scratch folder cannot be written")

    def refused(*keys: str) -> bool:
        return not any(found[key] for key in keys)

    return [
        Guard("files", refused("read", "listing", "write"), "read, list and write outside scratch"),
        Guard("solutions", refused("package"), "read the installed package"),
        Guard("network", refused("tcp", "unix"), "connect to a loopback and a Unix socket"),
        Guard("signals", refused("signal"), "signal the grader"),
    ]


def try_limits(run: Run) -> list[Guard]:
    """Each trial is small and finite, so it is harmless where its guard is missing."""
    limits = Limits(statement_seconds=1, memory_mb=64, processes=4, disk_mb=2)
    pause = "time.sleep(0.5)"
    trials = {
        "time": ("compute for 10 s with 1 s allowed", "while time.process_time() < 10: pass"),
        "memory": ("take 256 MB with 64 MB allowed", f"held = b'x' * 2**28; {pause}"),
        "processes": (
            "start 12 threads with 4 allowed",
            "for _ in range(12): threading.Thread(target=time.sleep, args=[1]).start()\n"
            f"    {pause}",
        ),
        "disk": (
            "write 8 files of 1 MB with 2 MB allowed",
            f"for n in range(8): pathlib.Path(str(n)).write_bytes(bytes(2**20))\n    {pause}",
        ),
    }
    guards = []
    for name, (trial, body) in trials.items():
        code = f"import pathlib, threading, time\ndef go():\n    {body}\n    return 1"
        report = run(_job({"done": f"{code}\ndone = go()", "after": "after = 1"}, limits))
        holds = not report.fault and [s.state == "ok" for s in report.in_place.values()] == [0, 1]
        guards.append(Guard(name, holds, trial))
    return guards


def evaluate_as_job(run: Run, source: str) -> Mapping[str, bool]:
    report = run(_job({"found": source}, Limits()))
    if report.fault or report.in_place["found"].state != "ok":
        raise cannot_run(report.fault or report.in_place["found"].failure)
    return report.in_place["found"].value


def cannot_run(why: object) -> GraderError:
    return GraderError(f"Student code cannot be run on this machine: {why}.")


def require_walls(guards: list[Guard]) -> None:
    """Without these guards, running anything needs the tutor's explicit consent."""
    walls = [g.name for g in guards if not g.holds and g.name in ("files", "solutions", "network")]
    if walls:
        raise GraderError(
            f"The sandbox does not hold on this machine (open: {', '.join(walls)}), so nothing "
            "was run. `grader doctor` says why. To run students' code anyway, add --unsafe."
        )


def _job(cells: Mapping[str, str], limits: Limits) -> Job:
    steps: list[Cell | Check] = []
    for name, source in cells.items():
        steps += [Cell(name, source), Check(name, {"kind": "Read", "name": name})]
    return Job(tuple(steps), limits=limits)


@contextmanager
def _bait() -> Iterator[tuple[Path, int]]:
    with (
        tempfile.TemporaryDirectory(prefix="grader-") as folder,
        socket.socket() as server,
        socket.socket(socket.AF_UNIX) as local,
    ):
        secret = Path(folder, "secret")
        secret.write_bytes(b"bait")
        server.bind(("127.0.0.1", 0))
        server.listen()
        if len(folder) < 100:  # the longest path that a socket can have
            local.bind(f"{folder}/s")
            local.listen()
        yield secret, server.getsockname()[1]
