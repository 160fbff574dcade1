import hashlib
import io
import json
import re
from datetime import UTC, datetime
from random import Random
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook.attempts import attempt_files, attempts_of
from grader.gradebook.groups import set_group
from grader.web.settings import MB, Settings
from grader.web.uploads import plain_name
from tests.web.campus import STAFF, TINY, Campus, words

WRONG_PERIMETER = ("2 * (width + height)", "width + height")
MARKUP = "<img src=x onerror=alert(1)>"


def crawl(visitor):
    """Every page and download that can be reached from the first page, by path."""
    found, waiting = {}, ["/assignments"]
    while waiting:
        if (path := waiting.pop()) not in found:
            found[path] = visitor.get(path)
            if found[path].mimetype == "text/html":
                waiting += re.findall(r'href="(/assignments[^"#]*)', found[path].text)
    return found


def test_an_assignment_is_there_only_while_it_is_published(campus, cli):
    ada = campus["ada"]
    cli("publish", "tiny", "--undo", cwd=campus.course.root)
    assert "Nothing is set yet" in words(ada.get("/assignments"))
    assert ada.get(f"{TINY}/handout/notebook").status_code == 404
    assert ada.upload(b"area = 1").status_code == 404
    cli("publish", "tiny", cwd=campus.course.root)
    assert "Three small questions" in words(ada.get("/assignments"))


def test_the_download_is_the_handout_that_build_writes(campus, cli):
    cli("build", "tiny", "--student", "ada", cwd=campus.course.root)
    built = campus.course.root / "build/tiny/students/ada"
    for form, name in (("notebook", "tiny.ipynb"), ("script", "tiny.py")):
        response = campus["ada"].get(f"{TINY}/handout/{form}")
        assert response.data == (built / name).read_bytes()
        assert name in response.headers["Content-Disposition"]
    width = campus.paper("ada").params["rectangle"]["width"]
    assert f"width, height = {width}" in words(campus["ada"].get(f"{TINY}/worksheet"))


def test_data_too_large_to_embed_comes_in_a_zip_with_the_handout(campus):
    data, folder = Random(1).randbytes(400_000), campus.course.root / "solutions/basics/fence/data"
    folder.mkdir()
    (folder / "survey.bin").write_bytes(data)
    with ZipFile(io.BytesIO(campus["ada"].get(f"{TINY}/handout/script").data)) as archive:
        assert archive.namelist() == ["tiny.py", "survey.bin"]
        assert archive.read("survey.bin") == data


def test_an_upload_is_stored_before_its_receipt_and_checked_afterwards(campus):
    work, before = campus.solved("ada", swap=("area = width * height", "")), datetime.now(UTC)
    receipt = campus["ada"].upload(work)
    [attempt] = attempts_of(campus.book, "tiny", "ada")

    assert attempt_files(campus.book, attempt) == {"tiny.ipynb": work}
    assert before <= attempt.submitted_at <= datetime.now(UTC)
    assert hashlib.sha256(work).hexdigest() in receipt.text
    assert f"{attempt.submitted_at:%H:%M:%S} UTC" in words(receipt)
    assert "Checking your file" in words(receipt)
    campus.work()
    checked = words(campus["ada"].get(receipt.request.path))
    assert "1 of 6 parts needs another look" in checked
    assert campus.mark("ada").auto == 6
    assert campus["ada"].get(f"{receipt.request.path}/files/1").data == work


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (lambda campus: b"%PDF-1.7", "a PDF"),
        (lambda campus: campus.solved("bob"), "stamped for another student"),
        (lambda campus: campus["ada"].get(f"{TINY}/handout/notebook").data, "has no answers in it"),
    ],
)
def test_a_wrong_file_is_named_on_its_receipt(campus, make, told):
    path = campus["ada"].upload(make(campus)).request.path
    campus.work()
    assert told in words(campus["ada"].get(path))
    assert "Problem with the file" in words(campus["ada"].get(TINY))


def test_before_release_nothing_shows_a_hidden_result_or_an_expected_value(campus):
    """Right work and wrong work of the right form must look the same, everywhere."""
    ada, answers = campus["ada"], campus.paper("ada").key("fence").namespace()
    ada.post(f"{TINY}/practice")
    campus.hand_in("ada")
    campus.give("ada", campus.items, comment="A private comment.")
    after_right = {path: words(r) for path, r in crawl(ada).items() if r.mimetype == "text/html"}
    campus.hand_in("ada", swap=WRONG_PERIMETER)
    assert campus.mark("ada").parts["perimeter"].status == "partial"
    reached = crawl(ada)

    def plain(text):
        return re.sub(r"Number \d|\d\d:\d\d:\d\d|\b[0-9a-f]{64}\b", "", text)

    assert plain(words(reached[f"{TINY}/receipts/2"])) == plain(after_right[f"{TINY}/receipts/1"])
    assert words(reached["/assignments"]) == after_right["/assignments"]
    assert len(reached) >= 12
    secrets = ["four sides", "A private comment", "Names the square", "fixed product"]
    secrets += ["width * height", "max(values)", "perimeter * price"]
    for path, response in reached.items():
        if "/files/" in path:
            continue  # Their own upload.
        text = words(response) if response.mimetype == "text/html" else response.text
        assert not [secret for secret in secrets if secret in text], path
        for name in ("area", "cost"):
            assert not re.search(rf"\b{answers[name]}\b", text), path
    for path in ("feedback", "feedback/file", "solutions"):
        assert ada.get(f"{TINY}/{path}").status_code == 403
    assert ada.post(f"{TINY}/requests", part="area", text="Is it right?").status_code == 403


def test_marks_and_solutions_are_released_one_after_the_other(campus):
    ada, expected = campus["ada"], campus.paper("ada").key("rectangle").answers["perimeter"]
    campus.hand_in("ada", swap=WRONG_PERIMETER)
    campus.give("ada", campus.items[:1], comment="Say why.")
    campus.release("marks")

    feedback = words(ada.get(f"{TINY}/feedback"))
    assert all(text in feedback for text in ("7.5 out of 10", "four sides", "Say why."))
    assert f"Expected {expected}" not in feedback
    assert "7.5 / 10" in words(ada.get("/assignments"))
    assert ada.get(f"{TINY}/solutions").status_code == 403
    assert "no longer takes uploads" in words(ada.upload(campus.solved("ada")))
    campus.release("solutions")
    assert f"Expected {expected}" in words(ada.get(f"{TINY}/feedback"))
    assert "area = width * height" in words(ada.get(f"{TINY}/solutions"))


def test_a_running_extension_keeps_uploads_open_and_results_hidden(campus):
    campus.configure(due_in=-1, policy="penalty = 10")
    campus.opened("Hana").extend("ada", "3d", reason="ill")
    assert "late, 10% off" in words(campus["bob"].upload(b"area = 1"))
    campus.release("marks")
    campus.release("solutions")

    assert "(in 2 days) Your extension" in words(campus["ada"].get(TINY))
    assert "On time" in words(campus["ada"].upload(campus.solved("ada")))
    for path in ("feedback", "feedback/file", "solutions"):
        assert campus["ada"].get(f"{TINY}/{path}").status_code == 403
        assert campus["bob"].get(f"{TINY}/{path}").status_code == 200
    assert campus["bob"].upload(b"area = 2").status_code == 403


def test_partners_share_a_handout_and_receipts(campus):
    set_group(campus.book, "tiny", ["ada", "bob"], "group-1")
    path = campus["ada"].upload(campus.solved("bob")).request.path
    campus.work()
    assert "every answer has the right form" in words(campus["bob"].get(path))
    assert campus["cyd"].get(path).status_code == 404
    assert campus.mark("bob").auto == 8


def test_uploads_beyond_a_limit_are_refused_in_words_and_store_nothing(tmp_path):
    with Campus(tmp_path / "course", settings=Settings(upload_mb=1)) as campus:
        ada = campus["ada"]

        def several(*names):
            return ada.post(f"{TINY}/uploads", work=[(io.BytesIO(b"x"), name) for name in names])

        for response, status, told in [
            (several(), 400, "choose a file"),
            (ada.upload(b""), 400, "the file is empty"),
            (several("a/x.py", "b/x.py"), 400, "two files are called x.py"),
            (several(*(f"{n}.py" for n in range(21))), 400, "the limit is 20 files"),
            (ada.upload(b"#" * (MB + 1)), 413, "may have 1 MB"),
            (ada.upload(b"#" * 3 * MB), 413, "may have 1 MB"),
        ]:
            assert (response.status_code, told in words(response)) == (status, True)
        assert not attempts_of(campus.book, "tiny", "ada")

        assert [ada.upload(b"#" * MB).status_code for _ in range(11)] == [200] * 10 + [429]
        assert int(ada.upload(b"#").headers["Retry-After"]) <= 60
        assert len(attempts_of(campus.book, "tiny", "ada")) == 10
        assert campus["bob"].upload(b"#").status_code == 200


def test_students_text_stays_text_on_every_page(campus):
    swap = ("area = width * height", f"area = {MARKUP!r}\nraise ValueError({MARKUP!r})")
    why = f"{MARKUP} [a](javascript:alert(1)) ![b](https://elsewhere.example/b.png) $<script>$"
    notebook = json.loads(campus.solved("ada", why=why, swap=swap))
    shown = {"text/html": MARKUP, "text/plain": MARKUP}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {}}]
    campus["ada"].upload(json.dumps(notebook).encode(), name=f"{MARKUP}.ipynb")
    campus.work()
    campus.give("ada", campus.items, comment=MARKUP)
    campus.release()
    campus["ada"].post(f"{TINY}/requests", part="why", text=MARKUP)

    pages = [page for page in crawl(campus["ada"]).values() if page.mimetype == "text/html"]
    staff = ("students/ada", "attempts/1", "marking/parts/why/1", "requests", "history")
    for path in staff:
        pages.append(campus["tutor"].get(f"{STAFF}/{path}"))
        assert MARKUP in words(pages[-1]), path
    for page in pages:
        assert not re.search(r'<img src=x|<script>|="javascript:|src="https:', page.text)
    saved = campus["tutor"].get(f"{STAFF}/attempts/1/files/1")
    assert saved.mimetype == "application/octet-stream"
    assert saved.headers["Content-Disposition"].startswith("attachment")


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_file_name_becomes_a_plain_one(name):
    plain = plain_name(name)
    assert 0 < len(plain) <= 120 and plain.isprintable()
    assert not plain.startswith(".") and not set(plain) & set("/\\")
    assert plain_name(f"{name}.ipynb").endswith(".ipynb")


def test_an_authors_broken_edit_stops_no_upload_and_is_told_to_staff_only(campus):
    question = campus.course.root / "solutions/basics/fence/question.py"
    ada, tutor, sound = campus["ada"], campus["tutor"], question.read_bytes()
    question.write_text("raise ValueError('the answer is 42')", "utf-8")
    assert "the answer is 42" in words(tutor.get("/staff"))
    receipt = ada.upload(b"area = 1")
    campus.work()
    assert "Your work is in" in words(receipt)
    assert "answer is" not in ada.get(receipt.request.path).text

    question.write_bytes(sound)
    template = question.with_name("solution.py.j2")
    template.write_text("# %%\ncost = {{ secret_name }}  # SOLUTION\n", "utf-8")
    refusal = words(ada.get(f"{TINY}/worksheet"))
    assert "The fault is ours" in refusal and "secret_name" not in refusal
