"""Seals: the digests by which a log entry vouches for the rows that it wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from django.db import models
from django.db.models.functions import Cast

from reviewapp.audit.chain import canonical, digest
from reviewapp.rows import Document, Hex, SealedRow

REMOVED = ""
ROWS_AT_ONCE = 500


def key_of(row: SealedRow) -> str:
    return f"{row._meta.label_lower}:{row.id.hex}"


def seals_of(rows: models.QuerySet[Any]) -> Iterator[tuple[str, str]]:
    """Each row's key, and the digest of its values as the database has them.

    Empty values are left out, so a later release can add a field without breaking old seals.
    """
    columns, label = _columns(rows.model), rows.model._meta.label_lower
    links = [field.name for field in rows.model._meta.many_to_many]
    for values in rows.values_list(*columns.values()):
        filled = {
            name: value.isoformat(timespec="microseconds") if type(value) is datetime else value
            for name, value in zip(columns, values, strict=True)
            if value is not None and value is not False and value != ""
        }
        for name in links:
            linked = rows.model._default_manager.filter(id=filled["id"]).values_list(Hex(name))
            if ids := sorted(each for (each,) in linked if each):
                filled[name] = ids
        yield f"{label}:{filled['id']}", digest(canonical(filled))


def as_text(wrote: Iterable[SealedRow | None], removed: Iterable[SealedRow]) -> str:
    ids = defaultdict(set)
    for row in filter(None, wrote):
        ids[row._meta.model].add(row.id)
    seals = dict.fromkeys(map(key_of, removed), REMOVED)
    for model, unsealed in ids.items():
        remaining = iter(unsealed)
        while batch := list(islice(remaining, ROWS_AT_ONCE)):
            seals.update(seals_of(model._default_manager.filter(id__in=batch)))
    return " ".join(f"{key}={seal}" for key, seal in sorted(seals.items()))


def from_text(text: str) -> Iterator[tuple[str, str]]:
    return (seal.partition("=")[::2] for seal in text.split())


def _columns(model: type[SealedRow]) -> dict[str, Any]:
    def column(field: Any) -> Any:
        if isinstance(field.target_field if field.is_relation else field, models.UUIDField):
            return Hex(field.attname)
        return Cast(field.name, models.TextField()) if type(field) is Document else field.attname

    fields = model._meta.concrete_fields
    return {field.name: column(field) for field in fields if field.name not in model.UNSEALED}
