import json
import shutil
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook.groups import set_group
from grader.lms.delivery.class_parts import endings, split_class
from grader.lms.delivery.differences import Common
from tests.lms import school
from tests.lms.office import Office
from tests.lms.school import ABSENT, ACCENTED, CLASS, LATE, NAMESAKE, RESUBMITTER

# Data too large to be inside a handout, one file for the class and one for each student.
DATA_QUESTION = """
import random
from grader import Question, number

question = Question(
    title="Data",
    draw=lambda rng: {"seed": int(rng.integers(10**9))},
    original={"seed": 1},
    files=lambda v: {"own.txt": random.Random(v.seed).randbytes(310_000).hex()},
    parts=[number("size", points=1)],
)
"""
DATA_SOLUTION = """# %%
size = len(open("own.txt").read()) + len(open("shared.bin", "rb").read())  # SOLUTION
"""


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_api.sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, names)), None)
        try:
            yield playwright.chromium.launch(executable_path=path)
        except sync_api.Error as error:
            if path:
                raise
            pytest.skip(f"Chromium is not installed: {error}")


def open_page(browser, office, *options):
    office.run("hand-out", "tiny", "-o", "class.html", *options)
    page = browser.new_context(offline=True).new_page()
    page.goto((office.root / "class.html").as_uri())
    return page


def saved_by(page, typed):
    """The files that a student saves, or the message that they see."""
    page.fill("input", typed)
    page.press("input", "Enter")
    page.wait_for_selector("#found:visible, #problem:not(:empty)")
    if page.text_content("#problem"):
        assert not page.is_visible("#found")
        return page.text_content("#problem")
    files = {}
    for link in page.locator("#found a").all():
        with page.expect_download() as download:
            link.click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    return files


def test_each_student_saves_exactly_their_own_files_and_a_stranger_none(course_dir, browser):
    office = Office(course_dir, school.plain_roster())
    office.file("solutions/basics/data/question.py", DATA_QUESTION.encode())
    office.file("solutions/basics/data/solution.py.j2", DATA_SOLUTION.encode())
    noise = b"".join(zlib.crc32(b"%d" % n).to_bytes(4) for n in range(100_000))
    office.file("solutions/basics/data/data/shared.bin", noise)
    config = office.root / "assignments/tiny/assignment.toml"
    config.write_text(config.read_text().replace('spread"', 'spread", "basics/data"'))
    with office.opened() as (_, book, _):
        set_group(book, "tiny", [RESUBMITTER.id, NAMESAKE.id], "group-1")
    page = open_page(browser, office)

    own = saved_by(page, f" {ACCENTED.id} ")
    assert set(own) == {"tiny.ipynb", "tiny.py", "own.txt", "shared.bin"}
    assert own == office.handout(ACCENTED.id) != office.handout(NAMESAKE.id)
    assert "No handout has this id" in saved_by(page, ACCENTED.id.lstrip("0"))
    assert saved_by(page, NAMESAKE.id) == office.handout(RESUBMITTER.id)
    text = (office.root / "class.html").read_text("utf-8")
    assert not [word for p in CLASS for word in (p.id, p.name, p.email) if word in text]
    assert len(text) < 4 / 3 * (len(noise) + 5 * 360_000) + 50_000  # the shared file is there once

    assert "Post all 3" in office.run("hand-out", "tiny", "-o", "c.html", "--max-mb", "1.6")
    parts = sorted(office.root.glob("c-*.html"))
    assert [file.name for file in parts] == [f"c-part-{n}.html" for n in (1, 2, 3)]
    assert all(file.stat().st_size <= 1.6e6 for file in parts)
    page.goto(parts[0].as_uri())
    assert saved_by(page, ACCENTED.id) == own
    assert "Open the one for: part 3." in saved_by(page, ABSENT.id)
    assert "No handout has this id" in saved_by(page, "stranger")
    page.goto(parts[2].as_uri())
    assert saved_by(page, ABSENT.id) == office.handout(ABSENT.id)


def test_a_large_class_is_split_by_section_and_then_into_parts():
    sizes = dict.fromkeys("abcde", 10)
    sections = dict(zip("abcde", ["Mon", "Mon", "Mon", "Tue 9", "tue-9"], strict=True))
    assert split_class(sizes, sections, 50) == split_class(sizes, sections, 9) == {"": [*"abcde"]}
    pages = split_class(sizes, sections, 25)
    assert pages == {
        "Mon, part 1": ["a"],
        "Mon, part 2": ["b", "c"],
        "Tue 9": ["d"],
        "tue-9": ["e"],
    }
    assert list(endings(pages).values()) == ["-mon-part-1", "-mon-part-2", "-tue-9", "-tue-9.4"]
    assert split_class(sizes, sections | {"e": ""}, 40) == {"part 1": [*"ab"], "part 2": [*"cde"]}


def test_with_codes_an_id_opens_nothing(course_dir, browser):
    office = Office(course_dir, school.plain_roster())
    page = open_page(browser, office, "--codes")
    codes = {
        row[0]: row[3]
        for row in school.rows_of((office.root / "build/tiny/personal-codes.csv").read_bytes())
    }
    assert "No handout has this code" in saved_by(page, LATE.id)
    assert saved_by(page, codes[LATE.id].lower().replace("-", " ")) == office.handout(LATE.id)


def test_data_that_the_notebook_and_the_script_both_hold_is_packed_once(course_dir):
    office = Office(course_dir, school.plain_roster())
    office.file("solutions/basics/data/question.py", DATA_QUESTION.replace("310_", "90_").encode())
    office.file("solutions/basics/data/solution.py.j2", b"# %%\nsize = 7 * {{ seed }}  # SOLUTION")
    config = office.root / "assignments/tiny/assignment.toml"
    config.write_text(config.read_text().replace('spread"', 'spread", "basics/data"'))
    files, other = office.handout(LATE.id), office.handout(ABSENT.id)
    once = len(zlib.compress(files["tiny.ipynb"]))
    assert len(files) == 2 and 90_000 < len(Common(other, files).pack(files)) < 1.15 * once


LINES = st.sampled_from(
    [b"", b"\n", b"x\r", b"a line that is long enough to copy\n", b"Q" * 250, b"Q" * 84, b"QR" * 40]
)
FILES = st.dictionaries(
    st.sampled_from("abc"), st.lists(LINES | st.binary(max_size=5)).map(b"".join)
)


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(FILES, FILES)
def test_differences_give_back_every_byte(base, files):
    common = Common(base, files)
    packed = zlib.decompressobj(-15, common.hint).decompress(common.pack(files))
    recipe, _, new = packed.partition(b"\n")
    pool = common.text + new
    assert files == {
        name: b"".join(pool[start : start + length] for start, length in spans)
        for name, spans in json.loads(recipe).items()
    }


def test_moodles_zip_holds_only_those_not_yet_served(course_dir):
    office = Office(course_dir, school.moodle_worksheet(pupils=CLASS[:4]))

    def served(*options):
        (office.root / "out.zip").unlink(missing_ok=True)
        office.run("hand-out", "tiny", "--lms", "moodle", "-o", "out.zip", *options)
        return (
            school.read_zip(office.root / "out.zip") if (office.root / "out.zip").exists() else {}
        )

    first = served()
    assert len(first) == 8
    folder = "Seán DArcy-Moore_802_assignsubmission_file"
    assert first[f"{folder}/tiny.ipynb"] == office.handout(LATE.id)["tiny.ipynb"]
    assert served() == {}
    office.roster(school.moodle_worksheet())
    assert {name.split("_")[0] for name in served()} == {ABSENT.name}
    assert len(served("--all")) == 10
    template = office.root / "solutions/basics/fence/solution.py.j2"
    template.write_text(template.read_text().replace("Fencing", "A fence"))
    assert len(served()) == 10
