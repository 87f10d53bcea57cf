import math

import openpyxl
import pytest

from pipeline.errors import InputError
from pipeline.tables.numbers import to_number
from pipeline.tables.table import read_table
from tests.pipeline.workbooks import Padded, ods, xls, xlsx

CLEAN = "id,pitch,spread\nZoë,1120.5,-4.125\nb,98,?\n"
SPELLINGS = {
    "clean": CLEAN.encode(),
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\nID;Pitch;Spread\nZoë;1.120,5;-4,125\nb;98;\n".encode(),
    "a title and a note": f"Voices, 2026\n\n{CLEAN},,\nExported today\n".encode(),
    "units and a total": CLEAN.replace("\nZ", "\n,Hz,dB\nZ").encode() + b"Total,1218.5,-4.125",
    "units in cells": 'id,pitch,spread\nZoë,"1,120.5 Hz",(4.125)\nb,98 Hz,n/a\n'.encode(),
    "joined": CLEAN.replace("\nb", "\nid,pitch,spread\nb").encode(),
    "ARFF": (
        "% A comment\n@RELATION v\n@ATTRIBUTE id STRING\n@attribute 'pitch' numeric\n"
        "@attribute spread real\n\n@DATA\n'Zoë', 1120.5, -4.125\n% Another\nb,98,?\n"
    ).encode(),
}


def read(tmp_path, content, wanted=("id", "pitch")):
    (tmp_path / "table").write_bytes(content)
    return read_table(tmp_path / "table", wanted)


def assert_clean(table):
    codes, pitch, spread = (table.name(name) for name in ("id", "pitch", "spread"))
    assert table.columns[codes] == ["Zoë", "b"]
    assert table.numbers(codes) is None
    assert table.numbers(pitch) == [1120.5, 98]
    assert table.numbers(spread) == pytest.approx([-4.125, math.nan], nan_ok=True)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, spelling):
    assert_clean(read(tmp_path, SPELLINGS[spelling]))


@pytest.mark.parametrize(
    ("code", "encoding"),
    [
        *((word, "cp1252") for word in ("Zoë", "Müller", "José", "Søren", "Muñoz", "Größe")),
        ("Łódź, wizyta początkowa", "cp1250"),
        ("первый визит пациента", "cp1251"),
    ],
)
def test_windows_code_pages_are_read(tmp_path, code, encoding):
    text = f"participant;file;diagnosis\r\n{code};{code}.mp4;control\r\nb;b.mp4;control\r\n"
    table = read(tmp_path, text.encode(encoding), wanted=["participant"])
    assert table.columns["participant"] == [code, "b"]


def test_the_workbooks_sheet_is_found_by_its_header(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in (["Voices"], [], ["id", "pitch", "spread"], ["Zoë", 1120.5, -4.125], ["b", 98]):
        sheet.append([None, *row])
    workbook.save(tmp_path / "table.xlsx")

    assert_clean(read_table(tmp_path / "table.xlsx", ["id", "pitch"]))


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_a_workbooks_cells_read_as_they_show(tmp_path, save):
    rows = [[], [None, "id", "pitch"], [None, Padded(7), 1], [None, None, 2], [None, 7, 3.5]]
    table = read(tmp_path, save(rows, merged_down=[(2, 1)]))
    assert table.columns == {"id": ["007", "007", "7"], "pitch": ["1", "2", "3.5"]}
    assert table.lines == [3, 4, 5]


def test_columns_without_a_header_go_by_number(tmp_path):
    table = read(tmp_path, b"1,0.5,3\n2,0.25,4\n", wanted=["1", "3"])
    assert [table.numbers(table.name(asked)) for asked in ("1", "-1")] == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("cell", "mark", "number"),
    [("1,234", ".", 1234), ("1,234", ",", 1.234), ("0,125", ".", None), ("1e999", ".", None)],
)
def test_the_decimal_mark_settles_a_number(cell, mark, number):
    assert to_number(cell, mark) == number


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"id,pitch\n", "no rows"),
        (b"id,hz\na,1\n", "no column 'pitch'. It has 'id', 'hz'"),
        (b"id,pitch\na,1\nb,2\nc,#DIV/0!\n", "Line 4 has '#DIV/0!'"),
        (b"id,pitch\na,1\nb,2,5\n", "Line 3 has 3 cells"),
        (b"id,pitch,pitch\na,1,2\n", "two columns called 'pitch'"),
        (b"@attribute id real\n@attribute pitch real\n@data\n{1 2}\n", "Line 4 is sparse"),
        (b"PK\x03\x04 is no workbook", "cannot be read"),
        (bytes(range(256)) * 9, "not a table"),
        (b"id,pitch\n" + b"a,1\n" * 10_001, "10,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):  # noqa: PT012
        table = read(tmp_path, content)
        table.numbers(table.name("pitch"))


def test_decimal_commas_are_not_taken_for_the_delimiter(tmp_path):
    table = read(tmp_path, b"1,5\t2,5\n3,5\t4,5\n", wanted=["1", "2"])
    assert [table.numbers(name) for name in table.columns] == [[1.5, 3.5], [2.5, 4.5]]
