"""A study's rows as arrays in memory, which the log keeps up to date.

Each entry names the rows that it wrote, so only those are read again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from pipeline.types import Ints
from reviewapp.audit import seals
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import Head
from reviewapp.audit.models import Entry

Arrays = dict[str, NDArray[Any]]

MOST_CHANGES = 5000  # Past this many entries or rows, it is quicker to read everything.
UNSEALED_WRITES = {Action.SETTINGS_CHANGED, Action.RATE_RAISED}


class Numbering(defaultdict[str, int]):
    """Gives each text the next number when it first appears."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def of(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, texts), int)


class Mirror:
    """Of rows that never leave the query. Not to be refreshed by two threads at once.

    `read` gives the columns of some of the rows, with their ids as texts under "id".
    """

    def __init__(
        self, study_id: UUID, rows: QuerySet[Any], read: Callable[[QuerySet[Any]], Arrays]
    ) -> None:
        self._entries = Entry.objects.filter(study_id=study_id).order_by("number")
        self._rows, self._read = rows, read
        self._head, self._arrays = Head(), Arrays()
        self._places = Numbering()

    def refreshed(self) -> Arrays:
        """In no particular order. A later refresh leaves these arrays as they are."""
        head = Head(*self._entries.values_list("number", "hash").last() or ())
        changed = self._written_since()
        if changed is None:
            self._arrays = self._read(self._rows)
            self._places = Numbering()
            self._places.of(self._arrays["id"])
        elif changed:
            self._take(self._read(self._rows.filter(id__in=changed)))
        self._head = head
        return self._arrays

    def _take(self, found: Arrays) -> None:
        places = self._places.of(found["id"])
        new = places >= len(self._arrays["id"])
        self._arrays = {
            name: np.concatenate([known, found[name][new]]) for name, known in self._arrays.items()
        }
        for name, column in self._arrays.items():
            column[places] = found[name]

    def _written_since(self) -> set[str] | None:
        """The ids of the rows to read again, or None for all."""
        since = self._entries.filter(number__gte=self._head.number)
        if not since.filter(number=self._head.number, hash=self._head.hash).exists():
            return None  # The first time, or what was read has been rolled back.
        entries = list(since.values_list("action", "seals")[1 : MOST_CHANGES + 1])
        table = f"{self._rows.model._meta.label_lower}:"
        keys = (key for _, text in entries for key, _ in seals.from_text(text))
        ids = {key.removeprefix(table) for key in keys if key.startswith(table)}
        unsealed = any(action in UNSEALED_WRITES for action, _ in entries)
        return None if unsealed or max(len(entries), len(ids)) >= MOST_CHANGES else ids
