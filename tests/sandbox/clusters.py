"""A real scheduler and worker processes, on the loopback interface."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.sandbox.jobs import wait_until


class Cluster:
    def __init__(self, folder, *options):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self._start(
            "scheduler",
            *options,
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *options, **environment):
        return self._start(
            "worker",
            self.address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--dashboard-address",
            "127.0.0.1:0",
            *options,
            **environment,
        )

    def _start(self, role, *options, **environment):
        process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{role}",
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                *options,
            ],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder), **environment},
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process


@contextmanager
def local_cluster(folder, *options):
    cluster = Cluster(folder, *options)
    try:
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()
