import json

from django.conf import settings
from django.db import models

from reviewapp.audit.actions import Action
from reviewapp.rows import Document, ErasableRow


class Entry(models.Model):
    """One link of the installation's hash chain. Triggers refuse to update or delete it."""

    number = models.PositiveBigIntegerField(primary_key=True)
    time = models.DateTimeField(db_index=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    study = models.ForeignKey("studies.Study", models.PROTECT, null=True, db_index=False)
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=40, blank=True)
    subject_id = models.UUIDField(null=True, db_index=True)
    details = models.TextField(help_text="JSON, as the text that was hashed.")
    seals = models.TextField(blank=True)
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        indexes = [
            models.Index(fields=["study", "number"], name="entry_by_study"),
            models.Index(fields=["study", "action", "number"], name="entry_by_action"),
            models.Index(fields=["study", "actor", "number"], name="entry_by_actor"),
        ]

    def __str__(self) -> str:
        return f"Entry {self.number}"

    @property
    def summary(self) -> str:
        return dict(Action.choices).get(self.action, self.action)

    @property
    def facts(self) -> dict[str, object]:
        try:
            return dict(json.loads(self.details))
        except ValueError, TypeError:  # Tampered with, which is when the log must open.
            return {"details": self.details}


class Annex(ErasableRow):
    """The part of an entry that could identify a person. The entry itself has only its seal."""

    entry = models.OneToOneField(Entry, models.PROTECT, related_name="annex")
    participant = models.ForeignKey(
        "studies.Participant", models.PROTECT, null=True, related_name="+"
    )
    content = Document(default=dict)

    def __str__(self) -> str:
        return f"Annex {self.short_id}"
