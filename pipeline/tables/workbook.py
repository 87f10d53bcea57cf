"""A program that turns the workbook on its standard input into rows of text, as JSON.

A few bytes of xlsx or ods can ask for any amount of memory, and calamine aborts its process when
it cannot get them. So this runs in a process of its own, within limits.
"""

import io
import json
import resource
import sys
from collections.abc import Iterator
from itertools import islice
from zipfile import ZipFile

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pipeline.errors import InputError
from pipeline.tables.limits import KEPT_ROWS, MAX_COLUMNS, check_columns, check_rows, over
from pipeline.tables.shown import Shown, shown_in_ods, shown_in_xls, shown_in_xlsx

MAX_UNPACKED_BYTES = 100 * 10**6
MAX_MEMORY_BYTES = 500 * 10**6
MAX_CPU_S = 10

Rows = list[tuple[int, list[str]]]


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_S, MAX_CPU_S))
    if sys.platform == "linux":  # macOS has no limit on memory that works.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    # openpyxl would import it, and OpenBLAS reserves much of the allowance.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    try:
        answer = json.dumps({"sheets": list(_sheets(sys.stdin.buffer.read()))})
        _check_unpacked(len(answer))
    except InputError as error:
        answer = json.dumps({"error": error.args})
    except PasswordError:
        message = "The workbook has a password. Save a copy without one."
        answer = json.dumps({"error": ("not_table", message)})
    sys.stdout.write(answer)


def _sheets(content: bytes) -> Iterator[Rows]:
    members = _checked_members(content) if content.startswith(b"PK") else None
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    is_ods = members is not None and "content.xml" in members
    sheets = [
        workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    for sheet in sheets:
        _check_extent(sheet)
    shown = (shown_in_ods if is_ods else shown_in_xlsx if members else shown_in_xls)(content)
    for sheet in sheets:
        yield _rows(sheet, shown, [] if is_ods else sheet.merged_cell_ranges)


def _checked_members(content: bytes) -> list[str]:
    with ZipFile(io.BytesIO(content)) as archive:
        _check_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as file:
                # A member that is longer than it says fails its checksum here.
                if b"<!ENTITY" in file.read(member.file_size + 1):
                    message = "The workbook declares XML entities, which no spreadsheet saves."
                    raise InputError("not_table", message)
        return archive.namelist()


def _check_unpacked(size_bytes: int) -> None:
    if size_bytes > MAX_UNPACKED_BYTES:
        raise over(f"{MAX_UNPACKED_BYTES // 10**6} MB once unpacked")


def _check_extent(sheet: CalamineSheet) -> None:
    rows, columns = (last + 1 for last in sheet.end or (0, 0))
    check_columns(columns)
    if rows * columns > KEPT_ROWS * MAX_COLUMNS:
        check_rows(rows)


def _rows(
    sheet: CalamineSheet, shown: Shown, merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> Rows:
    grid = [list(map(_as_text, cells)) for cells in sheet.to_python(skip_empty_area=False)]
    for (name, row, column), text in shown.items():
        if name == sheet.name and row < len(grid) and column < len(grid[row]):
            grid[row][column] = text
    # A cell that is merged down several rows speaks for each of them.
    for (top, left), (bottom, right) in merged:
        for cells in grid[top + 1 : bottom + 1]:
            if left == right < len(cells) and any(cells):
                cells[left] = grid[top][left]
    filled = ((line, cells) for line, cells in enumerate(grid, 1) if "".join(cells).strip())
    return list(islice(filled, KEPT_ROWS))


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


if __name__ == "__main__":
    main()
