"""Reading a whole study at once.

The database joins each column into one text, which spares Python 100,000 rows of objects.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db.models import Aggregate, Case, Expression, F, QuerySet, TextField, When

from pipeline.types import Ints


class Joined(Aggregate):
    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')"
        )


class Columns:
    """Of values with no null and no comma. They share one order, but no particular one."""

    def __init__(self, rows: QuerySet[Any], *fields: str, **named: Expression) -> None:
        columns: dict[str, F | Expression] = {**{name: F(name) for name in fields}, **named}
        joined = rows.aggregate(**{f"all_{name}": Joined(each) for name, each in columns.items()})
        self._joined = dict(zip(columns, joined.values(), strict=True))

    def texts(self, name: str) -> list[str]:
        """As a cast to text spells them, so times sort and start with the day."""
        return [] if self._joined[name] is None else self._joined[name].split(",")

    def integers(self, name: str) -> Ints:
        return np.fromstring(self._joined[name] or "", np.int64, sep=",")

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*map(self.texts, self._joined), strict=True))


def coded(field: str, codes: Mapping[Any, int], otherwise: int = -1) -> Case:
    return Case(
        *(When(**{field: key}, then=code) for key, code in codes.items()), default=otherwise
    )
