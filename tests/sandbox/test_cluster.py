"""A real scheduler with two worker processes gives what the local runner gives."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from grader.errors import GraderError
from grader.sandbox import cluster as cluster_module
from grader.sandbox import cluster_worker as worker
from grader.sandbox.cluster import ClusterRunner
from grader.sandbox.local import LocalRunner
from tests.sandbox.clusters import local_cluster
from tests.sandbox.jobs import calls, job, read, wait_until

SOURCE = """
import time, numpy as np
time.sleep(0.2)
drawn = np.random.default_rng().random()
def f(x): return x + int(open('n').read())
oops
"""


def test_workers_are_examined_and_a_lost_one_costs_only_a_retry(runner, tmp_path, monkeypatch):
    jobs = [
        job(SOURCE, read("drawn"), calls("f", 1), files={"n": b"%d" % n}, seed=n) for n in range(10)
    ]
    with local_cluster(tmp_path) as cluster, ThreadPoolExecutor(4) as pool:
        with (
            ClusterRunner(cluster.address, patience=0) as empty,
            pytest.raises(GraderError, match="no workers"),
        ):
            empty.run(jobs[0])
        victim, _ = cluster.add_worker(), cluster.add_worker()
        expected = [replace(report, seconds=0) for report in pool.map(runner.run, jobs)]
        with ClusterRunner(cluster.address) as remote:
            wait_until(lambda: remote.capacity == 4)
            (warm,) = psutil.Process(victim.pid).children()
            reports = pool.map(remote.run, jobs)
            wait_until(warm.children)
            victim.kill()
            assert [replace(report, seconds=0) for report in reports] == expected
            assert expected[3].in_place["f"].outcomes[0].value == 4
            wait_until(lambda: remote.capacity == 2)

        here = {**worker.versions([]), "numpy": "0.1"}
        monkeypatch.setattr(cluster_module, "versions", lambda libraries: here)
        warnings = []
        with (
            ClusterRunner(cluster.address, warn=warnings.append) as other,
            pytest.raises(GraderError, match=r"numpy is \S+ there and 0.1 here"),
        ):
            other.run(jobs[0])
        assert len(warnings) == 1


def test_a_worker_with_a_weaker_sandbox_objects(monkeypatch):
    with LocalRunner(1, layers=["seccomp"]) as weak:
        monkeypatch.setattr(worker, "LocalRunner", lambda *_: weak)
        monkeypatch.setattr(worker, "_pool", worker._Pool())
        causes = worker.objections(worker.Settings((), (), False), worker.versions([]))
    assert causes == [
        "its sandbox is weaker: a job can read, list and write outside scratch",
        "its sandbox is weaker: a job can read the installed package",
    ]


def test_a_bad_address_is_named():
    with pytest.raises(GraderError, match="No scheduler answers at nonsense://x"):
        ClusterRunner("nonsense://x")
