"""The checks that a model version has had in a study."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from django.db.models import F, Q, Value

from models.evaluation.hybrid import OTHER, UNASSESSABLE
from models.evaluation.proof import Check
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.memo import until_changed
from reviewapp.columns import Columns
from reviewapp.review.consensus import agreed
from reviewapp.review.models import Case, Routing, Verdict
from reviewapp.review.triage import CONFIDENT, Reason
from reviewapp.studies.models import ReadingMode, Study

FIELDS = ("created_at", "participant", "id", "predicted", "answer")


def checks_of(study: Study, kind: str, model_version: str) -> list[Check]:
    return list(checked_cases(study, kind, model_version).values())


@until_changed
def checked_cases(study: Study, kind: str, model_version: str) -> dict[str, Check]:
    """Each participant's first confident case, if a reference or a blinded spot check judges it.

    Cases that have since been pulled into review or rescored count too, or wrong ones could hide.
    """
    cases = study.cases.filter(kind=kind).exclude(state=Case.State.WITHDRAWN)
    current = cases.filter(model_version=model_version, fitted=False)
    rescored = Routing.objects.filter(
        ~Q(prediction=F("case__prediction")),
        case__in=cases.exclude(model_version=model_version),
        reason__in=CONFIDENT,
        prediction__model_version=model_version,
        prediction__fitted=False,
    )
    now = Columns(current.filter(reason__in=[*CONFIDENT, Reason.PULLED]), *FIELDS)
    earlier = Columns(
        rescored, *(f"case__{name}" for name in FIELDS[:3]), "prediction__label", answer=Value("")
    )
    confident = sorted(now.rows() + earlier.rows(), key=itemgetter(0))

    spot_checks = Verdict.objects.filter(case__in=current.filter(reason=Reason.SPOT_CHECK))
    reads = Columns(spot_checks.exclude(mode=ReadingMode.ASSISTED), "created_at", "case", "label")
    blinded = defaultdict(list)
    for _, case, label in sorted(reads.rows()):
        blinded[case].append(label)

    people = Columns(study.participants.filter(withdrawn_at=None), "id", "reference")
    unseen = dict(zip(people.texts("id"), people.texts("reference"), strict=True))
    labels, checks = ASSESSMENTS[kind].labels, {}
    for _, participant, case, predicted, decision in confident:
        if reference := unseen.pop(participant, None):
            checks[case] = Check(predicted, reference if reference in labels else OTHER)
        elif reference == "" and decision and case in blinded:
            truth = _spot_checked(predicted, blinded[case], decision)
            if truth and truth != UNASSESSABLE:
                checks[case] = Check(predicted, truth)
    return checks


def _spot_checked(predicted: str, blinded: Sequence[str], decision: str) -> str | None:
    """An amendment, made with the prediction in view, can only count against the model."""
    return agreed(blinded, reads_wanted=1) if decision == predicted else decision
