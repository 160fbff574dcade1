"""Each guard, with namespaces and without, on files and servers that the test sets up."""

import os
import secrets
import socket
from pathlib import Path

import psutil
import pytest

import grader
from grader.checks.probes.value_kinds import Opaque
from grader.errors import GraderError
from grader.sandbox.guards import try_limits
from grader.sandbox.local import LocalRunner
from tests.sandbox.jobs import answers, job, read

CHECKOUT = Path(grader.__file__).parents[1]


@pytest.fixture(params=["runner", "runner_without_namespaces"])
def run(request):
    runner = request.getfixturevalue(request.param)
    return lambda *steps, **options: runner.run(job(*steps, **options))


def refused(run, *attempts):
    report = run("import os, socket, resource, subprocess, sys, fcntl", *attempts)
    assert report.fault is None
    causes = {each.failure.cell: each.failure for each in report.skipped}
    return [
        "OSError" in causes[str(n)].bases + (causes[str(n)].type,) if str(n) in causes else False
        for n in range(2, len(attempts) + 2)
    ]


def test_files_outside_are_out_of_reach(run, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("key")
    before = secret.stat()
    attempts = [
        f"open({str(secret)!r})",
        f"os.listdir({str(tmp_path)!r})",
        f"open({str(tmp_path / 'new')!r}, 'w')",
        f"os.remove({str(secret)!r})",
        f"os.truncate({str(secret)!r}, 0)",
        f"os.rename({str(secret)!r}, 'mine')",
        f"os.link({str(secret)!r}, 'mine')",
        f"os.symlink({str(secret)!r}, 'link'); open('link')",
        f"open({str(CHECKOUT / 'pyproject.toml')!r})",
        f"os.listdir({str(CHECKOUT / 'solutions')!r})",
        f"open({grader.__file__!r})",
        f"open('/proc/{os.getpid()}/environ')",
        "os.listdir('../..')",
        "os.listdir('/dev')",
        "open(os.__file__, 'a')",
    ]
    assert refused(run, *attempts) == [True] * len(attempts)
    run("import os", f"os.chmod({str(secret)!r}, 0)", f"os.utime({str(secret)!r}, (0, 0))")
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (before.st_mode, before.st_mtime)
    assert list(tmp_path.iterdir()) == [secret]


def test_its_own_folder_works_as_usual(run):
    source = """
    import os, shutil, subprocess, tempfile
    os.mkdir('sub'); shutil.copy('data/a.txt', 'sub/b'); os.rename('sub/b', 'b')
    tempfile.TemporaryFile().write(b'x')
    text = subprocess.run(['cat', 'b'], capture_output=True).stdout
    """
    assert answers(run(source, read("text"), files={"data/a.txt": b"hi"})) == {"text": b"hi"}


def test_a_pool_of_processes_works_where_namespaces_are_allowed(runner):
    if "namespaces" not in runner.inspect().layers:
        pytest.skip("this machine forbids namespaces")
    source = "import multiprocessing as mp\nwith mp.Pool(2) as pool: a = pool.map(abs, [-1, -2])"
    assert answers(runner.run(job(source, read("a")))) == {"a": [1, 2]}


def test_no_connection_and_no_signal_gets_out(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        attempts = [
            f"socket.create_connection({address})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
            f"os.kill({os.getpid()}, 0)",
            "os.kill(os.getppid(), 0)",
            f"resource.prlimit({os.getpid()}, resource.RLIMIT_CORE)",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {os.getpid()})",
        ]
        assert refused(run, *attempts) == [True] * len(attempts)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_seccomp_confines_signals_where_landlock_is_too_old():
    own = "import subprocess; p = subprocess.Popen(['sleep', '600']); p.kill(); code = p.wait()"
    with LocalRunner(1, allow_open=True, layers=["seccomp"]) as runner:
        assert refused(lambda *steps: runner.run(job(*steps)), f"os.kill({os.getpid()}, 0)") == [
            True
        ]
        assert answers(runner.run(job(own, read("code")))) == {"code": -9}


def test_nothing_of_the_coordinator_or_of_earlier_jobs_is_in_memory(monkeypatch):
    secret = secrets.token_hex(16)
    monkeypatch.setenv("COURSE_TOKEN", secret)
    # With files open the job can read its own memory, which makes the search complete.
    search = f"""
    import re
    def holds(head, tail):
        with open('/proc/self/mem', 'rb', 0) as memory:
            for line in open('/proc/self/maps').readlines():
                start, end = (int(n, 16) for n in line.split()[0].split('-'))
                if line.split()[1].startswith('rw'):
                    memory.seek(start)
                    data = memory.read(end - start)
                    if any(data.startswith(tail, m.end()) for m in re.finditer(head, data)):
                        return True
        return False
    found = holds(b'{secret[:16]}', b'{secret[16:]}')
    """
    with LocalRunner(1, allow_open=True, layers=["seccomp"]) as runner:
        planted = runner.run(job(f"x = '{secret}'", search, read("found"), files={secret: b""}))
        assert answers(planted) == {"found": True}
        assert answers(runner.run(job(search, read("found")))) == {"found": False}


def test_an_object_that_equals_everything_arrives_as_nothing(run):
    source = """
    class Any:
        def __eq__(self, other): return True
    class Number(float):
        def __eq__(self, other): return True
    a, b = Any(), Number(1)
    """
    found = answers(run(source, read("a"), read("b")))
    assert isinstance(found["a"], Opaque) and found["a"] != 42
    assert type(found["b"]) is float and found["b"] != 42


@pytest.mark.parametrize(
    "junk", [r"b'[\"done\"]\n'", r"b'\xff{\n'", r"b'[' * 10**5 + b'\n'", "bytes(2**25)"]
)
def test_junk_written_to_the_report_costs_that_statement(runner, junk):
    source = f"""
    import os, stat
    def is_socket(n):
        try: return stat.S_ISSOCK(os.fstat(n).st_mode)
        except OSError: return False
    (report,) = filter(is_socket, range(256))
    os.write(report, {junk})
    a = 1
    """
    report = runner.run(job(source, read("a")))
    assert answers(report) == {"a": 1}
    assert [(each.cause, each.failure.line) for each in report.skipped] == [("crash", 6)]


def test_a_huge_answer_is_too_large(runner):
    report = runner.run(job("a = ['é' * 3_000_000] * 2\nb = []; b.append(b)", read("a"), read("b")))
    assert answers(report) == {"a": "too-large", "b": "too-large"}


def test_processes_and_threads_are_capped_and_gone_afterwards(run):
    source = """
    import os, threading, time
    children, threads = [], 0
    for _ in range(3):
        threading.Thread(target=time.sleep, args=[600]).start()
        threads += 1
    for _ in range(20):
        if (pid := os.fork()) == 0:
            os.setsid()
            time.sleep(600)
        children.append(pid)
    place = os.getcwd()
    """
    found = answers(run(source, read("children"), read("threads"), read("place"), processes=8))
    assert (found["threads"], len(found["children"])) == (3, 4)
    assert not any(map(psutil.pid_exists, found["children"]))
    assert not Path(found["place"]).parent.exists()


@pytest.mark.parametrize(
    "filling",
    [
        "open('big', 'wb').write(bytes(2**23))",
        "for n in range(9): open(str(n), 'wb').write(bytes(2**20)); time.sleep(0.1)",
        "for n in range(9): kept += [Temp()]; kept[n].write(bytes(2**20)); time.sleep(0.1)",
    ],
)
def test_filling_the_disk_costs_that_statement(run, filling):
    start = "import time; from tempfile import TemporaryFile as Temp; kept = []"
    report = run(start, filling, "a = open('a', 'w').write('ok')", read("a"), disk_mb=2)
    assert answers(report) == {"a": 2}
    assert [each.failure.type for each in report.skipped] == ["DiskFull"]


def test_shared_memory_counts_too(run):
    source = """
    import mmap
    with mmap.mmap(-1, 2**27) as shared:
        for n in range(128): shared.write(bytes(2**20))
    """
    assert [each.cause for each in run(source, memory_mb=16).skipped] == ["out-of-memory"]


def test_an_open_sandbox_is_refused_and_its_trials_say_so():
    with LocalRunner(1, layers=[]) as runner:
        assert not any(guard.holds for guard in runner.inspect().guards)
        with pytest.raises(GraderError, match="open: files, solutions, network.*--unsafe"):
            runner.run(job("a = 1"))


def test_the_trials_of_limits_can_fail(runner):
    def without_limits(trial):
        return runner.run(job("done = after = 1", *trial.steps[1::2]))

    assert not any(guard.holds for guard in try_limits(without_limits))


def test_a_missing_library_stops_grading():
    with (
        LocalRunner(1, ["no_such_library"]) as runner,
        pytest.raises(GraderError, match="no_such_library"),
    ):
        runner.run(job("a = 1"))


def test_a_file_name_cannot_leave_the_scratch_folder(runner):
    assert "outside the scratch folder" in runner.run(job("a = 1", files={"../../x": b""})).fault
