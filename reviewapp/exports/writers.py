"""Rows as CSV and as a workbook, with flat memory and no cell that a spreadsheet would run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import chain, count, islice
from pathlib import Path
from typing import IO

Rows = Iterable[Sequence[object]]
"""The header first."""

ROWS_AT_ONCE = 500
SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\n\t"}
# Also after a separator, where a spreadsheet that splits on semicolons or tabs would start a cell.
FORMULA = re.compile(r'(^|[;\t\n])(?=[\s"]*[-=+@\uff0b\uff0d\uff1d\uff20])')


def csv_chunks(rows: Rows, *, for_excel: bool = True) -> Iterator[str]:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark."""
    remaining, start = iter(rows), "\ufeff" if for_excel else ""
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows([_inert(_plain(value)) for value in row] for row in batch)
        yield start + text.getvalue()
        start = ""


def write_workbook(target: IO[bytes], sheets: Mapping[str, Rows], scratch: Path) -> None:
    """A table that is too long for one sheet goes on in the next."""
    from xlsxwriter import Workbook

    with Workbook(target, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            rows = iter(table)
            header = next(rows)
            for part in count(1):
                first = list(islice(rows, 1))
                if part > 1 and not first:
                    break
                sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
                sheet.set_column(0, len(header) - 1, 18)
                sheet.freeze_panes(1, 0)
                sheet.write_row(0, 0, header, bold)
                for line, row in enumerate(islice(chain(first, rows), SHEET_ROWS), start=1):
                    for column, value in enumerate(map(_plain, row)):
                        if isinstance(value, int | float):
                            sheet.write_number(line, column, value)
                        elif value:
                            sheet.write_string(line, column, value)


def _plain(value: object) -> str | int | float:
    match value:
        case bool():
            return int(value)
        case int() | float():
            return value
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case date():
            return value.isoformat()
    return "" if value is None else str(value).replace("\r\n", "\n").translate(CONTROL_PICTURES)


def _inert(value: str | int | float) -> str | int | float:
    return FORMULA.sub(r"\1'", value) if isinstance(value, str) else value
