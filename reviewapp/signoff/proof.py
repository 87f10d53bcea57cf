"""The checks that a model version has had in a study."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from models.evaluation.hybrid import OTHER, UNASSESSABLE
from models.evaluation.proof import Check
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review.consensus import agreed
from reviewapp.review.models import Routing, Verdict
from reviewapp.review.triage import CONFIDENT, Reason
from reviewapp.studies.models import ReadingMode, Study


def checks_of(study: Study, kind: str, model_version: str) -> list[Check]:
    """Each participant's first confident case, if a reference or a blinded spot check judges it.

    Routings are read, not cases, so that pulling a wrong case into review does not hide it.
    """
    confident = Routing.objects.filter(
        case__study=study,
        case__recording__kind=kind,
        prediction__model_version=model_version,
        reason__in=CONFIDENT,
    )
    blinded: defaultdict[UUID, list[str]] = defaultdict(list)
    spot_checks = Verdict.objects.filter(routing__in=confident.filter(reason=Reason.SPOT_CHECK))
    spot_checks = spot_checks.exclude(mode=ReadingMode.ASSISTED).order_by("created_at")
    for case, label in spot_checks.values_list("case", "label"):
        blinded[case].append(label)

    checks: dict[UUID, Check | None] = {}
    for participant, reference, case, predicted, decision in confident.order_by(
        "created_at"
    ).values_list(
        "case__recording__participant",
        "case__recording__participant__reference",
        "case",
        "prediction__label",
        "case__verdict__label",
    ):
        if reference:
            truth: str | None = reference if reference in ASSESSMENTS[kind].labels else OTHER
        else:
            truth = _spot_checked(predicted, blinded[case], decision)
        checks.setdefault(participant, Check(predicted, truth) if truth else None)
    return [check for check in checks.values() if check]


def _spot_checked(predicted: str, blinded: Sequence[str], decision: str | None) -> str | None:
    """An amendment, made with the prediction in view, can only count against the model."""
    if not blinded or decision is None:
        return None
    truth = agreed(blinded, reads_wanted=1) if decision == predicted else decision
    return None if truth == UNASSESSABLE else truth
