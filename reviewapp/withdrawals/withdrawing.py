"""Recording a withdrawal, as the study's setting says."""

from typing import Any

from django.db.models import Q
from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.models import Case, Lease
from reviewapp.studies.models import Participant, Withdrawal
from reviewapp.uploads import transfer
from reviewapp.withdrawals.erasure import blank_everything


@log.writing()
def withdraw(participant: Participant, actor: User, reason: str = "", *, erase: bool) -> Withdrawal:
    """Someone who has withdrawn with their data kept can still be erased later."""
    participant.refresh_from_db()
    if participant.is_erased or (participant.withdrawn_at and not erase):
        raise InputError("withdrawn", "This participant has withdrawn already.")
    study, receipt = participant.study, _beyond_reach(participant)

    active = Job.objects.filter(recording__participant=participant, state__in=Job.ACTIVE)
    receipt["stopped_jobs"] = len(active)
    for job in active:
        jobs.cancel(job, actor)
    for upload in study.uploads.filter(recording=None):
        if Participant.key_of(upload.metadata.get("code", "").strip()) == participant.key:
            transfer.discard(upload)
    Lease.objects.filter(case__participant=participant).delete()
    waiting = participant.cases.filter(state=Case.State.WAITING)
    cases = list(waiting)
    waiting.update(state=Case.State.WITHDRAWN, assigned_to=None)
    participant.withdrawn_at = participant.withdrawn_at or timezone.now()
    participant.save()

    withdrawal = Withdrawal(participant=participant, recorded_by=actor, erased=erase)
    blanked, removed, receipt["erased"] = blank_everything(participant) if erase else ([], [], {})
    withdrawal.receipt = receipt
    withdrawal.save()
    log.append(
        Action.ERASED if erase else Action.WITHDRAWN,
        participant,
        actor,
        study.id,
        wrote=[participant, withdrawal, *cases, *blanked],
        removed=removed,
        private={"reason": "" if erase else reason},
        about=participant,
        receipt=withdrawal.id,
    )
    if erase:
        arguments = {"withdrawal": str(withdrawal.id)}
        jobs.enqueue(Job(study=study, task=Job.Task.ERASURE, arguments=arguments))
    return withdrawal


def _beyond_reach(participant: Participant) -> dict[str, Any]:
    """What has been made of their data, and cannot be called back from here."""
    first = participant.recordings.order_by("created_at").first()
    exports = Entry.objects.filter(
        Q(subject_id=participant.study_id) | Q(subject_id__in=participant.cases.values("id")),
        study=participant.study,
        action=Action.EXPORTED,
        time__gte=first.created_at if first else timezone.now(),
    )
    return {
        "exports": list(exports.order_by("number").values_list("number", flat=True)),
        "models": [version.name for version in participant.model_versions.order_by("created_at")],
    }
