import io
import random
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.formats import tables
from grader.formats.tables import csv_bytes, parse_number, parse_table
from grader.formats.times import parse_time
from grader.formats.workbooks import xlsx_bytes

QUICK = settings(derandomize=True, deadline=None, max_examples=60, database=None)
CLEAN = 'id,name\n007,"Peña, Inés"\n008,Zoë\n'
ROWS = [["007", "Peña, Inés"], ["008", "Zoë"]]


def cells(data, **options):
    table = parse_table(data, "t.csv", "id", "name", **options)
    return [[row[table.require("id")], row[table.require("name")]] for row in table.rows]


def workbook(*sheets, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(sheet)
    book.save(output := io.BytesIO())
    return output.getvalue()


ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
]
WESTERN_NAMES = [
    "José García",
    "Zoë Müller",
    "Åse Sæther",
    "João D’Ávila",
    "ÉMILE Côté",
    "Søren Østergård",
    "François Lefèvre",
    "Ana Muñoz",
    "Þóra Guðmundsdóttir",
    "Jürgen Weiß",
    "Niccolò Donà",
    "Seán Ó Briain",
    "Päivi Hämäläinen",
    "Inês Conceição",
    "Chloë O’Neil",
    "Šárka Žák",
    "Ann Lee",
    "Bo Chan",
]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_western_lists_read_right(encoding):
    draw = random.Random(1)
    lists = [[name] for name in WESTERN_NAMES]
    lists += [draw.sample(WESTERN_NAMES, draw.randint(2, 18)) for _ in range(30)]
    for names in lists:
        rows = [[str(number), name] for number, name in enumerate(names)]
        assert cells(csv_bytes(["id", "name"], rows, bom=False).decode().encode(encoding)) == rows


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_the_same_rows(encoding):
    assert cells(CLEAN.encode(encoding)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "ID;Name\r\n007;Peña, Inés\r\n008;Zoë",
        "name\tid\rPeña, Inés\t007\r\rZoë\t008\r\t\r",
        'sep=;\n"Stats" class, autumn\n\nid ; NAME;\n 007 ;"Peña, Inés" ;\n008;Zoe\u0308;\n;;\n',
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(", ", ",\u00a0") + "id,name\nTotal,15\n",
    ],
)
def test_each_way_of_saving_gives_the_same_rows(text):
    assert cells(text.encode()) == ROWS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1254", ["Ayşe Yılmaz", "Çağla Öztürk"]),
        ("mac_roman", ["Zoë Müller", "Ana Muñoz"]),
        ("cp850", ["José Müller", "Zoë Núñez"]),
        ("cp1250", ["Łukasz Żółć", "Paweł Wąs"]),
        ("cp1251", ["Иван Петров", "Мария Сидорова"]),
        ("gbk", ["王小明", "李华", "张伟"]),
        ("cp932", ["山田太郎", "さとう ハナコ"]),
        ("cp949", ["김철수", "이영희"]),
    ],
)
def test_any_other_encoding_gets_a_note_and_can_be_named(encoding, names):
    rows = [[str(number), name] for number, name in enumerate(names)]
    data = csv_bytes(["id", "name"], rows, bom=False).decode().encode(encoding)
    [note] = parse_table(data, "t.csv", "id").notes
    assert cells(data)[0][1][:2] in note and "--encoding" in note
    assert cells(data, encoding=encoding) == rows
    with tables.tables_in(encoding):
        assert cells(data) == rows


def test_mixed_encodings_get_a_note_that_shows_the_damage():
    [note] = parse_table(CLEAN.encode() + "009,Noël".encode("cp1252"), "t.csv", "id").notes
    assert "PeÃ±a" in note


def test_an_inferred_encoding_is_reported_and_can_be_overruled():
    data = "id,name\n1,Dvořák\n".encode("cp1250")
    assert "read as cp1252" in parse_table(data, "t.csv", "id").notes[0]
    assert cells(data, encoding="cp1250") == [["1", "Dvořák"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"who,what\n1,2\n", "no header row with the columns id, name"),
        (b"id,name\n1,Lee, Sam\n", "line 2: this row has more cells"),
        (b'id,name\n1,"Ann\n2,"Bo"\n3,Cy\n', "line 2: a quote is not closed"),
        (b"id,name,Name\n1,Ann,Bo\n", "2 different columns called 'name'"),
        (b"\xd0\xcf\x11\xe0....", "old-format"),
        (b"PK\x03\x04 cut short", "damaged workbook"),
        (workbook([["id", "name"], [1, "A"]], [["id", "name"], [2, "B"]]), "several sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_or_broken_table_is_refused_with_its_cause(data, cause):
    with pytest.raises(GraderError, match=cause):
        cells(data)


def test_limits_are_enforced(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(GraderError, match="over 2 rows"):
        cells(CLEAN.encode())
    monkeypatch.setattr(tables, "MAX_BYTES", 5)
    with pytest.raises(GraderError, match="the limit for a table"):
        cells(CLEAN.encode())


def test_a_workbook_is_read_as_excel_shows_it():
    rows = [["Class"], ["id", "name"], [7, "=A1"], [8.0, datetime(2027, 2, 5, 17)]]

    def pad(sheet):
        sheet["A3"].number_format = "000"

    assert cells(workbook([["Notes"]], rows, change=pad)) == [
        ["007", "=A1"],
        ["8", "2027-02-05 17:00:00"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_text_never_becomes_a_formula(text):
    assert csv_bytes(["a", "b"], [[text, -1.5]], bom=False).decode().endswith(f"'{text},-1.5\r\n")
    data = xlsx_bytes(["a"], [[text]])
    assert openpyxl.load_workbook(io.BytesIO(data)).active["A2"].value == text
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


@QUICK
@given(st.lists(st.text("aé王=+-@',;\"|\n\t ", max_size=8), min_size=1, max_size=5))
def test_what_is_written_is_read_back(texts):
    rows = [[str(number), text.strip()] for number, text in enumerate(texts)]
    assert cells(csv_bytes(["id", "name"], rows)) == rows


@QUICK
@given(st.binary(max_size=60), st.sampled_from([b"", b"id,name\n", b"\xff\xfe", b"PK\x03\x04"]))
def test_any_bytes_give_rows_or_a_message(noise, start):
    try:
        assert all(len(row) == 2 for row in cells(start + noise))
    except GraderError as error:
        assert "t.csv" in str(error)


def test_numbers():
    assert [parse_number(text) for text in ("7.5", "7,5", "１２", "−2", "1e1")] == [
        7.5,
        7.5,
        12,
        -2,
        10,
    ]
    for text in ("1,000", "nan", "1e999", "7 points", "#DIV/0!"):
        with pytest.raises(ValueError):
            parse_number(text)


@QUICK
@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)))
def test_times_are_read_in_each_lms_form(moment):
    moment = moment.replace(second=0, microsecond=0)
    for form in ("%b %-d, %Y %-I%M %p", "%b %-d, %Y %-I_%M %p", "%A, %-d %B %Y, %-I:%M %p"):
        assert parse_time(moment.strftime(form)) == moment
    assert parse_time(moment.strftime("%-d %B %Y %H%M")) == moment


def test_a_time_that_could_be_misread_is_not_read():
    assert parse_time("Freitag, 5. März 2027, 13:11") == datetime(2027, 3, 5, 13, 11)
    for text in (
        "-",
        "05/03/2027 13:11",
        "5 March 2027",
        "Feb 30, 2027 111 PM",
        "Feb 3, 2027 1311 PM",
    ):
        assert parse_time(text) is None
