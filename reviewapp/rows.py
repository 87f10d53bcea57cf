"""What the tables have in common."""

import hmac
import secrets
import uuid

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


def new_salt() -> str:
    return secrets.token_hex(16)


class ErasableRow(Row):
    """A row with values that can identify a person.

    The log holds only their digests. Once the values and the salt are blanked, no guess can be
    checked against those digests, and the log is still whole.
    """

    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    class Meta:
        abstract = True

    def digests(self, *fields: str) -> dict[str, str]:
        return {f"{field}_digest": self._digest(field) for field in fields}

    def _digest(self, field: str) -> str:
        message = f"{field}={getattr(self, field)}"
        return hmac.new(self.salt.encode(), message.encode(), "sha256").hexdigest()
