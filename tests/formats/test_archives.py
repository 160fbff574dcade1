import io
import os
import stat
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.formats import archives
from grader.formats.archives import ArchiveError, open_download, read_entries, unpack
from tests.grading.submissions.drafts import zipped


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def listing(path):
    with open_download(path) as entries:
        return {entry.name: entry.problem or entry.read() for entry in entries}


def test_clutter_is_dropped_and_zips_within_are_opened():
    inner = zipped({"hw\\a.py": "1", "__MACOSX/hw/._a.py": "x", "hw/.DS_Store": "x"})
    outer = zipped({"./in.zip": inner, "hw/.ipynb_checkpoints/a.py": "0", "t.xlsx": inner})
    assert unpack({"w.zip": outer}) == ({"w.zip/in.zip/hw/a.py": b"1", "w.zip/t.xlsx": inner}, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../up.py", "leads outside"),
        ("a/../../up.py", "leads outside"),
        ("..\\up.py", "leads outside"),
        ("/etc/up.py", "leads outside"),
        ("C:\\up.py", "leads outside"),
        (link("a.py"), "is a link"),
    ],
)
def test_a_students_zip_is_refused_whole(name, cause):
    files, problems = unpack({"w.zip": zipped({"fine.py": "1", name: "2"}), "b.py": b"3"})
    assert files == {"b.py": b"3"}
    assert cause in problems[0]


def test_expansion_is_limited_across_nested_zips(monkeypatch):
    monkeypatch.setattr(archives, "MAX_SUBMISSION_BYTES", 25_000)
    inner = zipped({"zeros": bytes(10_000)})
    files, problems = unpack({"w.zip": zipped({f"{n}.zip": inner for n in range(5)})})
    assert (len(files), len(problems)) == (2, 3)
    assert "over the limit" in problems[0]


def test_nesting_and_the_number_of_files_are_limited():
    content = b"1"
    for name in ("a.py", "1.zip", "2.zip", "3.zip"):
        content = zipped({name: content})
    assert "nested more than 3 deep" in unpack({"w.zip": content})[1][0]
    many = zipped({str(n): "" for n in range(archives.MAX_SUBMISSION_FILES + 1)})
    assert "more than 2,000 files" in unpack({"w.zip": many})[1][0]


@pytest.mark.parametrize(("size", "cause"), [(10, "damaged"), (2**31, "over the limit")])
def test_a_stated_size_is_not_trusted(size, cause):
    content = bytearray(zipped({"a.py": bytes(1_000_000)}))
    struct.pack_into("<L", content, content.index(b"PK\1\2") + 24, size)
    files, problems = unpack({"w.zip": bytes(content)})
    assert files == {}
    assert cause in problems[0]


def test_compression_that_cannot_be_bounded_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.py", "1")
    assert "only Deflate" in unpack({"w.zip": buffer.getvalue()})[1][0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437", "cp1252"])
@pytest.mark.parametrize("name", ["José Müller.py", "Zoë Muñoz.py"])
def test_names_in_legacy_encodings(encoding, name):
    raw = name.encode(encoding)
    content = zipped({"x" * len(raw): "1"}).replace(b"x" * len(raw), raw)
    assert list(unpack({"w.zip": content})[0]) == [f"w.zip/{name}"]


def test_one_bad_member_does_not_stop_a_download(tmp_path):
    members = {"ann.py": "1", "../bob.py": "2", link("cy.py"): "ann.py", "Rene\u0301.zip": "junk"}
    (tmp_path / "all.zip").write_bytes(zipped(members))
    assert listing(tmp_path / "all.zip") == {
        "ann.py": b"1",
        "../bob.py": "has a name that leads outside the archive",
        "cy.py": "is a link, which is never followed",
        "René.zip": b"junk",
    }


def test_a_folders_links_and_pipes_are_not_read(tmp_path):
    (tmp_path / "ann").mkdir()
    (tmp_path / "ann/a.py").write_bytes(b"1")
    (tmp_path / "ann/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "ann/pipe")
    with open_download(tmp_path) as entries:
        files, problems = read_entries(entries)
    assert files == {"ann/a.py": b"1"}
    assert problems == [
        "ann/loop is a link, which is never followed",
        "ann/pipe is not an ordinary file",
    ]


def test_a_download_that_is_absent_or_cut_short_is_refused(tmp_path):
    with pytest.raises(ArchiveError, match="does not exist"):
        listing(tmp_path / "all.zip")
    (tmp_path / "all.zip").write_bytes(zipped({"a.py": "1"})[:40])
    with pytest.raises(ArchiveError, match="cut short"):
        listing(tmp_path / "all.zip")


GOOD = zipped({"é/a.py": "x = 1\n" * 20, "b.zip": zipped({"c.py": "2"})})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(st.integers(0, len(GOOD) - 1), st.integers(0, 255), max_size=4))
def test_damage_is_reported_and_never_raised(damage):
    content = bytes(damage.get(at, byte) for at, byte in enumerate(GOOD))
    files, _ = unpack({"w.zip": content})
    assert all(map(archives.is_safe_name, files))
