"""Marks, and what they say of each second."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

CHECKED = "checked"
"""Watched in full: whatever is not marked in it did not happen."""
REJECTED = "rejected"
"""A detection that was wrong."""
ABSENCES = (CHECKED, REJECTED)


class Mark(NamedTuple):
    """In whole milliseconds, as ELAN and BORIS count. A point in time is one of them long."""

    start_ms: int
    end_ms: int
    kind: str
    region: str = ""


class Entry(NamedTuple):
    """A stretch in someone's file, with the words that describe it, most telling first."""

    start_ms: int
    end_ms: int
    words: tuple[str, ...]


def merged(marks: Iterable[Mark]) -> list[Mark]:
    """In order of time, with overlapping marks of one kind and region made one."""
    joined: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.kind, mark.region, mark.start_ms)):
        last = joined[-1] if joined else None
        alike = last and (last.kind, last.region) == (mark.kind, mark.region)
        if last and alike and mark.start_ms < last.end_ms:
            joined[-1] = last._replace(end_ms=max(last.end_ms, mark.end_ms))
        else:
            joined.append(mark)
    return sorted(joined)


def per_second(marks: Collection[Mark], seconds: int) -> list[bool | None]:
    """True where something is marked, False where all of the second is known to be free of it."""
    labels: list[bool | None] = [None] * seconds
    for start_ms, end_ms in spans(mark for mark in marks if mark.kind in ABSENCES):
        for second in range(math.ceil(start_ms / 1000), min(end_ms // 1000, seconds)):
            labels[second] = False
    for start_ms, end_ms in spans(mark for mark in marks if mark.kind not in ABSENCES):
        for second in range(start_ms // 1000, min(math.ceil(end_ms / 1000), seconds)):
            labels[second] = True
    return labels


def spans(marks: Iterable[Mark]) -> list[tuple[int, int]]:
    """The stretches that the marks cover between them."""
    covered: list[tuple[int, int]] = []
    for start_ms, end_ms, *_ in sorted(marks):
        if covered and start_ms <= covered[-1][1]:
            covered[-1] = covered[-1][0], max(covered[-1][1], end_ms)
        else:
            covered.append((start_ms, end_ms))
    return covered
