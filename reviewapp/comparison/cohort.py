"""Which cases a comparison takes, and who may see it.

Its counts by label would give away a waiting case's diagnosis. So a blinded expert's comparison
leaves out everyone with a waiting case, and they are not shown one that has any such person in it.
"""

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce, NullIf

from reviewapp.assessments import ASSESSMENTS
from reviewapp.comparison.models import Comparison
from reviewapp.review.blinding import is_blinded
from reviewapp.review.models import Case
from reviewapp.studies.models import Member
from reviewapp.training.models import ModelVersion, Trial

TRUE_LABEL = Coalesce(NullIf("participant__reference", Value("")), NullIf("answer", Value("")))
"""The reference diagnosis, or else the experts' verdict. Never the model's own answer."""


def labelled(cases: QuerySet[Case], kind: str) -> QuerySet[Case]:
    """The cases that could be measured, and that truly have one of the assessment's labels."""
    measured = cases.filter(kind=kind, participant__withdrawn_at=None).exclude(predicted="")
    return measured.alias(truth=TRUE_LABEL).filter(truth__in=list(ASSESSMENTS[kind].labels))


def open_to(member: Member) -> QuerySet[Case]:
    return member.study.cases.exclude(id__in=_unblinding(member))


def is_withheld(figures: Comparison | ModelVersion | Trial, member: Member) -> bool:
    waiting = figures.cases.filter(participant__cases__state=Case.State.WAITING)
    return is_blinded(member) and waiting.exists()


def _unblinding(member: Member) -> QuerySet[Case]:
    cases = member.study.cases
    waiting = cases.filter(state=Case.State.WAITING).values("participant")
    return cases.filter(participant__in=waiting) if is_blinded(member) else cases.none()
