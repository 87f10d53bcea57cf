"""From a file to rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from pipeline.errors import InputError

MAX_BYTES = 20 * 10**6
MAX_ROWS, MAX_COLUMNS = 10_000, 1000
TITLE_ROWS = 50
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ARFF_DATA = re.compile(r"^[ \t]*@data[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
ARFF_NAME = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.*?)(?<!\\)'|"(.*?)"|([^\s{]+))""", re.IGNORECASE | re.MULTILINE
)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheets(path: Path) -> Iterator[list[Row]]:
    """The rows that are not empty, for each sheet of a workbook or the one sheet of a text file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                "too_large", f"The table is over the limit of {MAX_BYTES // 10**6} MB."
            )
        content = path.read_bytes()
        if content.startswith(WORKBOOK_MARKS):
            yield from map(_filled, _workbook_sheets(content))
        else:
            yield _filled(_text_rows(content))
    except OSError as error:
        raise InputError("missing", f"The table cannot be opened: {error.strerror}.") from error
    except (CalamineError, csv.Error) as error:
        raise InputError("not_table", f"The table cannot be read: {error}.") from error


def _filled(rows: Iterable[Row]) -> list[Row]:
    stripped = (Row(line, [cell.strip() for cell in cells]) for line, cells in rows)
    filled = list(islice((row for row in stripped if any(row.cells)), MAX_ROWS + TITLE_ROWS + 1))
    if any(any(row.cells[MAX_COLUMNS:]) for row in filled):
        raise InputError("too_large", f"The table is over the limit of {MAX_COLUMNS:,} columns.")
    return filled


def _workbook_sheets(content: bytes) -> Iterator[Iterator[Row]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False)
        yield (Row(line, list(map(_as_text, cells))) for line, cells in enumerate(rows, start=1))


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _text_rows(content: bytes) -> Iterator[Row]:
    decoded = charset_normalizer.from_bytes(content).best()
    if decoded is None:
        raise InputError("not_table", "The file is not a table in CSV, a workbook or ARFF.")
    text = str(decoded)
    if data := ARFF_DATA.search(text):
        return _arff_rows(text[: data.end()], text[data.end() :])
    return _delimited(text, max(",;\t|", key=lambda mark: _regularity(text, mark)))


def _delimited(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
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
