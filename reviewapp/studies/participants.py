"""Adding and changing participants."""

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.codes import pair_names
from reviewapp.studies.models import Participant, Study
from reviewapp.studies.withdrawal import WITHDRAWN, check_open

FIELDS = ("code", "age", "sex", "height_cm", "matched_pair", "reference")


@log.writing()
def save_participant(participant: Participant, actor: User | None, reason: str = "") -> None:
    participant.key = Participant.key_of(participant.code)
    check_open(participant.study, participant.code)
    namesake = find(participant.study, participant.code)
    if namesake and namesake != participant:
        raise InputError("code_taken", f"The study already has a participant {namesake.code}.")
    stored = Participant.objects.filter(id=participant.id).first()
    if stored and stored.withdrawn_at:
        raise InputError("withdrawn", WITHDRAWN)
    if changed := log.changes(_values(stored) if stored else {}, _values(participant)):
        participant.save()
        log.append(
            Action.PARTICIPANT_CHANGED if stored else Action.PARTICIPANT_ADDED,
            participant,
            actor,
            participant.study_id,
            wrote=[participant],
            private=changed | {"reason": reason},
            about=participant,
            fields=list(changed),
        )


@log.writing()
def enrol(study: Study, code: str, reference: str, actor: User | None) -> Participant:
    """Find or add the participant with this code."""
    participant = with_code(study, code, reference)
    save_participant(participant, actor)
    return participant


def with_code(study: Study, code: str, reference: str) -> Participant:
    """The participant as enrolling would save them. A known diagnosis is never overwritten."""
    participant = find(study, code) or Participant(study=study, code=code)
    if reference and participant.reference not in ("", reference):
        raise InputError(
            "other_reference",
            f"{participant.code} has another reference diagnosis. Change it under Participants.",
        )
    participant.reference = participant.reference or reference
    return participant


def find(study: Study, code: str) -> Participant | None:
    return study.participants.filter(key=Participant.key_of(code), is_erased=False).first()


def pairs_in(study: Study) -> dict[str, str]:
    """The name of each participant's matched pair, by their key, for those who have one."""
    people = study.participants.filter(is_erased=False)
    return pair_names(dict(people.values_list("key", "matched_pair")))


def _values(participant: Participant) -> dict[str, object]:
    return {name: getattr(participant, name) for name in FIELDS}
