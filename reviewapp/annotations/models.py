from django.db import models

from reviewapp.accounts.models import User
from reviewapp.review.models import Case
from reviewapp.rows import SealedRow


class Revision(SealedRow):
    """One change to one expert's marks on a case. Every version can be rebuilt from these.

    A mark is stored as `[start_ms, end_ms, kind, region]`.
    """

    class Source(models.TextChoices):
        EDIT = "edit", "Edited"
        IMPORT = "import", "Imported"
        RESTORE = "restore", "Restored"

    case = models.ForeignKey(Case, models.PROTECT, related_name="revisions", db_index=False)
    expert = models.ForeignKey(User, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    source = models.CharField(max_length=10, choices=Source)
    added = models.JSONField()
    removed = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["case", "expert", "number"], name="one_of_each_version")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"
