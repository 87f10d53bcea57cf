from datetime import date

from django.db import models
from django.urls import reverse
from django.utils import timezone

from models import results
from pipeline.quality import Finding
from reviewapp.accounts.models import User
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.rows import Document, ErasableRow, Row
from reviewapp.studies.models import Participant, Study


class Recording(ErasableRow):
    """An uploaded file, never altered, and the assessment that it was uploaded for."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="recordings", db_index=False)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="recordings")
    kind = models.CharField(max_length=20)
    file = models.FileField(max_length=200)
    file_name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    visit = models.CharField(max_length=64, blank=True)
    recorded_on = models.DateField(null=True)
    condition = models.CharField(max_length=100, blank=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_live = models.BooleanField(default=False, help_text="Made in the browser, with results.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "sha256", "kind"],
                condition=~models.Q(sha256=""),
                name="one_copy_per_study",
            )
        ]
        indexes = [
            models.Index(fields=["study", "created_at"], name="recording_by_time"),
            models.Index(fields=["study", "size_bytes"], name="recording_by_size"),
        ]

    def __str__(self) -> str:
        return f"Recording {self.short_id}"

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.study_id, self.id])

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.kind]

    @property
    def day(self) -> date:
        return self.recorded_on or self.created_at.date()

    @property
    def analysis_job(self) -> Job:
        return self._job(Job.Task.ANALYSIS)

    @property
    def playback_job(self) -> Job:
        return self._job(Job.Task.PLAYBACK)

    def _job(self, task: str) -> Job:
        return next(job for job in self.jobs.all() if job.task == task)  # Uses any prefetch.


class Playback(ErasableRow):
    """The copy that browsers play: upright, and without the original's metadata."""

    recording = models.OneToOneField(Recording, models.PROTECT, related_name="playback")
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    content_type = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"Playback copy {self.short_id}"

    @property
    def has_picture(self) -> bool:
        return self.content_type.startswith("video/")


class Measurement(ErasableRow):
    recording = models.ForeignKey(Recording, models.PROTECT, related_name="measurements")
    pipeline_version = models.CharField(max_length=40)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    corrects = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    corrected_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Measurement {self.short_id}"


class Prediction(ErasableRow):
    """A stored `Result`. The label is blank where the model could give none."""

    measurement = models.ForeignKey(Measurement, models.PROTECT, related_name="predictions")
    model_version = models.CharField(max_length=60)
    model_sha256 = models.CharField(max_length=64)
    fitted = models.BooleanField(default=False, help_text="On this participant, among others.")
    label = models.CharField(max_length=40, blank=True)
    confidence = models.FloatField(null=True)
    probabilities = Document(default=dict)
    duration_s = models.FloatField()
    quality = Document(default=list)
    evidence = Document(default=dict)
    explanation = Document(default=dict)

    def __str__(self) -> str:
        return f"Prediction {self.short_id}"

    @property
    def result(self) -> results.Result:
        return results.Result(
            self.duration_s,
            tuple(Finding(**finding) for finding in self.quality),
            results.Prediction(self.probabilities) if self.probabilities else None,
            self.evidence,
            self.explanation,
        )

    @property
    def ranking(self) -> list[tuple[str, float]]:
        return sorted(self.probabilities.items(), key=lambda item: -item[1])


class Job(Row):
    """Work for a worker. This row is the truth; a broker's message only says to look for one."""

    class Task(models.TextChoices):
        ANALYSIS = "analysis"
        CORRECTION = "correction"
        PLAYBACK = "playback"
        DEMO = "demo"
        COMPARISON = "comparison"
        TRAINING = "training"
        TRIAL = "trial"
        RESCORING = "rescoring"
        ERASURE = "erasure"
        VERIFICATION = "verification"
        REPRODUCTION = "reproduction"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Priority(models.IntegerChoices):
        SINGLE = 0
        BULK = 1

    ACTIVE = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    study = models.ForeignKey(Study, models.PROTECT, related_name="jobs", db_index=False)
    recording = models.ForeignKey(Recording, models.PROTECT, null=True, related_name="jobs")
    task = models.CharField(max_length=20, choices=Task)
    arguments = models.JSONField(default=dict)
    result = Document(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    priority = models.SmallIntegerField(choices=Priority, default=Priority.SINGLE)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_expires_at = models.DateTimeField(null=True)
    error_code = models.CharField(max_length=40, blank=True)
    error_message = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recording", "task"], name="one_job_each")]
        indexes = [
            models.Index(fields=["state", "task", "priority", "queued_at"], name="job_queue"),
            models.Index(fields=["study", "state", "task"], name="job_by_study"),
            models.Index(fields=["task", "ended_at"], name="job_by_end"),
        ]

    def __str__(self) -> str:
        return f"Job {self.short_id}"

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def left_s(self) -> float | None:
        """At the pace so far, once there has been enough of it to tell."""
        if self.started_at is None or self.progress < 0.05:
            return None
        return (timezone.now() - self.started_at).total_seconds() * (1 / self.progress - 1)


class Worker(Row):
    """A worker's latest sign of life."""

    lane = models.CharField(max_length=20)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Worker {self.short_id}"
