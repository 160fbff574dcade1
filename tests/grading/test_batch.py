"""Caching, forcing, faults and stopping, on the real runner."""

import gc
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from grader.errors import GraderError
from grader.gradebook.attempts import list_files
from grader.gradebook.blobs import blob_path
from grader.gradebook.groups import set_group
from grader.gradebook.results import cached_result
from grader.grading import batch
from grader.grading.batch import grade_class
from grader.sandbox.job import Report
from grader.tutor.facade import OpenAssignment
from tests.grading.accidents import FENCE, FIELD
from tests.grading.classes import Class


class Counting:
    def __init__(self, runner):
        self.runner, self.capacity, self.jobs = runner, runner.capacity, []

    def run(self, job):
        self.jobs.append(job)
        return self.runner.run(job)


class Failing:
    capacity = 1

    def __init__(self, trouble):
        self.run = trouble


@pytest.fixture
def group(tmp_path):
    made = Class(tmp_path / "course")
    with made.book:
        yield made


def grade(group, runner, **options):
    return grade_class(group.course, group.book, group.assignment, runner=runner, **options)


def hand_in_solutions(group, *students):
    return [group.hand_in(s, group.draft(s).files("notebook")) for s in students]


def edit(group, file, old, new):
    path = group.course.solutions / "basics" / file
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_own_solution_stub_neighbour_and_missing(group, cli, tmp_path):
    drafts = {
        student: group.draft(student) for student in ("ann", "bob", "cy", "dee", "eve", "fay")
    }
    (folder := tmp_path / "in").mkdir()
    for name, text in {
        "ann.ipynb": drafts["ann"].notebook(),
        "bob.py": drafts["bob"].percent(),
        "cy.ipynb": group.draft("cy", solved=False).notebook(),
        "dee.py": group.draft("dee", solved=False).percent(),
        "eve.ipynb": drafts["ann"].notebook(),
        "stranger.ipynb": drafts["ann"].notebook(),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = cli("grade", "tiny", folder, "--jobs", 1, cwd=group.course.root)
    assert done.exit_code == 0
    listed = json.loads(cli("marks", "tiny", "--json", cwd=group.course.root).stdout)
    marks = {mark["student"]: mark for mark in listed}
    assert {student: (mark["status"], mark["auto"]) for student, mark in marks.items()} == {
        "ann": ("graded", 8),
        "bob": ("graded", 8),
        "cy": ("graded", 0),
        "dee": ("graded", 0),
        "eve": ("needs-review", 3),
        "fay": ("missing", None),
    }
    assert marks["ann"]["flags"] == marks["bob"]["flags"] == []
    assert marks["cy"]["flags"] == marks["dee"]["flags"] == ["untouched"]
    assert "borrowed: stamped for ann" in marks["eve"]["flags"]
    assert (marks["ann"]["total"], marks["cy"]["total"]) == (None, 0)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    for line in ("needs review 1 eve", "missing 1 fay", "unmatched files 1"):
        assert line in lines
    assert "eve.ipynb is stamped for another student, ann" in done.stdout
    assert "lowest 0, median 4, mean 4.0, highest 8" in done.stdout
    again = cli("grade", "tiny", "--student", "bob", cwd=group.course.root)
    assert "Ran 0; 1 already had a result." in again.stdout


def test_unchanged_work_is_not_run_again_unless_forced(group, runner, monkeypatch):
    attempt, _ = hand_in_solutions(group, "ann", "bob")
    counting = Counting(runner)
    first = grade(group, counting)
    before = cached_result(group.book, attempt, first.digests[attempt.id])
    monkeypatch.setattr(batch, "course_runner", lambda *_, **__: pytest.fail("a runner started"))
    again = grade(group, None)
    assert (again.graded, again.cached, again.digests) == (0, 2, first.digests)
    assert grade(group, counting, force=True).graded == 2
    assert len(counting.jobs) == 4
    assert cached_result(group.book, attempt, first.digests[attempt.id]).parts == before.parts


def test_a_long_batch_spares_the_collector_and_gives_it_back(group, runner):
    hand_in_solutions(group, *(f"s{number}" for number in range(12)))
    frozen = []
    assert (
        grade(group, runner, progress=lambda *_: frozen.append(gc.get_freeze_count())).graded == 12
    )
    assert frozen[-1] > frozen[0] and gc.get_freeze_count() == 0


def test_new_work_new_limits_and_new_tests_are_run(group, runner):
    hand_in_solutions(group, "ann", "bob")
    grade(group, runner)
    group.hand_in("bob", group.draft("bob").put(FENCE, "cost = 1").files("percent"))
    assert grade(group, runner).graded == 1
    assert group.marks()["bob"].auto == 7
    group.add_settings("[limits]\nmemory_mb = 900")
    assert grade(group, runner).graded == 2
    edit(group, "fence/solution.py.j2", "perimeter * price", "1 + 0 * price")
    preview = grade(group, runner, commit=False)
    assert (preview.graded, group.marks()["bob"].auto) == (2, 7)
    assert grade(group, runner).cached == 2
    assert (group.marks()["ann"].auto, group.marks()["bob"].auto) == (7, 8)


def test_a_job_holds_no_set_up_lab_or_self_check(group, runner):
    hand_in_solutions(group, "ann")
    grade(group, counting := Counting(runner))
    code = "".join(getattr(step, "source", "") for step in counting.jobs[0].steps)
    assert "def spread" in code
    assert not any(word in code for word in ("self_check", "plot_spread", "_worksheet_tools"))


def explode(job):
    raise OSError("the disk fell off")


@pytest.mark.parametrize("trouble", [explode, lambda job: Report(fault="the disk fell off")])
def test_a_fault_of_ours_is_no_zero_and_is_not_cached(group, runner, trouble):
    hand_in_solutions(group, "ann")
    assert grade(group, Failing(trouble)).faults == 1
    mark = group.marks()["ann"]
    assert (mark.status, mark.parts["area"].status) == ("needs-review", "grader-fault")
    assert mark.parts["area"].score is None
    assert "the disk fell off" in mark.review[0]
    assert grade(group, runner).graded == 1
    assert (group.marks()["ann"].status, group.marks()["ann"].auto) == ("graded", 8)


def test_a_runner_that_refuses_stops_the_batch(group):
    def refuse(job):
        raise GraderError("The sandbox is open.")

    hand_in_solutions(group, "ann")
    with pytest.raises(GraderError, match="sandbox is open"):
        grade(group, Failing(refuse))
    assert group.marks()["ann"].parts["area"].score is None


def test_a_declared_library_that_is_absent_is_our_fault(group):
    hand_in_solutions(group, "ann")
    group.add_settings('libraries = ["not_a_library"]')
    assert grade(group, Failing(explode)).faults == 1
    assert "needs not_a_library, which is not installed" in group.marks()["ann"].review[0]


def test_a_broken_solution_or_a_lost_file_costs_nobody_else(group, runner):
    _, lost = hand_in_solutions(group, "ann", "bob")
    blob_path(group.book, list_files(group.book, lost)[0].digest).unlink()
    edit(group, "fence/solution.py.j2", "perimeter * price", "perimeter / 0")
    grade(group, runner)
    ann, bob = group.marks()["ann"], group.marks()["bob"]
    assert (ann.parts["cost"].status, ann.auto) == ("grader-fault", 7)
    assert {part.status for part in bob.parts.values()} == {"grader-fault"}


def test_a_student_with_no_handout_gets_a_variant_and_a_flag(group, runner):
    group.enrol("ann")
    group.hand_in("ann", {"a.py": b"area = width * height\n"})
    grade(group, runner)
    mark = group.marks()["ann"]
    assert (mark.status, mark.auto) == ("graded", 2)
    assert any(flag.startswith("not-handed-out") for flag in mark.flags)


def test_partners_are_not_borrowers(group, runner):
    solo = group.draft("ann").files("percent")
    group.enrol("bob")
    set_group(group.book, "tiny", ["ann", "bob"], "group-1")
    group.hand_in("bob", group.draft("ann").files("percent"))
    grade(group, runner)
    assert [(m.status, m.auto, m.flags) for m in group.marks().values()] == [("graded", 8, ())] * 2
    group.hand_in("bob", solo)
    grade(group, runner)
    kinds = {flag.partition(":")[0] for flag in group.marks()["bob"].flags}
    assert "own-numbers" in kinds
    assert "borrowed" not in kinds


def test_an_override_settles_a_doubt_about_its_part(group, runner):
    draft = group.draft("ann").put(FENCE, "cost = 1").last("cost = perimeter * price")
    group.hand_in("ann", draft.files("notebook"))
    grade(group, runner)
    assert (group.marks()["ann"].status, group.marks()["ann"].auto) == ("needs-review", 7)
    OpenAssignment(group.course, group.book, group.assignment, "me").override(
        "ann", "cost", 1, reason="Fine"
    )
    assert (group.marks()["ann"].status, group.marks()["ann"].auto) == ("graded", 8)


def test_our_data_files_win_and_the_students_others_are_there(group, runner):
    edit(group, "fence/solution.py.j2", "= {{ price }}", '= int(open("price.txt").read())')
    edit(
        group,
        "fence/question.py",
        "    parts=",
        '    files=lambda v: {"price.txt": str(v.price)},\n    parts=',
    )
    draft = group.draft("ann").put(
        FENCE, "cost = perimeter * price * int(open('in/one.txt').read())"
    )
    neighbour = group.draft("bob")
    draft.put("data", neighbour.text("data"))
    files = {"hw/w.ipynb": draft.notebook().encode(), "hw/price.txt": b"1", "hw/in/one.txt": b"1"}
    group.hand_in("ann", files)
    grade(group, runner)
    assert group.marks()["ann"].auto == 8


def test_a_written_part_is_blank_only_if_nothing_could_hold_its_answer(group, runner):
    for student, others in {"ann": {}, "bob": {"answers.txt": b"A square."}}.items():
        files = group.draft(student).stub("fence-written-1").files("notebook")
        group.hand_in(student, files | others)
    grade(group, runner)
    parts = [mark.parts["why"] for mark in group.marks().values()]
    assert [(part.status, part.score) for part in parts] == [("blank", 0), ("unmarked", None)]


def test_an_accepted_answer_regrades_and_earns_the_marks(group, runner):
    group.hand_in("ann", group.draft("ann").put(FENCE, "cost = area * price").files("notebook"))
    grade(group, runner)
    assert group.marks()["ann"].auto == 7
    OpenAssignment(group.course, group.book, group.assignment, "me").amend(
        "cost", "accept", "area * price", reason="Vague"
    )
    grade(group, runner)
    assert group.marks()["ann"].auto == 8


def results_in(group):
    return group.book.query("SELECT count(*) FROM results")[0][0]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "Ctrl-C"])
def test_a_stopped_batch_goes_on_and_leaves_no_process(group, cli, stop):
    students = [f"s{number}" for number in range(8)]
    for number, student in enumerate(students):
        draft = group.draft(student).put(
            FENCE, "cost = 1" if number % 2 else "cost = perimeter * price"
        )
        if number >= 5:  # these keep the batch going until it is stopped
            draft.prepend(FIELD, "import time; time.sleep(1.5)")
        group.hand_in(student, draft.files("notebook"))
    command = [sys.executable, "-m", "grader", "grade", "tiny", "--jobs", "1"]
    process = psutil.Popen(
        command,
        cwd=group.course.root,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while results_in(group) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        children = process.children(recursive=True)
        os.kill(process.pid, stop) if stop == signal.SIGKILL else os.killpg(process.pid, stop)
        errors = process.communicate(timeout=60)[1].decode()
    finally:
        if process.poll() is None:
            process.kill()
    assert children
    assert "Traceback" not in errors
    deadline = time.monotonic() + 30
    while (
        alive := [child for child in children if is_alive(child)]
    ) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert alive == []
    saved = results_in(group)
    resumed = cli("grade", "tiny", "--jobs", 3, cwd=group.course.root)
    assert f"Ran {8 - saved}; {saved} already" in resumed.stdout
    assert [group.marks()[student].auto for student in students] == [8, 7] * 4


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
