"""A real scheduler with two workers must give the local engine's marks, also when one is killed.

    python -m benchmarks.cluster_marks [--students 60] [--assignment NAME]

Everything runs on the loopback interface, over TLS as docs/cluster.md sets it up.
"""

import argparse
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.harness import SMALL, Goals, SimulatedClass, grader
from tests.sandbox.clusters import local_cluster
from tests.sandbox.jobs import wait_until


def require_tls(folder: Path) -> None:
    make_key = "openssl req -x509 -newkey rsa:3072 -nodes -days 180 -subj /CN=grader"
    command = [*make_key.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": f"{folder}/cert.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings[f"TLS__{role}__CERT"] = f"{folder}/cert.pem"
        settings[f"TLS__{role}__KEY"] = f"{folder}/key.pem"
    os.environ.update({f"DASK_DISTRIBUTED__COMM__{key}": v for key, v in settings.items()})


def kill_one_during_its_third_job(workers: list[subprocess.Popen]) -> None:
    jobs: dict[psutil.Process, set[int]] = {psutil.Process(each.pid): set() for each in workers}

    def find_victim() -> psutil.Process | None:
        for worker, seen in jobs.items():
            family = worker.children(recursive=True)  # its warm process, then any job
            seen.update(job.pid for job in family[1:])
            if len(seen) >= 3:
                return worker
        return None

    wait_until(find_victim, 300).kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument("--assignment", default=SMALL)
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        group = SimulatedClass.enrol(folder / "course", options.assignment, options.students)
        grader(group.root, "build", group.name)
        group.submit()
        local = json.loads(group.grade().output)
        print(f"{len(local)} simulated students, {len({m['auto'] for m in local})} distinct marks")
        require_tls(folder)
        with local_cluster(folder, "--protocol", "tls") as cluster, ThreadPoolExecutor() as pool:
            workers = [cluster.add_worker(), cluster.add_worker()]

            def differences() -> int:
                marks = json.loads(group.grade("--scheduler", cluster.address).output)
                return sum(ours != theirs for ours, theirs in zip(local, marks, strict=True))

            goals.at_most("students whose marks differ, two workers", differences(), 0)
            killing = pool.submit(kill_one_during_its_third_job, workers)
            count = differences()
            killing.result(0)  # raises unless a worker was killed during the batch
            goals.at_most("students whose marks differ, one killed in mid-batch", count, 0)
    goals.exit()


if __name__ == "__main__":
    main()
