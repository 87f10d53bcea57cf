"""The stretches whose annotation would teach a model most."""

from dataclasses import dataclass
from itertools import chain, product
from uuid import UUID

from django.db.models import QuerySet

from models.results import Stretch
from reviewapp.annotations.models import Revision
from reviewapp.assessments import ASSESSMENTS
from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.models import Member, ReadingMode
from reviewapp.training.cohort import IS_ANNOTATED, newest_marks

CONSIDERED, SUGGESTED = 60, 15
ALREADY_ANNOTATED = 0.5
"""What a stretch is worth, where the model can already learn from the same person."""


@dataclass(frozen=True)
class Suggestion:
    case: Case
    stretch: Stretch


def suggestions_for(member: Member) -> list[Suggestion]:
    """One for each participant, best first. They tell of the measurements, and so go on record."""
    pool = _considered(member)
    marks = newest_marks(pool)
    revisions = Revision.objects.filter(case__participant__in=[c.participant_id for c in pool])
    annotated = set(revisions.values_list("case__participant", flat=True).distinct())

    def worth(found: Suggestion) -> float:
        is_known = found.case.participant_id in annotated
        return found.stretch.doubt * (ALREADY_ANNOTATED if is_known else 1)

    found = []
    for case in pool:
        assessment, theirs = ASSESSMENTS[case.kind], list(chain(*marks[case.id]))
        if stretch := assessment.instructive(case.prediction.evidence, theirs):
            found.append(Suggestion(case, stretch))
    best = {each.case.participant_id: each for each in sorted(found, key=worth)}
    chosen = sorted(best.values(), key=worth, reverse=True)[:SUGGESTED]
    blinding.record_sightings(member, [each.case for each in chosen], Sighting.Part.FIGURES)
    return chosen


def _considered(member: Member) -> list[Case]:
    """A random few, the unannotated first. Asked for apart, each sort of case has an index."""
    cases = _open_to(member).order_by("id").values_list("id", flat=True)
    opened = Sighting.objects.filter(user=member.user).values("case")
    sorts = cases.filter(state=Case.State.WAITING), cases.filter(id__in=opened)
    ids: set[UUID] = set()
    for marked, sort in product((~IS_ANNOTATED, IS_ANNOTATED), sorts):
        ids.update(sort.filter(marked)[: CONSIDERED - len(ids)])
    present = Case.objects.filter(id__in=ids, participant__withdrawn_at=None)
    return list(present.select_related("prediction"))


def _open_to(member: Member) -> QuerySet[Case]:
    """Only cases that the expert can open, since to list another would say it was accepted."""
    kinds = [kind for kind, assessment in ASSESSMENTS.items() if assessment.scheme]
    cases = blinding.readable_cases(member).filter(kind__in=kinds)
    if member.study.reading_mode == ReadingMode.BLIND:
        return cases.filter(id__in=member.user.verdicts.values("case"))
    return cases
