"""Applying the triage rule to cases. Everything here runs inside `log.writing()`."""

import math
from random import SystemRandom

from django.db.models import Q, QuerySet

from reviewapp.accounts.models import User
from reviewapp.analysis.models import Prediction, Recording
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import digest
from reviewapp.review.models import Case
from reviewapp.review.triage import Reason, sample, triage
from reviewapp.studies.models import Study

draw = SystemRandom().random


def open_case(recording: Recording, prediction: Prediction) -> Case:
    study = Study.objects.get(id=recording.study_id)  # Its settings now, not when the job began.
    rate = study.spot_check_rate
    case = Case(
        study=study, recording=recording, prediction=prediction, draw=draw(), peak_rate=rate
    )
    reason = triage(prediction.result, study.threshold, rate, case.draw)
    _route(case, reason, study.threshold, rate, actor=None)
    return case


def resample(study: Study, actor: User) -> None:
    """Hold the confident cases that have no verdict or signature against a new spot-check rate."""
    rate = study.spot_check_rate
    study.cases.filter(peak_rate__lt=rate).update(peak_rate=rate)
    joining = Q(reason=Reason.ACCEPTED, draw__lt=rate)
    leaving = Q(reason=Reason.SPOT_CHECK, draw__gte=rate)
    for case in study.cases.filter(joining | leaving, verdicts=None, signed=False):
        threshold = case.routings.latest("created_at").threshold
        _route(case, sample(rate, case.draw), threshold, rate, actor)


@log.writing()
def draw_spot_checks(accepted: QuerySet[Case], count: int, actor: User) -> int:
    """Raise the rate for these cases alone, by whole percents, until `count` more fall under it."""
    lowest = list(accepted.order_by("draw")[:count])
    if not lowest:
        return 0
    rate = (math.floor(100 * lowest[-1].draw) + 1) / 100
    first = lowest[0]
    sampled_alike = first.study.cases.filter(
        recording__kind=first.recording.kind,
        prediction__model_version=first.prediction.model_version,
    )
    sampled_alike.filter(peak_rate__lt=rate).update(peak_rate=rate)
    drawn = list(accepted.filter(draw__lt=rate))
    for case in drawn:
        _route(case, Reason.SPOT_CHECK, case.routings.latest("created_at").threshold, rate, actor)
    return len(drawn)


@log.writing()
def pull_into_review(case: Case, actor: User) -> None:
    """Send an accepted case to an expert. It was chosen, so it is no spot check."""
    case.refresh_from_db()
    if case.state == Case.State.ACCEPTED:
        last = case.routings.latest("created_at")
        _route(case, Reason.PULLED, last.threshold, last.spot_check_rate, actor)


def _route(case: Case, reason: Reason, threshold: float, rate: float, actor: User | None) -> None:
    case.reason, case.signed = reason, False
    case.state = Case.State.ACCEPTED if reason == Reason.ACCEPTED else Case.State.WAITING
    case.save()
    routing = case.routings.create(
        prediction_id=case.prediction_id, threshold=threshold, spot_check_rate=rate, reason=reason
    )
    log.append(
        Action.ROUTED,
        case,
        actor,
        case.study_id,
        routing=routing.id,
        state=case.state,
        threshold=threshold,
        spot_check_rate=rate,
        reason_digest=digest([reason, case.draw]),  # An auditor may also be a blinded expert.
    )
