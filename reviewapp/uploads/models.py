from pathlib import Path

from django.conf import settings
from django.db import models

from reviewapp.accounts.models import User
from reviewapp.analysis.models import Recording
from reviewapp.rows import Row
from reviewapp.studies.models import Study


class Upload(Row):
    """The bytes grow in a file on the web server, whose size is the truth about the offset."""

    class Purpose(models.TextChoices):
        FILE = "file"
        LIVE = "live"
        REHEARSAL = "rehearsal"

    study = models.ForeignKey(Study, models.PROTECT, related_name="uploads")
    sender = models.ForeignKey(User, models.PROTECT, related_name="+")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.FILE)
    length = models.PositiveBigIntegerField(null=True, help_text="Null while it is deferred.")
    metadata = models.JSONField(help_text="As `UploadForm` takes it. Emptied at the end.")
    recording = models.ForeignKey(Recording, models.PROTECT, null=True, related_name="uploads")

    def __str__(self) -> str:
        return f"Upload {self.short_id}"

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "uploads", self.id.hex)

    @property
    def offset(self) -> int:
        if self.recording_id:
            return self.length or 0
        return self.path.stat().st_size if self.path.exists() else 0
