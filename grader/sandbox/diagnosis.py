"""What holds on this machine, and what to do about what does not."""

import os
import platform
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import GraderError
from grader.sandbox.exercises import exercise
from grader.sandbox.guards import Guard, try_limits
from grader.sandbox.job import Cell, Job, Limits
from grader.sandbox.local import LocalRunner

if TYPE_CHECKING:
    from grader.sandbox.program import ProgramRunner

_LINUX_ADVICE = {
    "landlock": (
        "This kernel has no Landlock, which guards files. It needs Linux 5.13 or later with "
        "`landlock` in /sys/kernel/security/lsm. Under WSL, run `wsl --update`."
    ),
    "seccomp": (
        "libseccomp is missing, and it guards the network and processes. Install it: "
        "`apt install libseccomp2` or `dnf install libseccomp`."
    ),
    "namespaces": "Namespaces are not allowed here. The fast engine does not need them.",
}
_UNHURRIED = Limits(statement_seconds=120)


@dataclass(frozen=True)
class Diagnosis:
    platform: str
    layers: list[str]
    guards: list[Guard]
    advice: list[str]


def diagnose(hidden: Sequence[Path]) -> Diagnosis:
    with LocalRunner(1, hidden=hidden, allow_open=True) as runner:
        inspection = runner.inspect()
        guards = [*inspection.guards, *try_limits(runner.run)]
    layers, advice = list(inspection.layers), []
    if sys.platform == "linux":
        advice += [text for layer, text in _LINUX_ADVICE.items() if layer not in layers]
    elif os.path.exists("/usr/bin/sandbox-exec"):
        layers.append("sandbox-exec")
    if not all(guard.holds for guard in inspection.guards):
        advice.append("While files or the network are open, grading needs --unsafe.")
    advice.append(_stock_otter(hidden))
    name = f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    return Diagnosis(name, layers, guards, advice)


def _stock_otter(hidden: Sequence[Path]) -> str:
    from grader.sandbox.program import ProgramRunner

    try:
        with ProgramRunner(hidden=hidden) as programs:
            failed = [guard.name for guard in programs.guards() if not guard.holds]
    except GraderError as error:
        return f"Stock otter (--engine otter) cannot be run here. {error}"
    if failed:
        return f"Stock otter (--engine otter) needs --unsafe here. Open: {', '.join(failed)}."
    return "Stock otter (--engine otter) can run here too, with a private loopback network."


@dataclass(frozen=True)
class LibraryTrouble:
    why: str
    loads: bool
    """Whether it can be imported outside the sandbox."""


def try_libraries(libraries: Iterable[str], hidden: Sequence[Path]) -> dict[str, LibraryTrouble]:
    """Import and use each library in the sandbox: loaded ahead, and in a new interpreter."""
    from grader.sandbox.program import ProgramRunner

    if not (names := sorted(libraries)):
        return {}
    with LocalRunner(1, names, hidden, allow_open=True) as runner:
        missing = runner.inspect().missing_libraries
        if missing:  # a runner that lacks a library runs nothing
            rest = (
                try_libraries(set(names) - set(missing), hidden) if missing.keys() & names else {}
            )
            return {**{name: LibraryTrouble(why, False) for name, why in missing.items()}, **rest}
        causes = {name: _in_a_job(runner, name) for name in names}
    with ProgramRunner(names, hidden, allow_open=True, loopback=False) as programs:
        for name in names:
            causes[name] = causes[name] or _in_a_program(programs, name)
    return {name: LibraryTrouble(why, True) for name, why in causes.items() if why}


def _in_a_job(runner: LocalRunner, library: str) -> str | None:
    report = runner.run(Job((Cell(library, exercise(library)),), limits=_UNHURRIED))
    failures = (f"{each.failure.type}: {each.failure.message}" for each in report.skipped)
    return report.fault or next(failures, None)


def _in_a_program(programs: "ProgramRunner", library: str) -> str | None:
    ran = programs.run([sys.executable, "-c", exercise(library)], {}, _UNHURRIED)
    if ran.exit_code == 0:
        return None
    last_line = ran.output.strip().rpartition("\n")[2] or f"exit status {ran.exit_code}"
    return ran.fault or (ran.stopped.message if ran.stopped else last_line)
