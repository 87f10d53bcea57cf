"""Where a participant's code lives on, apart from their own row."""

from reviewapp.audit.models import Annex
from reviewapp.rows import SealedRow
from reviewapp.studies.codes import key_of
from reviewapp.studies.models import Participant
from reviewapp.studies.participants import pairs_in


def keys_of(participant: Participant) -> set[str]:
    """Their code's key, and those of their earlier codes that nobody else has been given."""
    annexes = Annex.objects.filter(participant=participant).values_list("content", flat=True)
    earlier = {key_of(said["code"]["to"]) for said in annexes if "code" in said}
    in_use = participant.study.participants.filter(key__in=earlier).values_list("key", flat=True)
    return earlier.difference(in_use) | {participant.key}


def rename_pair(participant: Participant, keys: set[str]) -> list[SealedRow]:
    """Give a matched pair that is named after them another name, and return the rows written."""
    pairs = pairs_in(participant.study)
    names = {pairs.get(participant.key), *(keys - {participant.key})}
    others = participant.study.participants.exclude(id=participant.id)
    partners = others.filter(key__in=[key for key, name in pairs.items() if name in names])
    written: list[SealedRow] = []
    if any(key_of(partner.matched_pair) in keys for partner in partners):
        written += partners
        partners.update(matched_pair=f"Pair {participant.short_id}")
    for annex in Annex.objects.filter(participant__in=partners):
        change = annex.content.get("matched_pair", {})
        if theirs := [side for side, pair in change.items() if key_of(pair or "") in keys]:
            change |= dict.fromkeys(theirs, f"Pair {participant.short_id}")
            annex.save()
            written.append(annex)
    return written
