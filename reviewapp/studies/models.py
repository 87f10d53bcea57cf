from django.db import models
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.review.triage import DEFAULT_SPOT_CHECK_RATE, DEFAULT_THRESHOLD
from reviewapp.rows import Document, ErasableRow, SealedRow
from reviewapp.studies import codes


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
    class OnWithdrawal(models.TextChoices):
        KEEP = "keep", "Keep what was collected, and stop"
        ERASE = "erase", "Erase everything of theirs"

    name = models.CharField(max_length=100)
    threshold = models.FloatField(default=DEFAULT_THRESHOLD)
    spot_check_rate = models.FloatField(default=DEFAULT_SPOT_CHECK_RATE)
    reading_mode = models.CharField(
        max_length=20, choices=ReadingMode, default=ReadingMode.MEASUREMENTS
    )
    reads_per_case = models.PositiveSmallIntegerField(default=1)
    on_withdrawal = models.CharField(max_length=10, choices=OnWithdrawal, default=OnWithdrawal.KEEP)
    is_demo = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Member(SealedRow):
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
    def open(self) -> InvitationQuerySet:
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
    key = models.TextField(editable=False, help_text="The code, however it is typed.")
    age = models.PositiveSmallIntegerField(null=True, blank=True)
    sex = models.CharField(max_length=10, choices=Sex, blank=True)
    height_cm = models.FloatField(null=True, blank=True)
    matched_pair = models.CharField(max_length=64, blank=True)
    reference = models.CharField(max_length=40, blank=True)
    withdrawn_at = models.DateTimeField(null=True, editable=False)
    is_erased = models.BooleanField(default=False, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "key"],
                condition=models.Q(is_erased=False),
                name="one_of_each_code",
            )
        ]
        indexes = [models.Index(fields=["study", "key"], name="participant_by_code")]

    def __str__(self) -> str:
        return f"Erased {self.short_id}" if self.is_erased else self.code

    key_of = staticmethod(codes.key_of)

    @property
    def height_m(self) -> float | None:
        return self.height_cm and self.height_cm / 100


class Bar(SealedRow):
    """The keyed digest of an erased participant's code or file, which may not come back."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="bars", db_index=False)
    digest = models.CharField(max_length=64, db_index=True)

    def __str__(self) -> str:
        return f"Bar {self.short_id}"


class Withdrawal(SealedRow):
    """The receipt of a withdrawal, which names nobody."""

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="withdrawals")
    recorded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    erased = models.BooleanField()
    receipt = Document()

    def __str__(self) -> str:
        return f"Withdrawal {self.short_id}"
