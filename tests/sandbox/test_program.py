"""Whole programs in the sandbox."""

import sys

import psutil
import pytest

from grader.errors import GraderError
from grader.sandbox.job import Limits
from grader.sandbox.program import ProgramRunner

NO_NAMESPACES = ["landlock", "seccomp", "rlimits"]


@pytest.fixture(scope="module", params=["with namespaces", "without"])
def programs(request):
    options = {"loopback": False, "layers": NO_NAMESPACES} if request.param == "without" else {}
    with ProgramRunner(**options) as made:
        if request.param != "without" and not all(guard.holds for guard in made.guards()):
            pytest.skip("this machine forbids namespaces")
        yield made


def python(programs, source, limits=None, **options):
    return programs.run(
        [sys.executable, "-S", "-c", source], {"in": b"21"}, limits or Limits(), **options
    )


def test_files_go_in_and_only_plain_files_of_its_own_come_out(programs, tmp_path):
    (secret := tmp_path / "secret").write_text("key")
    source = f"""import os
open('out', 'w').write(str(2 * int(open('in').read())))
os.symlink({str(secret)!r}, 'link')
print('x' * 5000, os.environ['WORD'])
raise SystemExit(3)"""
    result = python(
        programs,
        source,
        Limits(output_kb=1),
        collect=["out", "link", "absent"],
        environment={"WORD": "end"},
    )
    assert (result.exit_code, result.files, result.fault) == (3, {"out": b"42"}, None)
    assert result.output == "x" * 1019 + " end\n"


def test_it_is_stopped_with_all_that_it_started(programs, tmp_path):
    marker = str(tmp_path)
    source = f"""import os, time  # {marker}
if os.fork() == 0:
    os.setsid()
    os.fork()
    open('started', 'w').close()
time.sleep(600)"""
    result = python(programs, source, Limits(total_seconds=0.6), collect=["started"])
    assert (result.exit_code, result.stopped.cause, list(result.files)) == (
        None,
        "timeout",
        ["started"],
    )
    commands = [" ".join(each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if marker in command]


def test_its_loopback_is_its_own():
    source = """import socket
server = socket.create_server(('localhost', 0))
socket.create_connection(server.getsockname()).send(b'hi')
print(server.accept()[0].recv(2))"""
    with ProgramRunner() as programs:
        if not all(guard.holds for guard in programs.guards()):
            pytest.skip("this machine forbids namespaces")
        assert python(programs, source).output == "b'hi'\n"


def test_without_a_private_network_it_needs_consent():
    with ProgramRunner(layers=NO_NAMESPACES) as programs:
        assert [guard.name for guard in programs.guards() if not guard.holds] == ["network"]
        with pytest.raises(GraderError, match="network namespace.*--unsafe"):
            python(programs, "pass")
