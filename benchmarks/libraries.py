"""Everyday uses of the libraries that courses teach give the same results in the sandbox.

Each runs as a plain script, and then under the default limits: as a job that declares the library
and one that does not, and as a program, which is how stock otter runs; with namespaces and without.
Usage: python -m benchmarks.libraries [LIBRARY ...], in an environment that also has

    scikit-learn statsmodels seaborn datascience polars pyarrow duckdb sqlalchemy networkx torch
    xgboost-cpu lightgbm numba nltk scikit-image plotly altair geopandas lxml pulp pint simpy tqdm
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.harness import Goals
from benchmarks.library_uses import OUTSIDE, USES
from grader.sandbox.job import Cell, Check, Job, Limits
from grader.sandbox.local import LocalRunner
from grader.sandbox.platforms import ALL_LAYERS
from grader.sandbox.program import ProgramRunner

# Threads may add in another order, so nine figures are compared.
_SUMMARY = """
import json
summary = json.dumps(json.loads(json.dumps(found), parse_float=lambda text: f"{float(text):.9g}"))
"""
_KEEP = "with open('summary', 'w') as file: file.write(summary)"
_LAYERS = {"": ALL_LAYERS, ", no namespaces": [n for n in ALL_LAYERS if n != "namespaces"]}


def outside(name: str) -> str:
    script = "\n".join([OUTSIDE.get(name, ""), USES[name], _SUMMARY, _KEEP])
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/main.py", "w", encoding="utf-8") as file:
            file.write(script)
        ran = subprocess.run([sys.executable, "main.py"], cwd=folder, capture_output=True)
        if ran.returncode:
            raise SystemExit(f"{name} fails outside the sandbox:\n{ran.stderr.decode()}")
        with open(f"{folder}/summary", encoding="utf-8") as file:
            return file.read()


def as_job(runner: LocalRunner, name: str) -> str:
    check = Check("summary", {"kind": "Read", "name": "summary"})
    report = runner.run(Job((Cell("use", USES[name]), Cell("summary", _SUMMARY), check)))
    if report.fault or report.skipped:
        return str(report.fault or report.skipped[0].failure)
    return report.in_place["summary"].value


def as_program(programs: ProgramRunner, name: str) -> str:
    script = "\n".join([OUTSIDE.get(name, ""), USES[name], _SUMMARY, _KEEP]).encode()
    ran = programs.run(
        [sys.executable, "main.py"], {"main.py": script}, Limits(), collect=["summary"]
    )
    return ran.files.get("summary", b"").decode() or str(ran.fault or ran.stopped or ran.output)


def inside(name: str) -> Iterator[tuple[str, str]]:
    for note, layers in _LAYERS.items():
        for way, preload in (("declared", [name]), ("undeclared", [])):
            with LocalRunner(1, preload, layers=layers) as runner:
                yield way + note, as_job(runner, name)
        with ProgramRunner(loopback=False, layers=layers) as programs:
            yield "program" + note, as_program(programs, name)


def main(names: list[str]) -> None:
    agreeing = differing = 0
    for name in names or USES:
        if not find_spec(name):
            print(f"{name}: not installed")
            continue
        expected = outside(name)
        odd = {way: result for way, result in inside(name) if result != expected}
        print(f"{name}: {f'outside, {expected}' if odd else 'the same in all 6 ways'}", flush=True)
        for way, result in odd.items():
            print(f"  {way}: {result[-500:]}", flush=True)
        agreeing, differing = agreeing + (not odd), differing + bool(odd)
    goals = Goals()
    goals.at_least("libraries with the same results", agreeing, len(names) or 20)
    goals.at_most("libraries with other results", differing, 0)
    goals.exit()


if __name__ == "__main__":
    main(sys.argv[1:])
