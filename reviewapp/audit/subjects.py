"""The entries that tell of a case or a participant, including those that cover many at once."""

from uuid import UUID

from django.db.models import Q, QuerySet

from reviewapp.audit import seals
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.review.models import Case, Sighting
from reviewapp.signoff.models import SignedDecision
from reviewapp.studies.models import Member

LOOKED_AT = 100  # Another host's clock may be ahead.


def entries_about(member: Member, subjects: list[UUID]) -> list[int]:
    """Their numbers. A waiting case's earlier signature would tell an expert of its verdict."""
    cases = member.study.cases.filter(id__in=subjects)
    settled = cases.exclude(state=Case.State.WAITING) if member.is_expert else cases
    signatures = SignedDecision.objects.filter(case__in=settled).values_list("signature", flat=True)
    direct = Entry.objects.filter(subject_id__in=[*subjects, *signatures])
    numbers = set(direct.values_list("number", flat=True))
    for sighting in Sighting.objects.filter(case__in=cases):
        numbers.update(_entry_of(sighting).values_list("number", flat=True)[:1])
    return sorted(numbers)


def _entry_of(sighting: Sighting) -> QuerySet[Entry]:
    """It is among the first from the sighting's own time on, since writers take turns."""
    later = Entry.objects.filter(time__gte=sighting.created_at).order_by("time").values("number")
    its_own = Q(action=Action.SEEN, seals__contains=seals.key_of(sighting))
    return Entry.objects.filter(its_own, number__in=later[:LOOKED_AT])
