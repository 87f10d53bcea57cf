"""What a version of an expert's marks adds up to, and who may see it."""

from collections import Counter
from dataclasses import dataclass

from pipeline.annotations.files import FORMATS
from pipeline.annotations.marks import ABSENCES, CHECKED, Mark, per_second, spans
from reviewapp.annotations.models import Revision
from reviewapp.annotations.revisions import duration_ms, marks_at
from reviewapp.review import blinding
from reviewapp.review.models import Case, Sighting
from reviewapp.studies.models import Member

VERSIONS_LISTED = 10


@dataclass(frozen=True)
class Count:
    kind: str
    marks: int
    per_min: float


@dataclass(frozen=True)
class Summary:
    revision: Revision
    marks: list[Mark]
    counts: list[Count]
    """Rates are over the checked time. With none, they are over all of it, and so a floor."""
    regions: list[tuple[str, int]]
    checked_s: float
    free_s: int

    formats = FORMATS

    @property
    def earlier(self) -> list[Revision]:
        revision = self.revision
        own = revision.case.revisions.filter(expert=revision.expert_id, number__lt=revision.number)
        return list(own.defer("added", "removed").order_by("-number")[:VERSIONS_LISTED])


def summarise(revision: Revision | None) -> Summary | None:
    if revision is None or not (scheme := revision.case.recording.assessment.scheme):
        return None
    marks, end_ms = marks_at(revision), duration_ms(revision.case)
    checked = spans(mark for mark in marks if mark.kind == CHECKED)
    counted = checked or [(0, end_ms)]
    counted_ms = sum(end - start for start, end in counted)
    found = [mark for mark in marks if mark.kind not in ABSENCES]
    totals = Counter(mark.kind for mark in found)
    inside = Counter(m.kind for m in found if any(a <= m.start_ms < b for a, b in counted))
    return Summary(
        revision,
        marks,
        [Count(kind, totals[kind], 60_000 * inside[kind] / counted_ms) for kind in scheme.kinds],
        Counter(mark.region for mark in found if mark.region).most_common(),
        checked_s=counted_ms / 1000 if checked else 0,
        free_s=per_second(marks, end_ms // 1000).count(False),
    )


def may_see_colleagues(member: Member, case: Case) -> bool:
    """A colleague's marks are as telling as their verdict, and are put on record like one."""
    if member.is_expert and case.state == Case.State.WAITING:
        return False
    has_read = case.verdicts.filter(expert=member.user).exists()
    if allowed := has_read or member.is_coordinator or member.is_auditor:
        blinding.record_sightings(member, [case], Sighting.Part.VERDICTS)
    return allowed


def summaries_for(member: Member, case: Case) -> list[Summary]:
    """Each expert's newest version, as far as this member may see them."""
    revisions = case.revisions.select_related("expert").defer("added", "removed")
    newest = {revision.expert_id: revision for revision in revisions.order_by("number")}
    if set(newest) - {member.user_id} and not may_see_colleagues(member, case):
        newest = {expert: each for expert, each in newest.items() if expert == member.user_id}
    return list(filter(None, map(summarise, newest.values())))
