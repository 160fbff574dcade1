import json
import subprocess
import sys
from pathlib import Path


def test_a_kill_in_each_step_loses_nothing():
    script = Path(__file__).parents[2] / "benchmarks/kills.py"
    args = [sys.executable, script, "--kills", "3", "--students", "3"]
    run = subprocess.run(args, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads(run.stdout)["kills"] == {"intake": 1, "grading": 1, "export": 1}
