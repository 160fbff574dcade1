"""A job of our own, run in the warm process before any real one.

Python fills caches and rewrites its bytecode as code first runs. Done here, that is done once.
"""

import builtins
import linecache
import os
import pickle
import sys

from grader.checks.probes.spec import Calls, Probe, Read, Sample, call, probe_to_json
from grader.sandbox.inside.reporter import Reporter
from grader.sandbox.inside.seeding import Seeds
from grader.sandbox.inside.session import Session
from grader.sandbox.inside.shell import Shell
from grader.sandbox.job import Cell, Check, Job
from grader.sandbox.protocol import Orders

_SOURCE = """\
%matplotlib inline
import numpy as np
values = [1, 2.5]
print(values)
def f(x):
    return np.mean(values) * x
"""
_ROUNDS = 10


def rehearse(shell: Shell, seeds: Seeds, folder: str) -> None:
    probes: list[Probe] = [Read("values"), Calls("f", (call(1),)), Sample("f", (call(1),), 2)]
    checks = [Check(str(n), probe_to_json(probe)) for n, probe in enumerate(probes)]
    orders = pickle.dumps(Orders(Job((Cell("", _SOURCE), *checks, Cell("", "f(1)"))), {}))
    names, built_in = dict(shell.user_ns), dict(vars(builtins))
    path, streams = list(sys.path), (sys.stdout, sys.stderr)
    work = os.path.join(folder, "rehearsal")
    with open(os.devnull, "wb") as nowhere:
        for _ in range(_ROUNDS):
            Session(pickle.loads(orders), shell, seeds, Reporter(nowhere.fileno()), work).run()
    for namespace, before in ((shell.user_ns, names), (vars(builtins), built_in)):
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)
    sys.path[:], (sys.stdout, sys.stderr) = path, streams
    os.chdir(folder)
    linecache.clearcache()
