from django.db import models

from reviewapp.accounts.models import User
from reviewapp.analysis.models import Prediction
from reviewapp.review.models import Case, Verdict
from reviewapp.rows import SealedRow
from reviewapp.studies.models import Study


class Signature(SealedRow):
    """One re-authentication, and what the signer meant by it. Append-only."""

    class Meaning(models.TextChoices):
        APPROVAL = "approval", "I approve these decisions"
        RESPONSIBILITY = "responsibility", "I take responsibility for these decisions"

    study = models.ForeignKey(Study, models.PROTECT, related_name="signatures")
    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    meaning = models.CharField(max_length=20, choices=Meaning)

    def __str__(self) -> str:
        return f"Signature {self.short_id}"


class SignedDecision(SealedRow):
    """A decision as it stood when signed. With no verdict it was the model's. Append-only."""

    signature = models.ForeignKey(Signature, models.PROTECT, related_name="decisions")
    case = models.ForeignKey(Case, models.PROTECT, related_name="signed_decisions")
    label = models.CharField(max_length=40)
    prediction = models.ForeignKey(Prediction, models.PROTECT, related_name="+")
    verdict = models.ForeignKey(Verdict, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Signed decision {self.short_id}"
