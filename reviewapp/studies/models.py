from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.review.triage import DEFAULT_SPOT_CHECK_RATE, DEFAULT_THRESHOLD
from reviewapp.rows import ErasableRow, Row


class Role(models.TextChoices):
    COORDINATOR = "coordinator"
    EXPERT = "expert"
    AUDITOR = "auditor"


class ReadingMode(models.TextChoices):
    """What an expert is shown before the verdict, from least to most."""

    BLIND = "blind"
    MEASUREMENTS = "measurements"
    ASSISTED = "assisted"


class Study(ErasableRow):
    name = models.CharField(max_length=100)
    threshold = models.FloatField(default=DEFAULT_THRESHOLD)
    spot_check_rate = models.FloatField(default=DEFAULT_SPOT_CHECK_RATE)
    reading_mode = models.CharField(
        max_length=20, choices=ReadingMode, default=ReadingMode.MEASUREMENTS
    )
    reads_per_case = models.PositiveSmallIntegerField(default=1)
    is_demo = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Member(Row):
    """One account's roles in one study. With no roles left, it only records a former member."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    roles = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership")]

    def __str__(self) -> str:
        return str(self.user)

    @property
    def is_coordinator(self) -> bool:
        return Role.COORDINATOR in self.roles

    @property
    def is_expert(self) -> bool:
        return Role.EXPERT in self.roles

    @property
    def is_auditor(self) -> bool:
        return Role.AUDITOR in self.roles


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> "InvitationQuerySet":
        return self.filter(closed_at=None, expires_at__gt=timezone.now())


class Invitation(ErasableRow):
    study = models.ForeignKey(Study, models.PROTECT, related_name="invitations")
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    email = models.EmailField()
    roles = models.JSONField()
    token_digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email


class Participant(ErasableRow):
    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    code = models.CharField(max_length=64)
    age = models.PositiveSmallIntegerField(null=True, blank=True)
    sex = models.CharField(max_length=10, choices=Sex, blank=True)
    height_cm = models.FloatField(null=True, blank=True)
    matched_pair = models.CharField(max_length=64, blank=True)
    reference = models.CharField(max_length=40, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "study", Lower("code"), condition=~models.Q(code=""), name="one_code_per_study"
            )
        ]
        indexes = [models.Index(fields=["study", "code"], name="participant_by_code")]

    def __str__(self) -> str:
        return self.code

    @property
    def height_m(self) -> float | None:
        return self.height_cm and self.height_cm / 100
