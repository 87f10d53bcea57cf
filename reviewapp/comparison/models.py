from django.db import models
from django.urls import reverse

from reviewapp.analysis.models import Job
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.models import Case
from reviewapp.rows import Document, SealedRow
from reviewapp.studies.models import Study


class Comparison(SealedRow):
    """One run on the cases that were labelled when it was asked for."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="comparisons")
    kind = models.CharField(max_length=20)
    job = models.OneToOneField(Job, models.PROTECT, related_name="comparison")
    cases = models.ManyToManyField(Case, related_name="+")
    figures = Document(default=dict, help_text="As `compare --json` prints them.")

    def __str__(self) -> str:
        return f"Comparison {self.short_id}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.study_id, self.id])

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.kind]
