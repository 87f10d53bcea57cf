import random
import struct
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.errors import InputError
from pipeline.tables.table import read_table
from tests.needs import ROOT
from tests.pipeline.workbooks import Padded, ods, ods_of, repeated, unzipped, xls, xlsx, zipped

ROWS = [["id", "pitch"], [Padded(7), 120.5], ["b", 98]]
SHEET = "xl/worksheets/sheet1.xml"
LAUGHS = '<!DOCTYPE x [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
)
READER = """
import resource, sys, pathlib
from pipeline.errors import InputError
from pipeline.tables.table import read_table
for name in sys.argv[1:]:
    try:
        print("read", read_table(pathlib.Path(name), ["id"]).lines[:3])
    except InputError as error:
        print(error)
print(max(resource.getrusage(who).ru_maxrss for who in (0, -1)) // 1000)
"""


def edited(old, new):
    members = unzipped(xlsx(ROWS))
    assert old in members[SHEET]
    return zipped(members | {SHEET: members[SHEET].replace(old, new, 1)})


def with_cell_at(column, row):
    cell = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row></sheetData>'
    return edited(b"</sheetData>", cell.encode())


def understated(bomb):
    """The directory at the end of a zip file says how large each member is."""
    entry = bomb.rindex(SHEET.encode()) - 46
    return bomb[: entry + 24] + struct.pack("<I", 1000) + bomb[entry + 28 :]


def test_hostile_tables_are_refused_within_the_memory_cap(tmp_path):
    bomb = edited(b"<sheetData>", b"<sheetData>" + b" " * 101 * 10**6)
    hostile = [
        (bomb, "100 MB once unpacked"),
        (understated(bomb), "damaged"),
        (with_cell_at("XFD", 1_048_576), "1,000 columns"),
        (with_cell_at("ALL", 1_048_576), "10,000 rows"),
        (edited(b"<worksheet", LAUGHS.encode() + b"<worksheet"), "XML entities"),
        (ods_of(repeated(1, 1, 1), LAUGHS), "XML entities"),
        (ods_of(repeated(1, rows=1_000_000, columns=1000)), "10,000 rows"),
        (ods_of(repeated(1, rows=2, columns=2_000_000_000)), "1,000 columns"),
        (b"id,pitch" + b"\n" * 2_000_000, "10,000 rows"),
        (b"id,pitch" + b"," * 2_000_000, "characters in a line"),
        (b"id" + b",a" * 1001, "1,000 columns"),
    ]
    paths = [tmp_path / str(number) for number in range(len(hostile))]
    for path, (content, _) in zip(paths, hostile, strict=True):
        path.write_bytes(content)

    # Through a shell, since a forked process starts with its parent's peak of memory.
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", READER, *paths]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)

    *answers, peak_mb = output.stdout.splitlines()
    for answer, (_, cause) in zip(answers, hostile, strict=True):
        assert cause in answer
    assert int(peak_mb) < 512


def read_or_refuse(path):
    with suppress(InputError):
        table = read_table(path, ["id"])
        for name, cells in table.columns.items():
            assert len(cells) == len(table.lines)
            numbers = table.numbers(name)
            assert numbers is None or len(numbers) == len(cells)


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_a_damaged_workbook_is_read_or_refused(tmp_path, save):
    chance = random.Random(0)

    def damaged(content):
        spoilt = bytearray(content)
        spoilt[chance.randrange(8, len(content))] = chance.choice(b'0179<>"\0\xff')
        return bytes(spoilt)

    whole = save(ROWS)
    for _ in range(3):
        members = {} if save is xls else unzipped(whole)
        inside = {name: damaged(members[name]) for name in {SHEET, "content.xml"} & members.keys()}
        (tmp_path / "table").write_bytes(zipped(members | inside) if inside else damaged(whole))
        read_or_refuse(tmp_path / "table")


PIECES = [
    *",;\t|\n\r\"'%{ -.e0\0",
    "id",
    "1",
    "2,5",
    "²",
    "٣",
    "Hz",
    "@data\n",
    "@attribute ",
    "total",
]


@settings(
    max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_text_is_read_or_refused(tmp_path, text, encoding):
    (tmp_path / "table").write_bytes(text.encode(encoding, "replace"))
    read_or_refuse(tmp_path / "table")
