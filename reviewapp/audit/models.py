import hashlib
import json
from datetime import UTC

from django.conf import settings
from django.db import models

from reviewapp.audit.actions import Action

GENESIS = "0" * 64


def canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=str)


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()


class Entry(models.Model):
    """One link of the installation's hash chain. Triggers refuse to update or delete it."""

    number = models.PositiveBigIntegerField(primary_key=True)
    time = models.DateTimeField()
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    study = models.ForeignKey("studies.Study", models.PROTECT, null=True, db_index=False)
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=40)
    subject_id = models.UUIDField(db_index=True)
    # JSON, kept as the text that was hashed: PostgreSQL's jsonb would respell its numbers.
    details = models.TextField()
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["study", "number"], name="entry_by_study")]

    def __str__(self) -> str:
        return f"Entry {self.number}"

    def compute_hash(self) -> str:
        return digest(
            [
                self.number,
                self.time.astimezone(UTC).isoformat(timespec="microseconds"),
                self.actor_id,
                self.study_id,
                self.action,
                self.subject_type,
                self.subject_id,
                self.details,
                self.previous_hash,
            ]
        )

    @property
    def summary(self) -> str:
        return dict(Action.choices).get(self.action, self.action)

    @property
    def facts(self) -> dict[str, str]:
        try:
            details = json.loads(self.details).items()
        except (ValueError, AttributeError):  # Tampered with, which is when the log must open.
            return {"details": self.details}
        return {key.replace("_", " "): _in_words(value) for key, value in details}


def _in_words(value: object) -> str:
    match value:
        case {"from": before, "to": after}:
            return f"from {_in_words(before)} to {_in_words(after)}"
        case [*items]:
            return ", ".join(map(str, items)) or "none"
    return str(value)
