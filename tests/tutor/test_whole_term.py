"""One term, from the roster to next year, through the command line alone."""

import csv

from tests.tutor.work import Tutor

SETTINGS = "assignments/tiny/assignment.toml"
SPREAD = "solutions/basics/spread/solution.py.j2"
POLICY = """
[policy]
due = 2026-03-27T17:00:00  # a Friday; the clocks go forward on Sunday
timezone = "Europe/London"
grace = "15m"
penalty = 10
"""
PACKS = "build/tiny/marking/round-1"


def exported(tutor, *options):
    tutor.run("export", "tiny", "--lms", "csv", "-o", "out.csv", *options)
    with (tutor.root / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [{key.lower(): cell for key, cell in row.items()} for row in csv.DictReader(file)]
    return {row.get("id") or row["student"]: float(row["total"]) for row in rows}


def test_a_whole_term(tmp_path):
    # The parts: area 2, perimeter 2, cost 1, why 2 (written), spread 2, total_size 1.
    students = {"ann": "A", "bob": "A", "cat": "B", "dan": "B", "eve": "B", "gus": "A"}
    tutor = Tutor(tmp_path / "course", students)
    tutor.edit(SETTINGS, 'spread"]\n', f'spread"]\n{POLICY}')

    # Cat and Dan pair up, and Fay joins late. Nobody else's numbers move.
    anns_handout = (tutor.root / "build/tiny/students/ann/tiny.ipynb").read_bytes()
    tutor.run("groups", "tiny", tutor.write("pairs.csv", "student,group\ncat,P1\ndan,P1\n"))
    tutor.enrol({**students, "fay": "A"})
    assert (tutor.root / "build/tiny/students/ann/tiny.ipynb").read_bytes() == anns_handout
    assert tutor.work("cat") == tutor.work("dan")

    work = {
        "ann": tutor.work("ann"),
        # Two sides only: a named mistake, worth 0.5. His cost follows through from it.
        "bob": tutor.work("bob", ("2 * (width + height)", "width + height")),
        "dan": tutor.work("dan", ("abs(value)", "value")),
        "eve": tutor.work("eve", ("def spread(values):", "def spread(values)")),
        "fay": tutor.work("fay", ("max(values) - min(values)", "max(values)")),
    }
    # The model solution has Fay's very slip, so the test of `spread` is wrong.
    tutor.edit(SPREAD, "max(values) - min(values)", "max(values)")
    tutor.grade("download", work)
    assert tutor.marks("auto") == {
        "ann": 6, "bob": 4.5, "cat": 5, "dan": 5, "eve": 6, "fay": 8, "gus": None,
    }  # fmt: skip
    assert not any("borrowed" in flag for flags in tutor.marks("flags").values() for flag in flags)

    # Ann is inside the grace. Bob is 47.5 hours late, but on the third day by the wall clock.
    times = "student,time\nann,2026-03-27 17:14\nbob,2026-03-29 17:30\nfay,2026-03-30 09:00\n"
    tutor.run("times", "tiny", "--sheet", tutor.write("times.csv", times))
    assert [tutor.marks("penalty")[s] for s in ("ann", "bob", "fay")] == [0, 3, 3]
    tutor.run("extend", "tiny", "fay", "2026-03-30 12:00", "--reason", "joined late")
    tutor.run("extend", "tiny", "bob", "2d", "--reason", "flu")
    assert [tutor.marks("penalty")[s] for s in ("ann", "bob", "fay")] == [0, 1, 0]

    # Tia marks section A and Uli section B. Uli also second-marks Ann and Bob.
    tutor.run("packs", "tiny", "tia=A", "uli=B", "--by", "section", "--sheet", "csv")
    tutor.fill(f"{PACKS}/tia/marks-tia.csv", "second.csv", marker="uli", ann="a b", bob="none")
    tutor.fill(f"{PACKS}/tia/marks-tia.csv", ann="all", bob="a", fay="b")
    tutor.fill(f"{PACKS}/uli/marks-uli.csv", group_p1="ab", eve={"score": "1.5"})
    assert "bob, why: tia gave 1, uli gave 0" in tutor.run(
        "merge", "tiny", PACKS, "second.csv", code=1
    )
    assert "bob" in tutor.run("export", "tiny", "--lms", "csv", "-o", "out.csv", code=1)
    tutor.run("merge", "tiny", PACKS, "second.csv", "--prefer", "tia")

    # Dan alone loses half a mark. Then the test is mended, and Fay keeps what she was given.
    tutor.run("override", "tiny", "dan", "area", 1.5, "--alone", "--reason", "missed the viva")
    tutor.edit(SPREAD, "return max(values)", "return max(values) - min(values)")
    before = tutor.marks("total")
    assert "would move: 4" in tutor.run("regrade", "tiny", "--preview", "--raise-only", "--jobs", 1)
    assert tutor.marks("total") == before
    tutor.run("regrade", "tiny", "--raise-only", "--reason", "the test of spread was wrong")

    # With total_size dropped, the assignment is out of 9, and 10% of it is 0.9.
    tutor.run("amend", "tiny", "total_size", "--drop", "--reason", "not taught yet")
    #        area  perimeter  cost  why  spread  late
    marks = {
        "ann": 2 + 2 + 1 + 2 + 2,
        "bob": 2 + 0.5 + 1 + 1 + 2 - 0.9,
        "cat": 2 + 2 + 1 + 2 + 2,
        "dan": 1.5 + 2 + 1 + 2 + 2,
        "eve": 2 + 2 + 1 + 1.5 + 0,
        "fay": 2 + 2 + 1 + 1 + 2,
    }
    assert exported(tutor) == marks

    # Eve appeals over one colon. Her written mark holds for the repaired copy.
    assert "SyntaxError" in tutor.run("explain", "tiny", "eve", "--save", "appeal")
    tutor.edit("appeal/eve.ipynb", "def spread(values)", "def spread(values):")
    tutor.run("repair", "tiny", "eve", "appeal", "--reason", "appeal upheld", "--as", "head")
    marks["eve"] = 2 + 2 + 1 + 1.5 + 2
    assert exported(tutor, "--changed") == {"eve": 8.5}
    assert tutor.marks("total") == {**marks, "gus": None}
    story = tutor.run("explain", "tiny", "eve")
    assert "head: mark: attempt 6, spread 0 -> 2, total 6.5 -> 8.5 [repaired copy: appeal" in story

    # Reading the download again undoes nothing.
    tutor.run("grade", "tiny", "download")
    assert tutor.marks("total") == {**marks, "gus": None}

    history, last_years_work = tutor.run("history", "tiny"), tutor.work("ann")
    tutor.run("rollover", "--name", "spring")
    assert tutor.marks("total") == {}
    assert "due = 2027-03-26T17:00:00  # a Friday" in (tutor.root / SETTINGS).read_text("utf-8")
    tutor.enrol({"ann": "A"})
    assert tutor.work("ann") != last_years_work

    tutor.run("restore", ".grader/archive/spring.zip", tmp_path / "spring")
    tutor.root = tmp_path / "spring"
    assert tutor.marks("total") == {**marks, "gus": None}
    assert tutor.run("history", "tiny") == history
