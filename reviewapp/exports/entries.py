"""A study's recordings in the order of an export, with what the exporter may be told of each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from reviewapp.analysis.models import Recording
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.models import Member

RECORDINGS_AT_ONCE = 250


class Exported(NamedTuple):
    recording: Recording
    case: Case | None
    """None too while it is withheld from an exporter who is also a blinded expert."""


def exported(member: Member, *related: Any, **narrowed: object) -> Iterator[Exported]:
    """Everyone who has not been erased, by code and then by the time of upload."""
    recordings = member.study.recordings.filter(participant__is_erased=False, **narrowed)
    ids = list(recordings.order_by("participant__key", "created_at").values_list("id", flat=True))
    full = Recording.objects.filter(participant__is_erased=False).select_related(
        "participant", "case"
    )
    for start in range(0, len(ids), RECORDINGS_AT_ONCE):
        wanted = ids[start : start + RECORDINGS_AT_ONCE]
        found = full.prefetch_related(*related).in_bulk(wanted)
        cases = [each.case for each in found.values() if hasattr(each, "case")]
        disclosed = {case.recording_id: case for case in blinding.disclose(member, cases)}
        for recording in filter(None, map(found.get, wanted)):
            if case := disclosed.get(recording.id):
                case.participant = recording.participant
            yield Exported(recording, case)
