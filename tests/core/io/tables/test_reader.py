import io
import re
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io import limits
from crowdlens.core.io.reading import ReadOptions, Upload
from crowdlens.core.io.tables import Layout, read_table, share_read_options
from tests.core.io.tables.samples import create_text_file, create_workbook_file

LAYOUT = Layout("a list of people", {"name": "person|who", "score": "points"}, ("name", "score"))
FRAME = pd.DataFrame({"name": ["a", "b"], "score": [1, 2]})


def read_scores(source, **options):
    return read_table(source, LAYOUT, reading=ReadOptions(**options))


def create_workbook_from_cells(**cells):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for address, value in cells.items():
        workbook.active[address] = value
    workbook.save(buffer)
    return Upload("table.xlsx", buffer.getvalue())


def test_row_numbers_match_the_file():
    table = read_scores(create_text_file('Title\n\nWho,Points\n"two\nlines",1\n\nb,2\n'))
    assert table.get_text("name").to_dict() == {4: "two lines", 7: "b"}
    assert read_scores(create_workbook_file({"A": FRAME}, startrow=4, startcol=3)).rows == [6, 7]


def test_null_false_and_nan_stay_words():
    words = ["null", "false", "nan", "none"]
    table = read_scores(create_text_file("name,score\n" + "".join(f"{word},1\n" for word in words)))
    assert list(table.get_text("name")) == words
    assert list(
        read_scores(create_workbook_from_cells(A1="name", B1="score", A2=False)).get_text("name")
    ) == ["false"]


def create_names_file(names, encoding):
    return create_text_file("name,score\n" + "".join(f"{name},1\n" for name in names), encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José Peña", "Zoë Müller", "François O’Hara"]),
        ("cp1252", ["crane", "naïve", "slate"]),
        ("cp1251", ["Анна Иванова", "Иван Петров"]),
        ("cp874", ["สมชาย ใจดี", "วิชัย ทองคำ"]),
        ("cp1258", ["Hương Đoàn", "Lê Văn An"]),
        ("gbk", ["王伟", "李娜", "张敏"]),
        ("shift_jis", ["さくら", "山田太郎"]),
        ("utf-16-le", ["Zoë"]),
    ],
)
def test_encoding_is_detected(encoding, names):
    table = read_scores(create_names_file(names * 5, encoding))
    assert list(table.get_text("name")) == names * 5
    assert encoding.startswith("utf") or "--encoding" in table.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_detection_examines_the_whole_file(encoding):
    table = read_scores(create_names_file(["Contestant A"] * 20_000 + ["Zoë Müller"], encoding))
    assert table.get_text("name").iloc[-1] == "Zoë Müller"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("mac-roman", "Renée"), ("cp1250", "Jiří Dvořák"), ("cp1257", "Jānis Bērziņš")],
)
def test_undetected_encoding_gets_a_note_and_can_be_specified(encoding, name):
    file = create_names_file([name], encoding)
    assert "pass --encoding" in read_scores(file).notes[0]
    assert list(read_scores(file, encoding=encoding).get_text("name")) == [name]


def test_a_header_merged_over_two_rows():
    table = read_scores(create_text_file("Name,Judges\n,Points\na,3\n"))
    assert table.parse_numbers("score").to_dict() == {3: 3}


def test_columns_option_resolves_ambiguous_headers():
    file = create_text_file("person,who,points\na,b,1\n")
    with pytest.raises(InputError, match=r"both 'person' and 'who'.*--columns"):
        read_scores(file)
    assert list(read_scores(file, columns={"name": "WHO"}).get_text("name")) == ["b"]


def test_sheet_option_is_ignored_for_text_files():
    assert read_scores(create_text_file("name,score\na,1\n"), sheet="Data").rows == [2]


def test_sheet_option_resolves_ambiguous_sheets():
    file = create_workbook_file({"Old": FRAME, "New": FRAME.assign(score=9)})
    with pytest.raises(InputError, match=r"sheets Old, New.*--sheet"):
        read_scores(file)
    for sheet in ("New", "new", "2"):
        assert list(read_scores(file, sheet=sheet).parse_numbers("score")) == [9, 9]
    with pytest.raises(InputError, match="Choose from: Old, New"):
        read_scores(file, sheet="Newer")


def test_shared_options_apply_to_the_files_that_match(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"name,Punkte\na,5\n")))
    workbook = create_workbook_file({"Old": FRAME, "New": FRAME.assign(score=9)})
    requested = ReadOptions(sheet="2", columns={"score": "Punkte"})
    reading = share_read_options(requested, (workbook, LAYOUT), ("-", LAYOUT), (None, LAYOUT))
    scores = [
        read_table(file, LAYOUT, reading=reading).parse_numbers("score") for file in (workbook, "-")
    ]
    assert list(map(list, scores)) == [[9, 9], [5]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "Dta"}, "has a sheet 'Dta'. Did you mean Data?"),
        ({"sheet": "2"}, "has a sheet '2'. Choose from: Data."),
        ({"columns": {"score": "Pnkte"}}, "'Pnkte' to read as score. Did you mean Punkte?"),
        ({"columns": {"scor": "Punkte"}}, "'scor'. Did you mean score?"),
    ],
)
def test_shared_option_that_matches_no_file_raises(options, message):
    files = create_workbook_file({"Data": FRAME}), create_text_file("name,Punkte\na,5\n")
    with pytest.raises(InputError, match=re.escape(message)):
        share_read_options(ReadOptions(**options), *((file, LAYOUT) for file in files))


def test_error_cell_is_not_blank():
    with pytest.raises(InputError, match=r"row 2.*'#DIV/0!' is not a number"):
        read_scores(
            create_workbook_from_cells(A1="name", B1="score", A2="a", B2="#DIV/0!")
        ).parse_numbers("score")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"name,score\na,1\n")))
    assert read_scores("-").name == "standard input"


def test_missing_file_error_suggests_a_similar_name(tmp_path):
    (tmp_path / "people.csv").touch()
    with pytest.raises(InputError, match=r"no such file. Did you mean people.csv"):
        read_scores(tmp_path / "peple.csv")
    with pytest.raises(InputError, match="could not be read"):
        read_scores(tmp_path)


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        (create_text_file(""), {}, "is empty"),
        (create_text_file("name,score\n"), {}, "no rows below its header"),
        (
            create_text_file("name,marks\na,1\n"),
            {},
            "headers are: name, marks. If one of them holds it, pass",
        ),
        (create_text_file("name,score\na,1,234\n"), {}, "row 2 has 3 cells, but the header has 2"),
        (
            create_text_file('name,score\n"a,1\nb,2\nc,3\n'),
            {},
            "row 2: a quotation mark is left open",
        ),
        (create_text_file("name,score\na,1\n"), {"columns": {"name": "nme"}}, "Did you mean name?"),
        (
            create_text_file("name,score\na,1\n"),
            {"columns": {"age": "x"}},
            "Choose from: name, score",
        ),
        (create_text_file("name,score\né,1\n"), {"encoding": "ascii"}, "is not ascii text"),
        (create_text_file("name,score\na,1\n"), {"encoding": "klingon"}, "Unknown encoding"),
        (Upload("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256))), {}, "neither text nor"),
        (
            Upload("a.xlsx", create_workbook_file({"A": FRAME}).content[:900]),
            {},
            "a.xlsx is damaged",
        ),
        (Upload("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600)), {}, "a.xls is damaged"),
    ],
)
def test_errors_name_the_cause(file, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_scores(file, **options)


def create_oversized_archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    return Upload("table.xlsx", buffer.getvalue())


def create_padded_ods(cell):
    """Return an ods file with ``cell`` after a million run-length encoded empty rows."""
    source = zipfile.ZipFile(io.BytesIO(create_workbook_file({"A": FRAME}, engine="odf").content))
    rows = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        "</table:table-row><table:table-row>"
        '<table:table-cell table:number-columns-repeated="60"/>'
        f"{cell}</table:table-row></table:table>"
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for part in source.namelist():
            archive.writestr(part, source.read(part).replace(b"</table:table>", rows.encode()))
    return Upload("table.ods", buffer.getvalue())


def test_ods_area_ignores_padding_and_is_checked_before_loading(monkeypatch):
    assert len(read_scores(create_padded_ods("<table:table-cell/>")).rows) == 2
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    with pytest.raises(InputError, match="stray cell"):
        read_scores(
            create_padded_ods('<table:table-cell office:value-type="float" office:value="1"/>')
        )


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="BZ1000000"><v>1</v></c>',
        '<c s="1" r="BZ1000000" t="n"><v>1</v></c>',
        '<x:c r="BZ1000000"><x:v>1</x:v></x:c>',
    ],
)
def test_xlsx_area_is_checked_before_loading_for_any_cell_syntax(monkeypatch, cell):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", cell)
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    with pytest.raises(InputError, match="stray cell"):
        read_scores(Upload("table.xlsx", buffer.getvalue()))


OVERSIZED_FILES = {
    "bytes": lambda: create_text_file("a" * (limits.MAX_BYTES + 1)),
    "bytes when unpacked": create_oversized_archive,
    "lines": lambda: create_text_file("\n" * (limits.MAX_LINES + 1)),
    "characters in a line": lambda: create_text_file("1," * limits.MAX_LINE_LENGTH),
    "rows": lambda: create_text_file("name,score\n" + "a,1\n" * (limits.MAX_ROWS + 1)),
    "columns": lambda: create_text_file("name,score\n" + "1," * (limits.MAX_COLUMNS + 1)),
    "cells": lambda: create_text_file(
        "name,score" + ",x" * 998 + "\na,1" * (limits.MAX_CELLS // 1000 + 1)
    ),
    "cells up to": lambda: create_workbook_from_cells(A1="name", B1="score", BZ1000000="stray"),
}


@pytest.mark.parametrize("unit", OVERSIZED_FILES)
def test_each_limit_is_enforced(unit):
    with pytest.raises(InputError, match=rf"more than the limit of [\d,]+ {unit}"):
        read_scores(OVERSIZED_FILES[unit]())
