"""From a file to rows of text."""

import csv
import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet

from pipeline.errors import InputError
from pipeline.tables.limits import (
    KEPT_ROWS,
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_ROWS,
    TITLE_ROWS,
    check_columns,
    check_size,
    over,
)

MAX_LINES = 2**20  # As in Excel, which can save each of its empty rows.
MAX_LINE_LENGTH = 10**6
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ARFF_DATA = re.compile(r"^[ \t]*@data[ \t]*$", re.IGNORECASE | re.MULTILINE)
ARFF_NAME = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))""", re.IGNORECASE | re.MULTILINE
)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheets(path: Path) -> Iterator[list[Row]]:
    """The rows that are not empty, for each sheet of a workbook or the one sheet of a text file."""
    try:
        check_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError("missing", f"The table cannot be opened: {error.strerror}.") from error
    try:
        if content.startswith(WORKBOOK_MARKS):
            yield from map(_filled, _workbook_sheets(content))
        else:
            yield _filled(_text_rows(content))
    except csv.Error as error:
        raise InputError("not_table", f"The table cannot be read: {error}.") from error


def code_page(path: Path) -> str:
    """The encoding of a text file that is not in Unicode. That is a guess, worth telling."""
    content = path.read_bytes()
    encoding = "" if content.startswith(WORKBOOK_MARKS) else _encoding(content)
    return "" if encoding.lower().startswith(("ascii", "utf")) else encoding


def _filled(rows: Iterable[Row]) -> list[Row]:
    filled = []
    for line, cells in islice((row for row in rows if "".join(row.cells).strip()), KEPT_ROWS):
        if "".join(cells[MAX_COLUMNS:]).strip():
            check_columns(len(cells))
        filled.append(Row(line, [cell.strip() for cell in cells[:MAX_COLUMNS]]))
    return filled


def _workbook_sheets(content: bytes) -> list[list[Row]]:
    reader = subprocess.run(
        [sys.executable, "-m", "pipeline.tables.workbook"],
        cwd=Path(__file__).parents[2],
        input=content,
        capture_output=True,
    )
    if reader.returncode:
        raise InputError(
            "not_table",
            "The table cannot be read: it is damaged, is no workbook, or reaches far beyond the "
            f"limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns.",
        )
    answer = json.loads(reader.stdout)
    if "error" in answer:
        raise InputError(*answer["error"])
    return [[Row(*row) for row in rows] for rows in answer["sheets"]]


def _encoding(content: bytes) -> str:
    """charset-normalizer misreads most Western sheets in which only a few words have accents."""
    era = chardet.EncodingEra.MODERN_WEB
    if encoding := chardet.detect(content, encoding_era=era, max_bytes=MAX_BYTES)["encoding"]:
        return encoding
    raise InputError("not_table", "The file is not a table in CSV, a workbook or ARFF.")


def _text_rows(content: bytes) -> Iterator[Row]:
    text = content.decode(_encoding(content), "replace").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise over(f"{MAX_ROWS:,} rows")
    if max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        raise over(f"{MAX_LINE_LENGTH:,} characters in a line")
    if data := ARFF_DATA.search(text):
        return _arff_rows(text[: data.end()], text[data.end() :])
    regularity = {mark: _regularity(text, mark) for mark in ",;\t|"}
    delimiter = max(regularity, key=regularity.__getitem__)
    return _to_the_end(text, delimiter if any(regularity[delimiter]) else " ")


def _to_the_end(text: str, delimiter: str) -> Iterator[Row]:
    """A quote that is left open swallows the rest of the file, an added empty line included."""
    before = last = Row(0, [])
    for row in _delimited(f"{text}\n\n", delimiter):
        yield last
        before, last = last, row
    if last.cells:
        raise InputError("not_table", f"Line {before.line + 1} opens a quote that is never closed.")


def _delimited(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return (Row(reader.line_num, cells) for cells in reader)


def _regularity(text: str, delimiter: str) -> tuple[int, bool, int]:
    """How many of the first rows the delimiter cuts into the same number of cells, and how many.

    A comma loses a tie, since decimal commas are as regular as the tabs between them.
    """
    widths = Counter(len(row.cells) for row in islice(_delimited(text, delimiter), 2 * TITLE_ROWS))
    cuts = ((rows, delimiter != ",", width) for width, rows in widths.items() if width > 1)
    return max(cuts, default=(0, False, 0))


def _arff_rows(header: str, data: str) -> Iterator[Row]:
    """SciPy's reader refuses the string attributes that people's codes are kept in."""
    first_line = header.count("\n") + 1
    yield Row(first_line, ["".join(spellings) for spellings in ARFF_NAME.findall(header)])
    for line, text in enumerate(map(str.strip, data.splitlines()), start=first_line):
        if text.startswith("{"):
            raise InputError("not_table", f"Line {line} is sparse ARFF. Save the table as dense.")
        if not text.startswith("%"):
            quote = "'" if re.search(r"(^|,)\s*'", text) else '"'
            cells = csv.reader([text], quotechar=quote, escapechar="\\", skipinitialspace=True)
            yield Row(line, next(cells, []))
