"""BORIS's event tables: aggregated, with a row per event, and tabular, with one for each end."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pipeline.annotations.marks import Entry, Mark
from pipeline.annotations.scheme import Scheme
from pipeline.errors import InputError
from pipeline.tables.table import Table, read_table

BEHAVIOR, START, STOP, TIME, TYPE = "Behavior", "Start (s)", "Stop (s)", "Time", "Behavior type"
DESCRIPTION = ["Observation id", "Subject", BEHAVIOR, "Modifier #1", TYPE]


def write_aggregated(marks: Iterable[Mark], scheme: Scheme, name: str) -> str:
    rows = []
    for mark in sorted(marks):
        is_point = mark.end_ms - mark.start_ms == 1
        end_ms = mark.start_ms if is_point else mark.end_ms
        times = map(_seconds, (mark.start_ms, end_ms, end_ms - mark.start_ms))
        rows.append([*_describe(mark, scheme, name), "POINT" if is_point else "STATE", *times])
    return _csv([[*DESCRIPTION, START, STOP, "Duration (s)"], *rows])


def write_tabular(marks: Iterable[Mark], scheme: Scheme, name: str) -> str:
    ends = []
    for mark in marks:
        if mark.end_ms - mark.start_ms == 1:
            ends.append((mark.start_ms, "POINT", mark))
        else:
            ends += [(mark.start_ms, "START", mark), (mark.end_ms, "STOP", mark)]
    ends.sort(key=lambda end: (end[0], end[1] != "STOP"))
    rows = ([*_describe(mark, scheme, name), status, _seconds(ms)] for ms, status, mark in ends)
    return _csv([[*DESCRIPTION, TIME], *rows])


def read_boris(path: Path) -> list[Entry]:
    table = read_table(path, [BEHAVIOR])
    for column in ("Observation id", "Subject"):
        if len(set(_cells(table, column)) - {"", "No focal subject"}) > 1:
            message = f"The table has more than one {column!r}. Export only this recording's."
            raise InputError("several", message)
    modifiers = [name for name in table.columns if name.casefold().startswith("modifier")]
    described = zip(
        table.columns[table.name(BEHAVIOR)],
        *(table.columns[name] for name in modifiers),
        _cells(table, "Behavioral category"),
        strict=True,
    )
    words = [tuple(cell for cell in row if cell not in ("", "None", "NA")) for row in described]
    if any(_cells(table, START)):
        return list(_aggregated(table, words))
    return list(_tabular(table, words))


def _aggregated(table: Table, words: Sequence[tuple[str, ...]]) -> Iterator[Entry]:
    points = (status == "POINT" for status in _statuses(table))
    rows = zip(table.lines, _times(table, START), _times(table, STOP), points, words, strict=True)
    for line, start, stop, is_point, described in rows:
        yield Entry(_ms(start, line), _ms(start if is_point else stop, line), described)


def _tabular(table: Table, words: Sequence[tuple[str, ...]]) -> Iterator[Entry]:
    times_ms = map(_ms, _times(table, TIME), table.lines, strict=True)
    rows = zip(times_ms, _statuses(table), table.lines, words, strict=True)
    started: dict[tuple[str, ...], tuple[int, int]] = {}
    for ms, status, line, described in sorted(rows, key=lambda row: (row[0], row[1] != "STOP")):
        if status == "POINT":
            yield Entry(ms, ms, described)
        elif status == "START" and described not in started:
            started[described] = ms, line
        elif status == "STOP" and described in started:
            yield Entry(started.pop(described)[0], ms, described)
        elif status in ("START", "STOP"):
            raise _unpaired(started.get(described, (ms, line))[1])
        else:
            message = f"Line {line} needs START, STOP or POINT under {TYPE!r} or 'Status'."
            raise InputError("no_status", message)
    if started:
        raise _unpaired(min(line for _, line in started.values()))


def _unpaired(line: int) -> InputError:
    return InputError("unpaired", f"The event on line {line} does not have both START and STOP.")


def _statuses(table: Table) -> list[str]:
    """Older versions of BORIS call the column Status."""
    pairs = zip(_cells(table, "Status"), _cells(table, TYPE), strict=True)
    return [(status or behavior_type).upper() for status, behavior_type in pairs]


def _cells(table: Table, column: str) -> list[str]:
    """Those of a column that a table may lack."""
    try:
        return table.columns[table.name(column)]
    except InputError:
        return [""] * len(table.lines)


def _times(table: Table, column: str) -> list[float]:
    times_s = table.numbers(table.name(column))
    if times_s is None:
        raise InputError("not_number", f"Column {column!r} must hold seconds, such as 12.5.")
    return times_s


def _ms(seconds: float, line: int) -> int:
    if not math.isfinite(1000 * seconds):
        raise InputError("no_time", f"Line {line} lacks a time.")
    return round(1000 * seconds)


def _describe(mark: Mark, scheme: Scheme, name: str) -> list[str]:
    return [name, "No focal subject", scheme.name(mark.kind), mark.region]


def _seconds(ms: int) -> str:
    return f"{ms / 1000:.3f}"


def _csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
