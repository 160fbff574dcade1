import io
from zipfile import ZipFile

from grader.formats.zips import zip_bytes
from tests.grading.test_projects import write_project
from tests.web.campus import TINY


def test_a_project_is_downloaded_checked_and_graded(campus):
    write_project(campus.course.root, "tiny")
    ada = campus["ada"]
    assert "Download the project" in ada.get(TINY).text
    with ZipFile(io.BytesIO(ada.get(f"{TINY}/handout/notebook").data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert "tiny/tests/test_sums.py" in files and "tiny/tests/test_more.py" not in files
    assert "upper" not in ada.get(f"{TINY}/worksheet").text
    files["tiny/words.py"] = b"def shout(text): return text.upper() + '!'"
    receipt = ada.upload(zip_bytes(files), "mine.zip").request.path
    campus.work()
    page = ada.get(receipt).text
    assert "passes its public tests" in page and "NotImplementedError in kit/sums.py" in page
    assert "test_big" not in page
    assert [part.score for part in campus.mark("ada").parts.values()] == [0, 1, 0]
