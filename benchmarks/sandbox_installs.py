"""The sandbox of a wheel that is installed inside a course folder, in a home folder.

It is tried with namespaces and with `unshare` forbidden, as Docker forbids it; and, when run by
root, as `nobody` too. Usage: sandbox_installs.py [PYTHON that every user may run]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
NOBODY = 65534

TRIAL = '''
import errno, os, pathlib, sys
import grader, pyseccomp
from grader.sandbox.guards import try_limits
from grader.sandbox.job import Cell, Check, Job
from grader.sandbox.local import LocalRunner
from grader.sandbox.program import ProgramRunner

if sys.argv[1] == "forbidden":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
    rules.load()
bundled = list(pathlib.Path(grader.__file__).parent.glob("_bundled/solutions/**/*.j2"))
secrets = [*map(str, bundled), os.path.abspath("secret"), os.path.expanduser("~/diary")]
assert bundled and all(os.access(path, os.R_OK) for path in secrets)
source = f"""
read = []
for path in {secrets!r}:
    try: read.append(open(path).name)
    except OSError: pass
import numpy.polynomial, sqlite3
"""
job = Job((Cell("1", source), Check("read", {"kind": "Read", "name": "read"})))
with LocalRunner(hidden=["."]) as runner:
    found, report = runner.inspect(), runner.run(job)
    failed = [g.name for g in (*found.guards, *try_limits(runner.run)) if not g.holds]
with ProgramRunner(hidden=["."], loopback="namespaces" in found.layers) as programs:
    failed += [f"{g.name} (programs)" for g in programs.guards() if not g.holds]
read = report.in_place["read"].value
print(f"user {os.getuid()}, {'+'.join(found.layers)}: read {len(read)} of {len(secrets)} secrets;",
      f"open guards: {failed or 'none'}; failed statements: {report.skipped or 'none'}")
sys.exit(bool(read or failed or report.skipped))
'''


def main(python: str) -> bool:
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        course = Path(home, "course")
        subprocess.run([python, "-m", "venv", "--without-pip", course / ".venv"], check=True)
        inside = course / ".venv/bin/python"
        pip = [sys.executable, "-m", "pip", "--python", inside]
        install = [*pip, "install", "-q", "--no-warn-conflicts"]
        subprocess.run([*install, "--no-deps", CHECKOUT], check=True)
        subprocess.run([*install, "numpy", "ipython", "psutil", "pyseccomp"], check=True)
        for secret in (course / "secret", Path(home, "diary")):
            secret.write_text("secret", encoding="utf-8")
        codes = [
            subprocess.run(
                [inside, "-c", TRIAL, namespaces],
                cwd=course,
                env={"HOME": home},
                user=user,
                group=user,
                check=False,
            ).returncode
            for user in ([None, NOBODY] if os.getuid() == 0 else [None])
            for namespaces in ("allowed", "forbidden")
        ]
    return any(codes)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if sys.argv[1:] else sys.executable))
