from pipeline.errors import InputError
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.labels import verdict_labels
from reviewapp.review import blinding
from reviewapp.review.models import Case, Note, Verdict
from reviewapp.studies.models import Member


@log.writing()
def record_verdict(case: Case, expert: Member, label: str, note: str = "") -> Verdict:
    """Check, store and log an expert's answer. Sending the same one twice makes one verdict."""
    case.refresh_from_db()
    if not expert.is_expert or expert.study_id != case.study_id:
        raise InputError("not_an_expert", "Only the study's experts give verdicts.")
    if label not in verdict_labels(case.recording.kind):
        raise InputError("unknown_label", "That is not an answer to this assessment.")
    if case.verdict and (case.verdict.expert, case.verdict.label) == (expert.user, label):
        return case.verdict
    if case.state != Case.State.WAITING:
        raise InputError("not_waiting", "This case has left the queue. Your answer was not saved.")

    mode = blinding.reading_mode(expert, case)
    blinding.record_sightings(expert, [case], mode)
    verdict = case.verdicts.create(
        routing=case.routings.latest("created_at"),
        expert=expert.user,
        label=label,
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
        **(verdict.note.digests("text") if verdict.note else {}),
    )
    return verdict
