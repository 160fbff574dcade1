"""What holds on this machine, and what to do about what does not."""

import os
import platform
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.runner.guards import Guard, try_limits
from grader.runner.local import LocalRunner

_LINUX_ADVICE = {
    "landlock": (
        "This kernel has no Landlock, which guards files. It needs Linux 5.13 or later with "
        "`landlock` in /sys/kernel/security/lsm. Under WSL, run `wsl --update`."
    ),
    "seccomp": (
        "libseccomp is missing, and it guards the network and processes. Install it: "
        "`apt install libseccomp2` or `dnf install libseccomp`."
    ),
    "namespaces": (
        "Namespaces are not allowed here. The fast engine does not need them, but a job cannot "
        "use multiprocessing's pools and locks."
    ),
}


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
    from grader.runner.program import ProgramRunner

    try:
        with ProgramRunner(hidden=hidden) as programs:
            failed = [guard.name for guard in programs.guards() if not guard.holds]
    except GraderError as error:
        return f"Stock otter (--engine otter) cannot be run here. {error}"
    if failed:
        return f"Stock otter (--engine otter) needs --unsafe here. Open: {', '.join(failed)}."
    return "Stock otter (--engine otter) can run here too, with a private loopback network."


def try_imports(libraries: Iterable[str], hidden: Sequence[Path]) -> dict[str, str]:
    """Load each library as grading would. Returns why, for each one that fails."""
    if not (names := sorted(libraries)):
        return {}
    with LocalRunner(1, names, hidden, allow_open=True) as runner:
        return runner.inspect().missing_libraries
