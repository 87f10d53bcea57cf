"""Applying the triage rule to cases. Everything here runs inside `log.writing()`."""

import math
from random import SystemRandom

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.analysis.models import Prediction, Recording
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.blinding import could_read, record_sightings
from reviewapp.review.models import Case, Lease
from reviewapp.review.triage import Reason, sample, triage
from reviewapp.studies.models import Member, ReadingMode, Study

draw = SystemRandom().random


def open_case(recording: Recording, prediction: Prediction) -> Case:
    case = Case(study_id=recording.study_id, recording=recording, draw=draw())
    case.kind, case.participant_id = recording.kind, recording.participant_id
    _triage(case, prediction)
    if recording.is_live:  # Whoever made it has watched the model's results build up.
        recorder = recording.study.members.get(user=recording.uploaded_by)
        record_sightings(recorder, [case], ReadingMode.ASSISTED)
    return case


def reroute(case: Case, prediction: Prediction) -> bool:
    """Route a case on a new prediction, unless a person has had a say in it or is about to.

    A model that was fitted on the participant has only learned their answer, so it has no say.
    """
    case.refresh_from_db()
    if (
        prediction.fitted
        or case.state == Case.State.WITHDRAWN
        or case.participant.withdrawn_at
        or case.reason == Reason.PULLED
        or case.signed
        or case.corrected_id
        or case.reads_wanted
        or Lease.objects.filter(case=case, expires_at__gt=timezone.now()).exists()
    ):
        return False
    _triage(case, prediction)
    return True


def resample(study: Study, actor: User) -> None:
    """Hold the confident cases that have no verdict or signature against a new spot-check rate."""
    rate = study.spot_check_rate
    study.cases.filter(peak_rate__lt=rate).update(peak_rate=rate)
    joining = Q(reason=Reason.ACCEPTED, draw__lt=rate)
    leaving = Q(reason=Reason.SPOT_CHECK, draw__gte=rate)
    undecided = study.cases.filter(verdicts=None, signed=False, participant__withdrawn_at=None)
    for case in undecided.filter(joining | leaving):
        threshold = case.routings.latest("created_at").threshold
        _route(case, sample(rate, case.draw), threshold, rate, actor)


@log.writing()
def draw_spot_checks(accepted: QuerySet[Case], count: int, actor: User) -> int:
    """Raise the rate for these cases alone, by whole percents, until `count` more fall under it."""
    accepted = accepted.filter(participant__withdrawn_at=None)
    lowest = list(accepted.order_by("draw")[:count])
    if not lowest:
        return 0
    rate = (math.floor(100 * lowest[-1].draw) + 1) / 100
    study, model = lowest[0].study, lowest[0].model_version
    sampled_alike = study.cases.filter(kind=lowest[0].kind, model_version=model)
    sampled_alike.filter(peak_rate__lt=rate).update(peak_rate=rate)
    log.append(Action.RATE_RAISED, study, actor, study.id, model=model, spot_check_rate=rate)
    drawn = list(accepted.filter(draw__lt=rate))
    for case in drawn:
        _route(case, Reason.SPOT_CHECK, case.routings.latest("created_at").threshold, rate, actor)
    return len(drawn)


@log.writing()
def pull_into_review(case: Case, actor: User) -> None:
    """Send an accepted case to an expert. It was chosen, so it is no spot check."""
    case.refresh_from_db()
    if case.state == Case.State.ACCEPTED and not case.participant.withdrawn_at:
        last = case.routings.latest("created_at")
        _route(case, Reason.PULLED, last.threshold, last.spot_check_rate, actor)


@log.writing()
def assign(
    cases: QuerySet[Case], expert: Member | None, actor: User | None, most: int | None = None
) -> int:
    """Keep the next read of the waiting cases for one expert or, with none, open it to all."""
    waiting = cases.filter(state=Case.State.WAITING).exclude(assigned_to=expert)
    if expert:
        waiting = waiting.filter(id__in=could_read(expert))
    chosen = list(waiting[:most])
    for case in chosen:
        case.assigned_to = expert
        case.save(update_fields=["assigned_to"])
        to = expert and expert.user_id
        log.append(Action.ASSIGNED, case, actor, case.study_id, wrote=[case], expert=to)
    return len(chosen)


def _triage(case: Case, prediction: Prediction) -> None:
    study = Study.objects.get(id=case.study_id)  # Its settings now, not when the job began.
    case.peak_rate = rate = study.spot_check_rate
    case.set_prediction(prediction)
    reason = triage(prediction.result, study.threshold, rate, case.draw)
    _route(case, reason, study.threshold, rate, actor=None)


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
        wrote=[case, routing],  # The reason is only sealed: an auditor may be a blinded expert.
        routing=routing.id,
        state=case.state,
        threshold=threshold,
        spot_check_rate=rate,
    )
