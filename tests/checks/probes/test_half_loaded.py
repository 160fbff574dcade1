"""One thread may meet a library that another is still importing."""

import subprocess
import sys

SLOW_PANDAS = """
import time

time.sleep(0.5)
NA, NaT = object(), object()


class DataFrame: ...


Series = Index = Interval = Period = ExtensionArray = DataFrame
api = extensions = __import__("sys").modules[__name__]
"""
SCRIPT = """
import sys, threading

import numpy

from grader.course.filters import py
from grader.checks.probes.values import plain

threading.Thread(target=__import__, args=["pandas"]).start()
while "pandas" not in sys.modules:
    pass
print(py([1]), plain(numpy.int64(2)))
"""


def test_a_half_loaded_pandas_breaks_nothing(tmp_path):
    (tmp_path / "pandas.py").write_text(SLOW_PANDAS)
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"[1] 2", done.stderr
