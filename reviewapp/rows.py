"""What the tables have in common."""

import json
import secrets
import uuid
from typing import Any, ClassVar

from django.db import models
from django.utils import timezone


class Row(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    @property
    def short_id(self) -> str:
        return self.id.hex[:8].upper()


class SealedRow(Row):
    """A row that the log vouches for. Each write to it is named in an entry's `wrote`."""

    UNSEALED: ClassVar[tuple[str, ...]] = ()
    """The fields that change without an entry."""

    class Meta:
        abstract = True


def new_salt() -> str:
    return secrets.token_hex(16)


class ErasableRow(SealedRow):
    """A row with values that can identify a person.

    The log holds only its seals. Once the values and the salt are blanked, no guess can be checked
    against those, and the log is still whole.
    """

    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    class Meta:
        abstract = True


class Document(models.JSONField):
    """JSON that is kept as it was written. PostgreSQL's jsonb would respell and reorder it."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def db_check(self, connection: Any) -> None:
        return None

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, separators=(",", ":"), allow_nan=False)


class Hex(models.Func):
    """A UUID as the same text on either database, without the cost of parsing it."""

    template = "REPLACE(CAST(%(expressions)s AS text), '-', '')"
    output_field = models.TextField()
