from typing import Any

from django.db import models
from django.urls import reverse

from models.results import Scale
from reviewapp.accounts.models import User
from reviewapp.analysis.models import Prediction, Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.triage import Reason
from reviewapp.rows import ErasableRow, Row, SealedRow
from reviewapp.studies.models import Member, Participant, ReadingMode, Study

REASONS = {
    Reason.NO_PREDICTION.value: "No prediction",
    Reason.UNDERMINED.value: "Quality finding",
    Reason.LOW_CONFIDENCE.value: "Low confidence",
    Reason.SPOT_CHECK.value: "Spot check",
    Reason.ACCEPTED.value: "Confident",
    Reason.PULLED.value: "Pulled into review",
}


class Case(SealedRow):
    """Where a recording stands. Its routings and verdicts are the history; this is the present."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting for an expert"
        ACCEPTED = "accepted", "Accepted, provisional"
        REVIEWED = "reviewed", "Reviewed"
        WITHDRAWN = "withdrawn", "Withdrawn"

    UNSEALED = ("peak_rate",)  # It follows from the logged rates, for a whole study at once.

    study = models.ForeignKey(Study, models.PROTECT, related_name="cases", db_index=False)
    recording = models.OneToOneField(Recording, models.PROTECT, related_name="case")
    draw = models.FloatField(help_text="The case's one random number, for spot checks.")
    peak_rate = models.FloatField(help_text="The highest spot-check rate it has been exposed to.")
    state = models.CharField(max_length=10, choices=State)
    reason = models.CharField(max_length=20, choices=REASONS)
    prediction = models.ForeignKey(Prediction, models.PROTECT, related_name="+")
    corrected = models.ForeignKey(
        Prediction,
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="From an expert's latest correction. It is shown, but never routed or counted.",
    )
    verdict = models.OneToOneField("Verdict", models.PROTECT, null=True, related_name="+")
    reads_wanted = models.PositiveSmallIntegerField(default=0, help_text="0 until it is read.")
    signed = models.BooleanField(default=False, help_text="Whether the present decision is.")
    assigned_to = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")

    # Copied from the recording, the prediction and the verdict, so that lists need no joins.
    kind = models.CharField(max_length=20)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="cases")
    predicted = models.CharField(max_length=40, blank=True)
    confidence = models.FloatField(null=True)
    risk = models.FloatField(null=True, help_text="The probability of anything but `control`.")
    model_version = models.CharField(max_length=60)
    fitted = models.BooleanField(default=False)
    answer = models.CharField(max_length=40, blank=True)
    mode = models.CharField(max_length=20, choices=ReadingMode, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["study", "state", "id", "assigned_to"], name="case_queue"),
            models.Index(
                fields=["study", "kind", "model_version", "state", "signed"], name="case_by_kind"
            ),
            models.Index(fields=["study", "confidence"], name="case_by_confidence"),
            models.Index(fields=["study", "reason"], name="case_by_reason"),
        ]

    def __str__(self) -> str:
        return f"Case {self.short_id}"

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.study_id, self.recording_id])

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.kind]

    @property
    def shown(self) -> Prediction:
        return self.corrected or self.prediction

    @property
    def evidence(self) -> dict[str, Any]:
        return self.assessment.with_height(self.shown.evidence, self.participant.height_m)

    @property
    def decision(self) -> str | None:
        """The experts' label where there is one, else the model's: provisional until signed."""
        return self.answer or (self.predicted if self.state == self.State.ACCEPTED else None)

    @property
    def is_provisional(self) -> bool:
        return self.state == self.State.ACCEPTED and not self.signed

    def set_prediction(self, prediction: Prediction) -> None:
        self.prediction, self.predicted = prediction, prediction.label
        self.confidence, self.fitted = prediction.confidence, prediction.fitted
        self.model_version = prediction.model_version
        healthy = prediction.probabilities.get("control")
        self.risk = None if healthy is None else 1 - healthy

    def set_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.answer, self.mode = (verdict.label, verdict.mode) if verdict else ("", "")


class Routing(SealedRow):
    """One application of the triage rule. Append-only."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="routings")
    prediction = models.ForeignKey(Prediction, models.PROTECT, related_name="+")
    threshold = models.FloatField()
    spot_check_rate = models.FloatField()
    reason = models.CharField(max_length=20, choices=REASONS)

    def __str__(self) -> str:
        return f"Routing {self.short_id}"


class Lease(Row):
    """That an expert has a case on their screen, or is about to."""

    case = models.OneToOneField(Case, models.PROTECT, related_name="lease")
    expert = models.ForeignKey(Member, models.PROTECT, related_name="+")
    held = models.BooleanField(help_text="Otherwise it is only reserved.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Lease {self.short_id}"


class Sighting(SealedRow):
    """That a person has been shown this much of a case."""

    class Part(models.TextChoices):
        """What can be seen of a case apart from the reading modes."""

        VERDICTS = "verdicts"
        FIGURES = "figures"

    case = models.ForeignKey(Case, models.PROTECT, related_name="sightings", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    mode = models.CharField(max_length=20, choices=ReadingMode.choices + Part.choices)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "user", "mode"], name="seen_once")]

    def __str__(self) -> str:
        return f"Sighting {self.short_id}"


class Note(ErasableRow):
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Verdict(SealedRow):
    """One expert's answer to a case. Append-only."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="verdicts")
    routing = models.ForeignKey(Routing, models.PROTECT, related_name="+")
    expert = models.ForeignKey(User, models.PROTECT, related_name="verdicts")
    label = models.CharField(max_length=40)
    severity = models.FloatField(null=True)
    mode = models.CharField(max_length=20, choices=ReadingMode)
    shown = models.JSONField(default=list, help_text="The parts of the case that had been seen.")
    shown_prediction = models.ForeignKey(
        Prediction, models.PROTECT, null=True, related_name="+", help_text="After any correction."
    )
    note = models.OneToOneField(Note, models.PROTECT, null=True, related_name="+")
    amends = models.OneToOneField("self", models.PROTECT, null=True, related_name="amendment")
    asks_second_opinion = models.BooleanField(default=False)
    spent_s = models.FloatField(null=True)
    played_s = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Verdict {self.short_id}"

    @property
    def scale(self) -> Scale | None:
        return self.case.recording.assessment.severity_scales.get(self.label)
