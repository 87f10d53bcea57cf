"""A table's columns, found by name wherever its header stands."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pipeline.errors import InputError
from pipeline.tables.limits import TITLE_ROWS, check_rows
from pipeline.tables.numbers import is_missing, marks_that_fit, to_number, without_unit
from pipeline.tables.sheets import Row, read_sheets

SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "median"}
SEVERAL_SHEETS = "have these columns. Put all the rows that count on one, and hide the rest."

Layouts = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[str]]
    lines: list[int]
    """Where each row stands in the file."""

    def name(self, asked: str) -> str:
        """The column with this name in any letter case, or else this number, counting from 1."""
        names = list(self.columns)
        if asked in names:
            return asked
        for name in names:
            if _key(name) == _key(asked):
                return name
        if asked.removeprefix("-").isdecimal() and 0 < abs(int(asked)) <= len(names):
            return names[int(asked) - (int(asked) > 0)]
        listed = ", ".join(map(repr, names[:40])) + (" and more" if names[40:] else "")
        raise InputError("no_column", f"The table has no column {asked!r}. It has {listed}.")

    def numbers(self, name: str) -> list[float] | None:
        """The column's values, NaN where missing, or None if it is a column of text."""
        cells = without_unit(self.columns[name])
        for mark in self._decimal_marks:
            values = [to_number(cell, mark) for cell in cells]
            if None not in values:
                return [value for value in values if value is not None]
        filled = [cell for cell in cells if not is_missing(cell)]
        if sum(bool(marks_that_fit(cell)) for cell in filled) <= len(filled) / 2:
            return None
        mark = max(self._decimal_marks, key=lambda m: sum(m in marks_that_fit(c) for c in filled))
        row = next(row for row, cell in enumerate(cells) if to_number(cell, mark) is None)
        message = f"Line {self.lines[row]} has {cells[row]!r} among the numbers of column {name!r}."
        raise InputError("not_number", f"{message} Write it like the others, or leave it empty.")

    @cached_property
    def _decimal_marks(self) -> str:
        """The table's usual mark first: it settles what `1,234` means."""
        fits = Counter(marks_that_fit(c) for cells in self.columns.values() for c in cells[:200])
        return ",." if fits[","] > fits["."] else ".,"


def read_table(path: Path, wanted: Sequence[str], layouts: Layouts = ()) -> Table:
    """Read the sheet whose header has the wanted names, or else the first.

    A table with no header takes the names of the layout that is as wide, or else numbers.
    """
    keys, sheets = set(map(_key, wanted)), list(filter(None, read_sheets(path)))
    if not sheets:
        raise InputError("empty", "The table is empty.")

    def from_header(rows: list[Row]) -> list[Row]:
        heads = (keys <= set(map(_key, r.cells)) and not _is_data(r) for r in rows[:TITLE_ROWS])
        return next((rows[start:] for start, is_header in enumerate(heads) if is_header), [])

    if found := list(filter(None, map(from_header, sheets))):
        found = [rows for rows in found if rows[1:]] or found[:1]
        if keys and found[1:]:
            raise InputError("several_sheets", f"{len(found)} sheets {SEVERAL_SHEETS}")
        return _table(found[0][0].cells, found[0][1:])
    rows = sheets[0]
    start, width = first_full_row(rows)
    if not _is_data(rows[start]):
        return _table(rows[start].cells, rows[start + 1 :])
    names = next((layout for layout in layouts if len(layout) == width), [""] * width)
    return _table(names, rows[start:])


def first_full_row(rows: list[Row]) -> tuple[int, int]:
    """Where the table begins, below any titles, and how wide it is."""
    width = Counter(map(_width, rows)).most_common(1)[0][0]
    full = (n for n, row in enumerate(rows) if sum(map(bool, row.cells)) > width / 2)
    return next(full, 0), width


def _table(header: Sequence[str], rows: list[Row]) -> Table:
    rows = [row for row in rows if row.cells != header]  # Files joined end to end repeat it.
    if len(rows) > 1 and _is_data(rows[1]) and not any(map(_has_number, rows[0].cells)):
        rows.pop(0)  # The units.
    while rows and is_footer(rows[-1]) and len(header) > 1:
        rows.pop()
    if not rows:
        raise InputError("empty", "The table has a header but no rows.")
    check_rows(len(rows))
    for row in rows:
        if _width(row) > len(header):
            message = (
                f"Line {row.line} has {_width(row)} cells, but there are {len(header)} columns."
            )
            raise InputError("ragged", message)
    columns: dict[str, list[str]] = {}
    for index, name in enumerate(header):
        cells = [row.cells[index] if index < len(row.cells) else "" for row in rows]
        if name in columns:
            raise InputError("twice", f"The table has two columns called {name!r}.")
        if name or any(cells):
            columns[name or f"column {index + 1}"] = cells
    return Table(columns, [row.line for row in rows])


def _is_data(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return sum(bool(marks_that_fit(cell)) for cell in filled) >= len(filled) / 2


def _has_number(cell: str) -> bool:
    return any(map(str.isdecimal, cell))


def is_footer(row: Row) -> bool:
    """A note, which fills one cell, or a row of totals."""
    first, *others = filter(None, row.cells)
    return not others or is_summary(first)


def is_summary(cell: str) -> bool:
    return _key(cell).rstrip(":") in SUMMARIES


def _width(row: Row) -> int:
    return max(index for index, cell in enumerate(row.cells, start=1) if cell)


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())
