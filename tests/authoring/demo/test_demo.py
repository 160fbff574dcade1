import csv
import json
import shutil

from grader.course import bundled
from tests.authors import read, replace_in
from tests.conftest import TINY


def test_the_demo_does_the_whole_job(cli, tmp_path, monkeypatch):
    # As if the small assignment were the bundled one; benchmarks/installs.py runs the real demo.
    package = tmp_path / "package"
    shutil.copytree(TINY, package / "_bundled")
    shutil.copytree(bundled.bundled_dir("templates"), package / "_bundled/templates")
    replace_in(package / "_bundled/templates/demo/demo.toml", "dp-workshop", "tiny")
    monkeypatch.setattr(bundled, "PACKAGE", package)

    result = cli("demo", cwd=tmp_path)
    assert result.exit_code == 0, result.stderr
    root = tmp_path / "grader-demo"
    named = [word for word in result.stdout.split() if word.startswith("grader-demo/")]
    assert len(named) == 4 and all((tmp_path / path).exists() for path in named)
    marks = json.loads(cli("marks", "tiny", "--json", cwd=root).stdout)
    right, untouched, borrower, looping, absent, *others = marks
    assert (right["auto"], untouched["auto"], absent["status"]) == (8, 0, "missing")
    assert borrower["status"] == "needs-review"
    assert (looping["auto"], looping["parts"]["spread"]["status"]) == (6, "timeout")
    assert len({mark["auto"] for mark in others}) > 3
    exported = list(csv.reader(read(root / "marks.csv").splitlines()))
    assert {"s01", "s02"} <= {row[0] for row in exported}
    assert "not empty" in cli("demo", "grader-demo", cwd=tmp_path).stderr
