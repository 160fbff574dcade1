"""The cells that stock otter's kernel has run, and running them again with helpers swapped."""

import contextlib
import io
import re
from collections.abc import Mapping
from typing import Any

from grader.checks.judge.dependencies import steps_of
from grader.checks.judge.swapping import Swaps, is_program, swapped_program
from grader.checks.probes.observe import CELL_PREFIX

_OTTERS = re.compile(r"^\s*(?:import|from) otter\b|\bgrader\.(?:check|export)", re.MULTILINE)
_OTTERS_CELLS = ("from otter import Notebook as notebook_", "from otter.execute import Checker")
_KEPT: tuple[str, ...] = ("__name__", "__file__", "get_ipython")
_FOR_SHOW = ("self_check", "show_lab")


def cells_run(namespace: Mapping[str, Any]) -> list[str]:
    """IPython keeps them, with their magics turned into Python."""
    cells = namespace.get("_ih", ())
    return [cell for cell in cells if isinstance(cell, str) and not cell.startswith(_OTTERS_CELLS)]


def run_again(namespace: dict[str, Any], code: Mapping[str, str]) -> dict[str, Any]:
    """A fresh namespace, in which each helper's `code` took the place of the student's."""
    names = {name: namespace[name] for name in _KEPT if name in namespace}
    file = f"{CELL_PREFIX}again>"
    steps = [step for cell in cells_run(namespace) for step in steps_of(cell)]
    steps = [s for s in steps if not (s.text.startswith(_FOR_SHOW) or _OTTERS.search(s.text))]
    swaps = Swaps(code, (name for step in steps for name in step.binds))
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        for step in steps:
            for source in (*swaps.before(step.reads), step.text, *swaps.after(step.binds)):
                with contextlib.suppress(Exception, SystemExit):
                    exec(compile(source, file, "exec"), names)
    programs = {name: value for name, value in namespace.items() if is_program(value)}
    return names | {name: swapped_program(each, code) for name, each in programs.items()}
