"""Giving and amending verdicts, and the decision that they add up to."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from models.results import Scale
from pipeline.errors import InputError
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.labels import verdict_labels
from reviewapp.review import blinding
from reviewapp.review.consensus import agreed
from reviewapp.review.models import Case, Lease, Note, Verdict
from reviewapp.studies.models import Member, ReadingMode


@dataclass(frozen=True)
class Effort:
    """As the reader's browser timed it: with the case in view, and with its recording playing."""

    spent_s: float | None = None
    played_s: float | None = None


UNTIMED = Effort()


@log.writing()
def record_verdict(
    case: Case,
    expert: Member,
    label: str,
    note: str = "",
    severity: float | None = None,
    *,
    asks_second_opinion: bool = False,
    amends: UUID | None = None,
    effort: Effort = UNTIMED,
) -> Verdict:
    """Check, store and log an expert's answer. Sending the same one twice makes one verdict.

    An amendment names the expert's latest verdict, and its note is the reason for it.
    """
    case.refresh_from_db()
    if not expert.is_expert or expert.study_id != case.study_id:
        raise InputError("not_an_expert", "Only the study's experts give verdicts.")
    if case.participant.withdrawn_at:
        raise InputError("withdrawn", "This participant has withdrawn. Your answer was not saved.")
    if label not in verdict_labels(case.recording.kind):
        raise InputError("unknown_label", "That is not an answer to this assessment.")
    _check_severity(case.recording.assessment.severity_scales.get(label), severity)
    own = latest_verdict(case, expert)
    if own and (own.label, own.severity, own.amends_id) == (label, severity, amends):
        return own
    if amends:
        _check_amendment(own, amends, note)
    elif not blinding.open_to(expert).filter(id=case.id).exists():
        raise InputError("not_waiting", "This case has left the queue. Your answer was not saved.")
    if asks_second_opinion and not can_ask_second_opinion(case, expert):
        raise InputError("no_second_reader", "No other expert is left to give a second opinion.")

    mode = ReadingMode.ASSISTED if amends else blinding.reading_mode(expert, case)
    blinding.record_sightings(expert, [case], mode)
    verdict = case.verdicts.create(
        routing=case.routings.latest("created_at"),
        expert=expert.user,
        label=label,
        severity=severity,
        mode=mode,
        shown=blinding.shown(expert, case, mode),
        shown_prediction=case.shown,
        note=Note.objects.create(text=note) if note else None,
        amends=own,
        asks_second_opinion=asks_second_opinion,
        **asdict(effort),
    )
    if not case.reads_wanted:  # Fixed now, so that a later change of settings reopens nothing.
        case.reads_wanted = expert.study.reads_per_case
    if asks_second_opinion:
        case.reads_wanted = 2
    _settle(case)
    if not amends:
        Lease.objects.filter(case=case).delete()
    optional: dict[str, Any] = {"severity": severity, "amends": amends}
    log.append(
        Action.VERDICT_AMENDED if amends else Action.VERDICT_GIVEN,
        case,
        expert.user,
        case.study_id,
        wrote=[case, verdict, verdict.note],
        verdict=verdict.id,
        label={"from": own.label, "to": label} if own else label,
        mode=mode,
        shown=verdict.shown,
        measurement=case.shown.measurement_id,
        state=case.state,
        asks_second_opinion=asks_second_opinion,
        **asdict(effort),
        **{name: value for name, value in optional.items() if value is not None},
    )
    return verdict


def latest_verdict(case: Case, expert: Member) -> Verdict | None:
    return case.verdicts.filter(expert=expert.user).order_by("created_at").last()


def can_ask_second_opinion(case: Case, expert: Member) -> bool:
    """Whether a colleague could give one. The answer does not tell whether any has."""
    barred = {expert.user_id, *blinding.knowing_verdicts(case)}
    return any(m.is_expert and m.user_id not in barred for m in case.study.members.all())


def standing(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Each reader's latest verdict, in the order in which they first read."""
    in_order = sorted(verdicts, key=lambda verdict: verdict.created_at)
    return list({verdict.expert_id: verdict for verdict in in_order}.values())


def _check_amendment(own: Verdict | None, amends: UUID, reason: str) -> None:
    if own is None or own.id != amends:
        raise InputError("stale", "Your verdict has changed since. This amendment was not saved.")
    if not reason.strip():
        raise InputError("no_reason", "An amendment needs a reason.")


def _settle(case: Case) -> None:
    verdicts = standing(case.verdicts.all())
    label = agreed([verdict.label for verdict in verdicts], case.reads_wanted)
    case.set_verdict(next((each for each in reversed(verdicts) if each.label == label), None))
    case.state = Case.State.REVIEWED if case.verdict else Case.State.WAITING
    case.signed, case.assigned_to = False, None
    case.save()


def _check_severity(scale: Scale | None, severity: float | None) -> None:
    if severity is None:
        return
    if scale is None:
        raise InputError("no_scale", "That answer has no severity. Leave it empty.")
    if not scale.lowest <= severity <= scale.highest:
        raise InputError("off_scale", f"{scale.name} runs from {scale.lowest} to {scale.highest}.")
