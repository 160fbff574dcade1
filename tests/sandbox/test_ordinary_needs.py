"""What libraries ordinarily need works in jobs and in programs, with namespaces and without."""

import json
import os
import sys
from textwrap import dedent

import pytest

from grader.sandbox.job import Limits
from grader.sandbox.program import ProgramRunner
from tests.sandbox.jobs import answers, job, read

NO_NAMESPACES = ["landlock", "seccomp", "rlimits"]


@pytest.fixture(scope="module", params=["with namespaces", "without"])
def programs(request):
    options = {"layers": NO_NAMESPACES} if request.param == "without" else {}
    with ProgramRunner(loopback=False, **options) as made:
        yield made


def as_job(runner, source, **limits):
    report = runner.run(job(source, read("found"), **limits))
    assert report.skipped == ()
    return answers(report)["found"]


def as_program(programs, source, **limits):
    script = f"{dedent(source)}\nimport json\nprint(json.dumps(found))".encode()
    result = programs.run([sys.executable, "main.py"], {"main.py": script}, Limits(**limits))
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


NEEDS = {
    "own process": """
        import os, psutil
        me = psutil.Process()
        found = all([
            "python" in open("/proc/self/maps").read(), me.memory_info().rss, me.create_time(),
            me.num_threads(), me.num_fds(), os.listdir("/proc/self/task"),
            open("/proc/self/cgroup").read(), psutil.virtual_memory().total, psutil.cpu_times(),
        ])
        """,
    "a worker's own process": """
        import multiprocessing, os, pathlib, subprocess, sys
        def is_own(_):
            return pathlib.Path("/proc/self/stat").read_text().split()[0] == str(os.getpid())
        with multiprocessing.Pool(2) as pool: forked = pool.map(is_own, [0, 1])
        code = "import os; assert open('/proc/self/stat').read().split()[0] == str(os.getpid())"
        found = all(forked) and subprocess.run([sys.executable, "-c", code]).returncode == 0
        """,
    "quotas": """
        import os
        names = ["cpu.max", "memory.max", "cpu/cpu.cfs_quota_us", "memory/memory.limit_in_bytes"]
        paths = [f"/sys/fs/cgroup/{name}" for name in names] + ["/sys/devices/system/cpu/online"]
        found = all(open(path).read() for path in paths if os.path.exists(path))
        """,
    "pools": """
        import concurrent.futures as futures, multiprocessing
        def square(n): return n * n
        results = []
        for method in (None, "spawn", "forkserver"):
            with multiprocessing.get_context(method).Pool() as pool:
                results.append(pool.map(square, [2, 3]))
        for kind in (futures.ProcessPoolExecutor, futures.ThreadPoolExecutor):
            with kind() as pool: results.append(list(pool.map(square, [2, 3])))
        found = results == [[4, 9]] * 5
        """,
    "locks and shared memory": """
        import multiprocessing as mp, time
        from multiprocessing.shared_memory import SharedMemory
        total, block = mp.Value("i"), SharedMemory(create=True, size=4)
        def add(n):
            again = SharedMemory(block.name)
            again.buf[n] = n + 1
            for _ in range(10):
                with total.get_lock():
                    before = total.value; time.sleep(0.001); total.value = before + 1
        workers = [mp.Process(target=add, args=[n]) for n in range(3)]
        for each in workers: each.start()
        for each in workers: each.join()
        found = (total.value, bytes(block.buf[:3])) == (30, bytes([1, 2, 3]))
        block.unlink()
        """,
    "managers": """
        import multiprocessing as mp
        def note(table, log, n): table[n] = n * n; log.append(n)
        with mp.Pool(2) as pool, mp.Manager() as first, mp.Manager() as second:
            table, log = first.dict(), second.list()
            pool.starmap(note, [(table, log, n) for n in range(3)])
            found = (dict(table), sorted(log)) == ({0: 0, 1: 1, 2: 4}, [0, 1, 2])
        """,
    "event loop": """
        import asyncio
        async def main():
            child = await asyncio.create_subprocess_exec("true")
            return await asyncio.gather(asyncio.to_thread(abs, -1), child.wait())
        found = asyncio.run(main()) == [1, 0]
        """,
    "sources": """
        import dataclasses, inspect
        def f(): return 1
        @dataclasses.dataclass
        class Point:
            x: int
        class Shape:
            def area(self): return 0
        found = [inspect.getsource(each) for each in (f, Point, Shape)] == [
            "def f(): return 1\\n",
            "@dataclasses.dataclass\\nclass Point:\\n    x: int\\n",
            "class Shape:\\n    def area(self): return 0\\n",
        ]
        """,
    "databases and temporary files": """
        import os, sqlite3, tempfile
        with tempfile.TemporaryFile() as file: os.posix_fallocate(file.fileno(), 0, 5000)
        with tempfile.TemporaryDirectory() as folder:
            book = sqlite3.connect(f"{folder}/a.db")
            book.executescript("pragma journal_mode=wal; create table t(n); vacuum;")
            found = book.execute("select count(*) from t").fetchall() == [(0,)]
            book.close()
        """,
    "the standard library's folder": """
        import importlib, os
        importlib.invalidate_caches()
        import colorsys
        found = "os.py" in os.listdir(os.path.dirname(os.__file__))
        """,
    "nothing of other processes": f"""
        import multiprocessing
        def opens(path):
            try: open(path).close()
            except OSError: return False
            return True
        paths = [f"/proc/{os.getpid()}/{{name}}" for name in ("cmdline", "stat", "status", "maps")]
        paths += ["/sys/fs/cgroup/cgroup.procs", "/sys/fs/cgroup/cpu/cgroup.procs"]
        with multiprocessing.Pool(1) as pool:
            found = not any([*map(opens, paths), *pool.map(opens, paths)])
        """,
}


@pytest.mark.parametrize("need", NEEDS)
@pytest.mark.parametrize("which", ["runner", "runner_without_namespaces"])
def test_in_a_job(request, which, need):
    assert as_job(request.getfixturevalue(which), NEEDS[need]) is True


def test_in_a_program(programs):
    parts = [f"{dedent(source)}\nseen[{need!r}] = found" for need, source in NEEDS.items()]
    source = "\n".join(["seen = {}", *parts, "found = seen"])
    assert as_program(programs, source) == dict.fromkeys(NEEDS, True)


def test_the_core_count_fits_the_limit_on_processes(runner, programs):
    source = """
    import multiprocessing, os
    found = [os.cpu_count(), multiprocessing.cpu_count(), len(os.sched_getaffinity(0))]
    """
    assert as_job(runner, source, processes=8) == [1] * 3
    assert as_program(programs, source, processes=8) == [1] * 3
    assert as_job(runner, source, processes=10_000)[0] == os.cpu_count()


def test_compiled_code_counts_as_few_cores_where_namespaces_are_allowed(runner):
    if "namespaces" not in runner.inspect().layers:
        pytest.skip("this machine forbids namespaces")
    assert as_job(runner, "import os; found = os.sysconf('SC_NPROCESSORS_ONLN')", processes=8) == 1


def test_the_machines_connections_and_shared_memory_stay_hidden(runner_without_namespaces):
    attempts = [
        "open('/proc/self/net/tcp')",
        "open(f'/proc/self/task/{os.getpid()}/net/tcp')",
        "open('/dev/shm/grader-test', 'w')",
        "os.listdir('/proc')",
    ]
    report = runner_without_namespaces.run(job("import os", *attempts))
    assert [each.failure.type for each in report.skipped] == ["PermissionError"] * len(attempts)


def test_one_event_loop_serves_all_cells_and_a_script_may_start_its_own(run):
    notebook = """
    import asyncio
    async def double(n): return await asyncio.sleep(0.01, 2 * n)
    tasks = [asyncio.create_task(double(n)) for n in (1, 2)]
    both = asyncio.gather(*tasks)
    """
    script = """
    b = asyncio.run(double(3))
    loop = asyncio.get_event_loop()
    c = loop.run_until_complete(double(4))
    loop.close()
    d = await double(5)
    """
    report = run(notebook, "a = await both", script, *map(read, "abcd"))
    assert answers(report) == {"a": [2, 4], "b": 6, "c": 8, "d": 10}


def test_a_class_that_was_defined_twice_shows_its_own_source(run):
    first, second = (f"class A:\n    def f(self): return {n}\n" for n in (1, 2))
    report = run(first, "import inspect; a = inspect.getsource(A)", read("a"), second)
    assert answers(report) == {"a": first}
