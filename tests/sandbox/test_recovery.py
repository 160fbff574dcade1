"""Trouble on the grading machine is never the student's."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import psutil
import pytest

from grader.sandbox import supervisor
from grader.sandbox.local import LocalRunner
from tests.sandbox.jobs import QUICK, answers, job, read, wait_until

SLEEPER = "import os, time\nif os.fork() == 0: time.sleep(600)\ntime.sleep(1)\na = 1"


def warm_process(runner):
    runner.ready()
    return psutil.Process(runner._warm.pid)


def running_job(warm):
    """The job's process and the one that it forks."""
    return wait_until(lambda: len(found := warm.children(recursive=True)) == 2 and found)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_job_or_warm_process_costs_a_retry_and_closing_ends_all():
    with LocalRunner(1) as runner, ThreadPoolExecutor() as pool:
        for victim in ("job", "warm"):
            warm = warm_process(runner)
            result = pool.submit(runner.run, job(SLEEPER, read("a")))
            processes = running_job(warm)
            (warm if victim == "warm" else processes[0]).kill()
            assert (answers(result.result()), result.result().skipped) == ({"a": 1}, ())
            assert all(map(is_gone, processes))
        result = pool.submit(runner.run, job(SLEEPER, "time.sleep(600)", read("a")))
        processes = running_job(warm_process(runner))
        runner.close()
        assert result.result().fault == "grading was stopped"
        assert all(map(is_gone, processes))


def test_nothing_outlives_a_killed_coordinator(tmp_path):
    script = f"""
from grader.sandbox.job import Cell, Job
from grader.sandbox.local import LocalRunner
runner = LocalRunner(1, layers=["landlock", "seccomp", "rlimits"])
runner.ready()
print(flush=True)
runner.run(Job((Cell("1", {SLEEPER!r} + "; time.sleep(600)"),)))
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env={"TMPDIR": str(tmp_path)}
    ) as process:
        process.stdout.readline()
        (warm,) = psutil.Process(process.pid).children()
        processes = [warm, *running_job(warm)]
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, processes)))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("busy", "starts"), [(0, 2), (float("inf"), 1)])
def test_a_timeout_on_a_busy_machine_is_retried_once(runner, monkeypatch, busy, starts):
    warm, counter = runner.ready() or runner._warm, count()
    start = warm.start_child
    monkeypatch.setattr(supervisor, "_BUSY", busy)
    monkeypatch.setattr(supervisor, "_GRACE_SECONDS", 60)
    monkeypatch.setattr(warm, "start_child", lambda: (next(counter), start())[1])
    report = runner.run(job("while True: a = 1", read("a"), **QUICK))
    assert (answers(report), next(counter)) == ({"a": "timeout"}, starts)


def test_waiting_for_a_processor_is_not_charged(runner):
    """The job shares one core with three rivals, so the wall clock runs four times as fast."""
    warm = warm_process(runner)
    cores = warm.cpu_affinity()
    rivals = [
        subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
        for _ in range(3)
    ]
    try:
        for process in (warm, *(psutil.Process(rival.pid) for rival in rivals)):
            process.cpu_affinity(cores[:1])
        source = (
            "import time\nend = time.process_time() + 0.25\nwhile time.process_time() < end: a = 1"
        )
        assert answers(runner.run(job(source, read("a"), statement_seconds=0.45))) == {"a": 1}
    finally:
        warm.cpu_affinity(cores)
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_spawned_jobs_are_held_by_the_watchdog_alone():
    """As on macOS: a new interpreter for each job, and no memory limit from the kernel."""
    hog = "import time\n[b'x' * 2**27, time.sleep(5)]"
    with LocalRunner(1, spawn=True, layers=["landlock", "seccomp"]) as runner:
        report = runner.run(job("a = 1", hog, read("a"), memory_mb=16))
    assert answers(report) == {"a": 1}
    assert [each.cause for each in report.skipped] == ["out-of-memory"]
