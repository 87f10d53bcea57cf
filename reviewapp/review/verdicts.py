from models.results import Scale
from pipeline.errors import InputError
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.labels import verdict_labels
from reviewapp.review import blinding
from reviewapp.review.models import Case, Note, Verdict
from reviewapp.studies.models import Member


@log.writing()
def record_verdict(
    case: Case, expert: Member, label: str, note: str = "", severity: float | None = None
) -> Verdict:
    """Check, store and log an expert's answer. Sending the same one twice makes one verdict."""
    case.refresh_from_db()
    if not expert.is_expert or expert.study_id != case.study_id:
        raise InputError("not_an_expert", "Only the study's experts give verdicts.")
    if label not in verdict_labels(case.recording.kind):
        raise InputError("unknown_label", "That is not an answer to this assessment.")
    _check_severity(case.recording.assessment.severity_scales.get(label), severity)
    given = case.verdict
    if given and (given.expert, given.label, given.severity) == (expert.user, label, severity):
        return given
    if case.state != Case.State.WAITING:
        raise InputError("not_waiting", "This case has left the queue. Your answer was not saved.")

    mode = blinding.reading_mode(expert, case)
    blinding.record_sightings(expert, [case], mode)
    verdict = case.verdicts.create(
        routing=case.routings.latest("created_at"),
        expert=expert.user,
        label=label,
        severity=severity,
        mode=mode,
        note=Note.objects.create(text=note) if note else None,
    )
    case.verdict, case.state = verdict, Case.State.REVIEWED
    case.save()
    log.append(
        Action.VERDICT_GIVEN,
        case,
        expert.user,
        case.study_id,
        verdict=verdict.id,
        label=label,
        mode=mode,
        **({} if severity is None else {"severity": severity}),
        **(verdict.note.digests("text") if verdict.note else {}),
    )
    return verdict


def _check_severity(scale: Scale | None, severity: float | None) -> None:
    if severity is None:
        return
    if scale is None:
        raise InputError("no_scale", "That answer has no severity. Leave it empty.")
    if not scale.lowest <= severity <= scale.highest:
        raise InputError("off_scale", f"{scale.name} runs from {scale.lowest} to {scale.highest}.")
