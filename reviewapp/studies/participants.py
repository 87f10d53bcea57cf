"""Adding and changing participants."""

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.models import Participant, Study

FIELDS = ("code", "age", "sex", "height_cm", "matched_pair", "reference")


@log.writing()
def save_participant(participant: Participant, actor: User | None) -> None:
    namesake = _find(participant.study, participant.code)
    if namesake and namesake != participant:
        raise InputError("code_taken", f"The study already has a participant {namesake.code}.")
    stored = Participant.objects.filter(id=participant.id).first()
    before = stored.digests(*FIELDS) if stored else {}
    changed = dict(participant.digests(*FIELDS).items() - before.items())
    if changed:
        participant.save()
        action = Action.PARTICIPANT_CHANGED if stored else Action.PARTICIPANT_ADDED
        log.append(action, participant, actor, participant.study_id, **changed)


@log.writing()
def enrol(study: Study, code: str, reference: str, actor: User | None) -> Participant:
    """Find or add the participant with this code. A known diagnosis is never overwritten."""
    participant = _find(study, code) or Participant(study=study, code=code)
    if reference and participant.reference not in ("", reference):
        raise InputError(
            "other_reference",
            f"{participant.code} has another reference diagnosis. Change it under Participants.",
        )
    participant.reference = participant.reference or reference
    save_participant(participant, actor)
    return participant


def _find(study: Study, code: str) -> Participant | None:
    return study.participants.filter(code__iexact=code).first()
