"""The checks that a model version has had in a study."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from django.db.models import F, Q
from numpy.typing import NDArray

from models.evaluation.hybrid import NO_LABEL, UNASSESSABLE, label_codes
from models.evaluation.proof import Check
from reviewapp.accuracy.table import answers_by_case, read_table
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit.memo import until_changed
from reviewapp.columns import Columns
from reviewapp.review.consensus import agreed
from reviewapp.review.models import Routing, Verdict
from reviewapp.review.triage import CONFIDENT, Reason
from reviewapp.studies.models import ReadingMode, Study

IDS_AT_ONCE = 10_000  # SQLite takes at most 32,766 values in a query.


def checks_of(study: Study, kind: str, model_version: str) -> list[Check]:
    return list(checked_cases(study, kind, model_version).values())


@until_changed
def checked_cases(study: Study, kind: str, model_version: str) -> dict[str, Check]:
    """Each participant's first confident case, if a reference or a blinded spot check judges it.

    Cases that have since been pulled into review or rescored count too, or wrong ones could hide.
    """
    assessment = ASSESSMENTS[kind]
    table = read_table(study, assessment)
    current = table.version.among(model_version)
    rescored = {} if current.all() else _rescored(study, kind, model_version)
    confident = current & ~table.outcomes.fitted & table.reason.among(*CONFIDENT, Reason.PULLED)
    rows = np.flatnonzero((confident | table.has_id(rescored)) & ~table.withdrawn)
    first = np.sort(rows[np.unique(table.outcomes.participant[rows], return_index=True)[1]])

    ids, found = table.ids[first], table.outcomes[first]
    drawn = (confident & table.reason.among(Reason.SPOT_CHECK))[first] & (found.verdict != NO_LABEL)
    blinded = _blinded_reads(ids[drawn & (found.reference == NO_LABEL)])
    name_of = {code: label for label, code in label_codes(list(assessment.labels)).items()}
    said = (found.predicted, found.reference, found.verdict)
    checks, check = {}, cache(Check)  # There are only a few different ones.
    for case, now, truth, decision in zip(
        ids, *(map(name_of.__getitem__, codes.tolist()) for codes in said), strict=True
    ):
        if case in blinded:
            truth = _spot_checked(now, blinded[case], decision) or ""
        if truth and truth != UNASSESSABLE:
            checks[case] = check(rescored.get(case, now), truth)
    return checks


def _rescored(study: Study, kind: str, model_version: str) -> dict[str, str]:
    """What the version confidently made of the cases that another has since taken over."""
    routings = Routing.objects.filter(
        ~Q(prediction=F("case__prediction")),
        case__in=study.cases.filter(kind=kind).exclude(model_version=model_version),
        reason__in=CONFIDENT,
        prediction__model_version=model_version,
        prediction__fitted=False,
    )
    found = Columns(routings, "case", "prediction__label")
    return dict(zip(found.texts("case"), found.texts("prediction__label"), strict=True))


def _blinded_reads(cases: NDArray[np.object_]) -> dict[str, list[str]]:
    blinded, labels = Verdict.objects.exclude(mode=ReadingMode.ASSISTED), dict[str, list[str]]()
    for start in range(0, len(cases), IDS_AT_ONCE):
        some = cases[start : start + IDS_AT_ONCE].tolist()
        labels |= answers_by_case(blinded.filter(case__in=some))
    return labels


def _spot_checked(predicted: str, blinded: Sequence[str], decision: str) -> str | None:
    """An amendment, made with the prediction in view, can only count against the model."""
    return agreed(blinded, reads_wanted=1) if decision == predicted else decision
