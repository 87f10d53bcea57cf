from django.db import models
from django.urls import reverse

from reviewapp.accounts.models import User
from reviewapp.assessments import ASSESSMENTS
from reviewapp.assessments.base import Assessment
from reviewapp.review.models import Case
from reviewapp.rows import Document, SealedRow
from reviewapp.studies.models import Participant, Study


class ModelVersion(SealedRow):
    """A model that a study trained or imported. It holds no one participant's values."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="model_versions")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=60, help_text="As a prediction's `model_version`.")
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    card = models.TextField()
    recipe = Document()
    imported = models.BooleanField(default=False)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    fitted_on = models.ManyToManyField(Participant, related_name="model_versions")
    figures = Document(default=dict, help_text="From cross-validation, as it was trained.")
    against = models.CharField(max_length=60, blank=True, help_text="The version then in use.")
    cases = models.ManyToManyField(Case, related_name="+", help_text="Those behind the figures.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_of_each_model")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model_version", args=[self.study_id, self.id])

    @property
    def assessment(self) -> Assessment:
        return ASSESSMENTS[self.kind]

    @property
    def steps(self) -> list[tuple[str, str]]:
        """For templates, where a stranger's step named "items" would hide the method."""
        return list(self.recipe.items())


class Trial(SealedRow):
    """A version beside the one in use, on the study's people whom neither was fitted on."""

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="trials")
    figures = Document()
    against = models.CharField(max_length=60)
    cases = models.ManyToManyField(Case, related_name="+")

    def __str__(self) -> str:
        return f"Trial {self.short_id}"


class Promotion(SealedRow):
    """That a version was put in use. A study's latest for each assessment is in force."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="promotions")
    kind = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    version = models.ForeignKey(
        ModelVersion,
        models.PROTECT,
        null=True,
        related_name="promotions",
        help_text="With none, the starter.",
    )
    promoted_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "number"], name="promotions_in_order")
        ]

    def __str__(self) -> str:
        return f"Promotion {self.short_id}"
