"""A data file that the whole class shares is kept once."""

import random
import zipfile

import pytest

from tests.authors import enrol, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from pathlib import Path
from grader import Question, number

SIZE = len((Path(__file__).parent / "data" / "noise.bin").read_bytes())
question = Question(draw=lambda rng: {"n": int(rng.integers(100, SIZE))}, parts=[number("total")])
"""
SOLUTION = """
# %%
total = sum(open("noise.bin", "rb").read()[: {{ n }}])  # SOLUTION
"""
NOISE = random.Random(0).randbytes(1_000_000)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("data") / "course")
    data = write_question(root, "noise", SOLUTION, QUESTION) / "data"
    data.mkdir()
    (data / "noise.bin").write_bytes(NOISE)
    enrol(root, "ann", "bob")
    assert run_cli("build", "noise", "--staff", cwd=root).exit_code == 0
    return root


def test_every_folder_has_the_same_file_and_a_build_mends_it(root):
    copies = list(root.glob("build/noise/s*/*/noise.bin"))
    assert len(copies) == 4 and len({each.stat().st_ino for each in copies}) == 1
    copies[0].chmod(0o644)
    copies[0].write_bytes(b"spoilt")
    assert (root / "solutions/t/noise/data/noise.bin").read_bytes() == NOISE
    assert run_cli("build", "noise", cwd=root).exit_code == 0
    assert all(each.read_bytes() == NOISE for each in copies)
    assert not list(root.glob("build/**/*.part"))


def test_the_zip_has_it_once_and_judges_work_that_overwrites_it(root):
    with zipfile.ZipFile(root / "build/noise/staff/ann/autograder.zip") as archive:
        assert [each.filename for each in archive.infolist() if each.file_size > 500_000] == [
            "files/noise.bin"
        ]
    work = (root / "build/noise/staff/ann/solution.py").read_text(encoding="utf-8")
    (root / "in").mkdir()
    (root / "in/ann.py").write_text(f'{work}\nopen("noise.bin", "w").close()\n', encoding="utf-8")
    graded = run_cli("grade", "noise", "in", "--engine", "otter", cwd=root)
    assert "out of 1: lowest 1" in graded.output, graded.output
