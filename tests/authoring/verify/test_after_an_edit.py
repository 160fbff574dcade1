"""`verify` and `preview` redo only what an edit can have changed."""

import sys

from grader.authoring.verify import verification
from tests.authors import PLAIN_QUESTION, replace_in, write_question
from tests.conftest import run_cli

SOLUTION = "# %%\ndouble = 2 * {{ n }}  # SOLUTION\n"


def test_only_the_edited_question_is_checked_again(course_dir, monkeypatch):
    write_question(course_dir, "first", SOLUTION)
    later, question = (text.replace("double", "twice") for text in (SOLUTION, PLAIN_QUESTION))
    folder = write_question(course_dir, "q", later, question, listed=["t/first", "t/q"])
    left_out, mutate = [], verification.mutate

    def listening(*arguments, leave_out):
        left_out.append(sorted(leave_out))
        return mutate(*arguments, leave_out=leave_out)

    def verify():
        return run_cli("verify", "q", "--variants", 2, "--mutate", cwd=course_dir)

    monkeypatch.setattr(verification, "mutate", listening)
    first, again = verify(), verify()
    note = "Note: 2 questions of 2 passed before, and did not change since.\n"
    assert first.exit_code == 0 and again.stdout.replace(note, "") == first.stdout != again.stdout
    assert "Running whole handouts" in first.stderr
    assert "Running whole handouts" not in again.stderr

    replace_in(folder / "solution.py.j2", "  # SOLUTION", "")
    for _ in range(2):  # a fault is never remembered as a pass
        broken = verify()
        assert broken.exit_code == 1 and "1 question of 2 passed before" in broken.stdout
        assert "FAULT [stub] q/twice" in broken.stdout

    replace_in(folder / "solution.py.j2", "2 * {{ n }}", "{{ n }} * 2  # SOLUTION")
    assert verify().exit_code == 0
    assert left_out == [[], ["first", "q"], ["first"]]


def test_a_preview_is_written_again_only_after_an_edit(course_dir, monkeypatch):
    folder, page = write_question(course_dir, "q", SOLUTION), course_dir / "build/_preview/q.html"

    def preview():
        assert run_cli("preview", "t/q", cwd=course_dir).exit_code == 0
        return page.stat().st_mtime_ns

    assert preview() == preview()
    replace_in(folder / "solution.py.j2", "# %%\n", "# %%\n# Think first.\n")
    edited = preview()
    assert "Think first." in page.read_text(encoding="utf-8")
    monkeypatch.setattr(sys, "version", "a newer one")
    assert preview() != edited
