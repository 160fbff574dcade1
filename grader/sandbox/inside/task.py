"""One task inside the sandbox, and whether its process may take another."""

import base64
import functools
import itertools
import os
import pickle
import sys

from grader.errors import GraderError
from grader.sandbox.inside.hygiene import Hygiene
from grader.sandbox.inside.meter import peak_memory
from grader.sandbox.inside.notebook import Process
from grader.sandbox.inside.reporter import Reporter
from grader.sandbox.inside.seeding import Seeds
from grader.sandbox.inside.shell import Shell
from grader.sandbox.inside.units import Units
from grader.sandbox.inside.workspaces import SandboxHost
from grader.sandbox.protocol import Loss, Orders

_PIECE = 3 * 2**18
_MOST_TASKS, _MOST_OPEN, _MOST_GROWTH = 200, 40, 256 * 2**20
_served = itertools.count(1)


def run_task(orders: Orders, shell: Shell, seeds: Seeds, reporter: Reporter, work: str) -> bool:
    """Call the task's function with a host, and send back what it returned or raised.

    True if the process may take another task: starting one costs more than most judging does.
    Once it has run a solution, which can change anything about Python, a task that `shares`
    must have said that it is to be kept.
    """
    path = list(sys.path)
    job, hygiene = orders.job, Hygiene(work, ())
    assert job.task
    units = Units(orders, reporter, hygiene, work)
    host = SandboxHost(Process(shell, seeds, hygiene, units, job.limits), work)
    seeds.start(job.seed)
    call = job.task.call
    result = units.run("task", job.limits.total_seconds, lambda: [pickle.loads(call)(host)])
    if isinstance(result, Loss):
        result = GraderError(f"The question's code was stopped: {result.message}.")
    if isinstance(result, BaseException) and not isinstance(result, GraderError):
        raise result
    data = pickle.dumps(result)
    for start in range(0, len(data), _PIECE):
        reporter.send("piece", base64.b64encode(data[start : start + _PIECE]).decode())
    sys.path[:] = path
    hygiene.close()
    if not host.is_clean:
        is_spoilt = host.is_spoilt or isinstance(result, GraderError)
        if is_spoilt or not (job.task.shares and host.is_kept):
            return False
        host.clear()
    return not units.lost and next(_served) < _MOST_TASKS and not _is_cluttered()


def _is_cluttered() -> bool:
    """What earlier tasks left open or in memory must not use up a later one's limits."""
    os.close(lowest_free := os.open(os.devnull, os.O_RDONLY))
    return lowest_free > _MOST_OPEN or peak_memory() > _first_peak() + _MOST_GROWTH


_first_peak = functools.cache(peak_memory)
