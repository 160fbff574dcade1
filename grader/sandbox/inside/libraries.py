"""Loading libraries ahead of the jobs, with the parts that they would load on first use."""

import importlib
import importlib.util
import io
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from grader.sandbox.confinement import stand_ins
from grader.sandbox.inside import sources

_ALWAYS = """
    numpy numpy.random numpy.linalg bisect collections copy csv dataclasses datetime decimal dis
    fractions functools hashlib heapq itertools json math operator random secrets statistics string
"""
_WORKING_FOLDER = "/proc/self/cwd"
_COMPANIONS = {
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "scipy": ["scipy.stats"],
}


def load(names: Iterable[str]) -> dict[str, str]:
    """Returns why, for each library that fails to load."""
    stand_ins.install()
    sources.install()
    failures = {}
    with _home_that_follows():
        for name in (*_ALWAYS.split(), *names):
            try:
                for module in (name, *_COMPANIONS.get(name, ())):
                    importlib.import_module(module)
            except Exception as error:
                failures[name] = f"{type(error).__name__}: {error}"
    _exercise_numpy()
    if "pandas" in sys.modules:
        _exercise_pandas()
    return failures


@contextmanager
def _home_that_follows() -> Iterator[None]:
    """A library may note its home or temporary folder now, and write there in a job.

    A job may not write in ours, so the library is told a name that leads each job to its own.
    """
    usual = {name: os.environ[name] for name in ("HOME", "TMPDIR")}
    if os.path.isdir(_WORKING_FOLDER):
        os.chdir(usual["HOME"])
        os.environ.update(dict.fromkeys(usual, _WORKING_FOLDER))
    try:
        yield
    finally:
        os.environ.update(usual)
        tempfile.tempdir = None


def locate(names: Iterable[str]) -> list[str]:
    """Where these libraries are installed, which for an editable one is a folder of its own."""
    places: list[str] = []
    for name in names:
        with suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name.partition(".")[0])
            if spec and spec.name != "grader":
                places += spec.submodule_search_locations or [spec.origin or ""]
    return places


def _exercise_numpy() -> None:
    import numpy as np

    draws = np.random.default_rng(0).laplace(size=4)
    repr((np.unique(draws), np.median(draws), np.quantile(draws, 0.5), np.allclose(draws, 0)))


def _exercise_pandas() -> None:
    import pandas as pd

    from grader.checks.probes.values import plain

    table = pd.read_csv(io.StringIO("a,b,c\nx,1,0.5\ny,2,1.5\nx,3,2.5\n"))
    sizes = table.groupby(["a", "b"]).size().reset_index(name="n")
    joined = table.merge(sizes).sort_values("c").drop_duplicates()
    repr(plain((joined, table["a"].str.upper().value_counts(), table.groupby("a")["c"].mean())))
    table.to_csv()
    table.to_dict("records")
