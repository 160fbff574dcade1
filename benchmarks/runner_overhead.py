"""The processor time that the sandboxed runner spends on one small job. Goal: under 30 ms."""

import resource
import sys
import time

import psutil

from grader.checks.probes.spec import Calls, Read, call, probe_to_json
from grader.sandbox.job import Cell, Check, Job
from grader.sandbox.local import LocalRunner

GOAL_MS = 30
JOBS = 200


def small_job() -> Job:
    """Three questions in twelve cells."""
    steps: list[Cell | Check] = []
    for n in range(3):
        sources = (
            "%matplotlib inline\nimport numpy as np\nimport math",
            f"rate, values = 0.{n + 1}, [1, 2, 3]",
            f"mean{n} = np.mean(values) * rate\nprint(mean{n})",
            f"def scale{n}(x):\n    return rate * math.sqrt(x)",
        )
        steps += [Cell(f"{n}.{k}", source) for k, source in enumerate(sources)]
        probes = Read(f"mean{n}"), Calls(f"scale{n}", tuple(map(call, range(5))))
        steps += [Check(probe.name, probe_to_json(probe)) for probe in probes]
    return Job(tuple(steps))


def cpu_seconds() -> float:
    """Of this process, the warm process and every job that has ended."""
    (warm,) = psutil.Process().children()
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) + sum(warm.cpu_times()[:4])


def measure(libraries: list[str]) -> float:
    job, started = small_job(), time.monotonic()
    with LocalRunner(1, libraries) as runner:
        runner.ready()
        start_up, before, started = time.monotonic() - started, cpu_seconds(), time.monotonic()
        for _ in range(JOBS):
            report = runner.run(job)
            assert [seen.state for seen in report.in_place.values()] == ["ok"] * 6
        cpu, wall = cpu_seconds() - before, time.monotonic() - started
    print(
        f"{', '.join(libraries):34} start-up {start_up:.2f} s; for each job "
        f"{1000 * cpu / JOBS:.1f} ms of processor, {1000 * wall / JOBS:.1f} ms by the clock"
    )
    return 1000 * cpu / JOBS


if __name__ == "__main__":
    sets = ["numpy"], ["numpy", "pandas"], ["numpy", "pandas", "scipy", "matplotlib"]
    sys.exit(max([measure(libraries) for libraries in sets]) > GOAL_MS)
