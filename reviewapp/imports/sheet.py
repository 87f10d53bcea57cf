"""From a cohort sheet to what each of its rows says, and what must be asked about it."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.tables import dates
from pipeline.tables.categories import is_unknown
from pipeline.tables.limits import TITLE_ROWS, check_rows
from pipeline.tables.sheets import Row, code_page, read_sheets
from pipeline.tables.table import SEVERAL_SHEETS, first_full_row, is_footer, is_summary
from reviewapp.imports import cells, columns
from reviewapp.imports.columns import FIELDS, REQUIRED
from reviewapp.imports.matching import usual_kind
from reviewapp.imports.problems import Problem
from reviewapp.studies.codes import key_of

EARLIEST_YEAR = 1960


@dataclass(frozen=True)
class Answers:
    """What the user has said where the sheet does not say enough."""

    columns: dict[str, str] = field(default_factory=dict)
    """The field that a header stands for, or "" to leave its column out."""
    values: dict[str, dict[str, str]] = field(default_factory=dict)
    """By field, the value that a spelling stands for, or "" for not known."""
    date_order: str = ""
    kind: str = ""
    """For rows that name no assessment."""

    def __post_init__(self) -> None:
        choices = cells.choices()
        _check_among(filter(None, self.columns.values()), FIELDS)
        _check_among(self.values, choices)
        for name, meanings in self.values.items():
            _check_among(filter(None, meanings.values()), choices[name])
        _check_among(filter(None, [self.date_order]), dates.ORDERS)
        _check_among(filter(None, [self.kind]), choices["assessment"])


@dataclass
class Entry:
    """One row. `values` has the fields that it fills, by their names in `FIELDS`."""

    row: int
    values: dict[str, Any] = field(default_factory=dict)
    unread: set[str] = field(default_factory=set)

    @property
    def person(self) -> str:
        return key_of(self.values.get("participant", ""))


@dataclass(frozen=True)
class Column:
    header: str
    field: str
    example: str


class Sheet:
    """Reads all that it can, and notes the rest among its `problems`."""

    def __init__(self, path: Path, answers: Answers) -> None:
        self.answers = answers
        self.problems: list[Problem] = []
        self.spellings: dict[tuple[str, str], str | None] = {}
        """Each field and spelling that only the user can explain, with their answer if any."""
        self.unclear_date = ""
        """A date that the rest of its column does not settle."""

        header, rows, tables = _find_table(path)
        if tables > 1:
            message = f"Only one sheet is read, but {tables} {SEVERAL_SHEETS}"
            self.problems.append(Problem("several_sheets", message, holds_back=False))
        self.code_page = code_page(path)
        self._names = _distinct(header.cells, max(len(row.cells) for row in rows))
        self._places = _places(self._names, answers)
        self.headers = {name: self._names[index] for name, index in self._places.items()}
        self.missing = [name for name in REQUIRED if name not in self._places]
        self.is_redcap = columns.is_redcap(header.cells)
        rows = [Row(line, row + [""] * (len(self._names) - len(row))) for line, row in rows]
        self.columns = self._columns(rows)

        self._meanings = {name: cells.meanings(values) for name, values in cells.choices().items()}
        self._told = {
            name: {_folded(spelling): value for spelling, value in meanings.items()}
            for name, meanings in answers.values.items()
        }
        self.date_orders = dates.possible_orders(self._cell(row, "date") for row in rows)
        if self.is_redcap and not self.missing:
            self._spread_codes(rows)
        self._meaning = cache(self._read)  # Most columns repeat a few values.
        entries = [] if self.missing else [self._entry(row, len(header.cells)) for row in rows]
        self.entries = [entry for entry in entries if entry.values or entry.unread]

    def unknown_headers(self, headers: Iterable[str]) -> list[str]:
        return [header for header in headers if _folded(header) not in map(_folded, self._names)]

    def _columns(self, rows: list[Row]) -> list[Column]:
        fields = {index: name for name, index in self._places.items()}
        examples = (next(filter(None, cs), "") for cs in zip(*(r.cells for r in rows), strict=True))
        return [
            Column(header, fields.get(index, ""), example)
            for index, (header, example) in enumerate(zip(self._names, examples, strict=True))
            if index in fields or (example and not columns.is_redcaps_own(header))
        ]

    def _cell(self, row: Row, name: str) -> str:
        return row.cells[self._places[name]] if name in self._places else ""

    def _spread_codes(self, rows: list[Row]) -> None:
        """REDCap repeats only the record's id on each of a record's rows."""
        record, code = columns.record_id(self._names), self._places["participant"]
        pairs = {(row.cells[record], row.cells[code]) for row in rows}
        named = [pair for pair in pairs if all(pair)]
        if len(codes := dict(named)) == len(named):  # Or that column is not the record's id.
            for row in rows:
                row.cells[code] = row.cells[code] or codes.get(row.cells[record], "")

    def _entry(self, row: Row, width: int) -> Entry:
        entry = Entry(row.line)
        for name in self._places:
            cell = self._cell(row, name)
            try:
                if cell and (value := self._meaning(name, cell)) != "":
                    entry.values[name] = value
            except InputError as error:
                entry.unread.add(name)
                self.problems.append(Problem(error.code, str(error), row.line, self.headers[name]))
        if any(row.cells[width:]):
            message = "It has more cells than the header. Is there a comma outside quotes?"
            entry.unread.add("file")
            self.problems.append(Problem("ragged", message, row.line))
        return entry

    def _read(self, name: str, cell: str) -> object:
        if is_unknown(cell) and (name, cell) != ("participant", "NA"):  # It may be somebody's code.
            return ""
        if name in REQUIRED and cell.count("\n") > 1:
            raise InputError("bad_cell", "This runs over several lines. Is there a stray quote?")
        match name:
            case "participant":
                return cells.text(cell)
            case "file":
                return cell
            case "age":
                return cells.age(cell)
            case "height":
                return cells.height_cm(cell, self.headers[name])
            case "date":
                return _plausible(self._date(cell), cell)
            case "visit":
                return cells.label(columns.as_visit(cell, self.headers[name]))
        return self._choice(name, cell) if name in self._meanings else cells.label(cell)

    def _choice(self, name: str, cell: str) -> str:
        told, spelling = self._told.get(name, {}), _folded(cell)
        known = self._meanings[name].get(cells.squeezed(cell))
        if known and spelling not in told and not cells.is_qualified(cell):
            return known
        answer = self.spellings[name, spelling] = told.get(spelling)
        if answer is None:
            message = f"Say which {FIELDS[name].title.lower()} {cells.quoted(cell)} stands for."
            raise InputError("unknown_value", message)
        return answer

    def _date(self, cell: str) -> date:
        readings, told = dates.readings(cell), self.answers.date_order
        if not readings:
            message = f"{cells.quoted(cell)} is not a date. Write it as 2026-03-31."
            raise InputError("bad_cell", message)
        days = sorted({day for order, day in readings.items() if order in self.date_orders})
        if len(days) > 1:
            self.unclear_date = self.unclear_date or cell
        if told in readings:
            return readings[told]
        if told:
            raise InputError("bad_cell", f"{cell!r} is not a date with the {dates.ORDERS[told]}.")
        if len(days) > 1:
            either = " or ".join(f"{day.day} {day:%B %Y}" for day in days)
            message = f"{cell!r} could be {either}. Say whether the day or the month comes first."
            raise InputError("ambiguous_date", message)
        return days[0]


def _plausible(day: date, cell: str) -> date:
    if not EARLIEST_YEAR <= day.year <= datetime.now(UTC).year + 1:
        message = f"{cell!r} reads as {day}, when nothing can have been recorded."
        raise InputError("bad_cell", f"{message} Write it as 2026-03-31.")
    return day


def _check_among(answers: Iterable[str], allowed: Collection[str]) -> None:
    for answer in answers:
        if answer not in allowed:
            raise InputError("bad_answer", f"{answer!r} is none of {', '.join(allowed)}.")


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _find_table(path: Path) -> tuple[Row, list[Row], int]:
    """The header, the rows, and how many sheets have such a table.

    The header is the row, of any sheet, that names most fields. Failing that, it comes first.
    """
    sheets = list(filter(None, read_sheets(path)))
    if not sheets:
        raise InputError("empty", "The sheet is empty.")

    def fields_named(row: Row) -> tuple[int, int]:
        named = columns.recognise(row.cells).keys()
        return (len(named & REQUIRED), len(named)) if len(named) > 1 else (0, 0)

    starts = [(rows, n) for rows in sheets for n in range(min(len(rows), TITLE_ROWS))]
    rows, start = max(starts, key=lambda start: fields_named(start[0][start[1]]))
    if not any(fields_named(rows[start])):
        start, _ = first_full_row(rows)
    header = rows[start]
    rows = [row for row in rows[start + 1 :] if row.cells != header.cells]
    while rows and _is_note(rows[-1]):
        rows.pop()
    if not rows:
        raise InputError("empty", "The sheet has a header but no rows.")
    check_rows(len(rows))
    named = (max(map(fields_named, each[:-1][:TITLE_ROWS]), default=(0, 0)) for each in sheets)
    return header, rows, sum(required == len(REQUIRED) for required, _ in named)


def _is_note(row: Row) -> bool:
    """A code alone on the last row is no note, but a participant whose file was forgotten."""
    first = next(filter(None, row.cells))
    return is_summary(first) or (is_footer(row) and " " in first and not usual_kind(first))


def _distinct(headers: list[str], width: int) -> list[str]:
    names, seen = [], Counter[str]()
    for number, header in enumerate(headers + [""] * (width - len(headers)), start=1):
        name = " ".join(header.split()) or f"column {number}"
        seen[name.casefold()] += 1
        names.append(name if seen[name.casefold()] == 1 else f"{name} (column {number})")
    return names


def _places(headers: list[str], answers: Answers) -> dict[str, int]:
    told = {_folded(header): name for header, name in answers.columns.items()}
    said = [told.get(_folded(header)) for header in headers]
    unsaid = [header if name is None else "" for header, name in zip(headers, said, strict=True)]
    places = columns.recognise(unsaid) | {name: index for index, name in enumerate(said) if name}
    return {name: places[name] for name in FIELDS if name in places}
