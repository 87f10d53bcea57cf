"""Changing an expert's marks, and rebuilding any version of them."""

from collections.abc import Collection, Iterable
from typing import Any

from pipeline.annotations.marks import Mark, merged
from pipeline.errors import InputError
from reviewapp.annotations.models import Revision
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.models import Case
from reviewapp.studies.models import Member

MAX_MARKS = 10_000


def latest(case: Case, expert: Member) -> Revision | None:
    return case.revisions.filter(expert=expert.user).order_by("number").last()


def marks_at(revision: Revision | None) -> list[Mark]:
    if revision is None:
        return []
    history = Revision.objects.filter(
        case=revision.case_id, expert=revision.expert_id, number__lte=revision.number
    )
    return marks_after(history.order_by("number").values_list("added", "removed"))


def marks_after(changes: Iterable[tuple[Any, Any]]) -> list[Mark]:
    """Replay what each revision added and removed."""
    marks: set[Mark] = set()
    for added, removed in changes:
        marks.difference_update(Mark(*mark) for mark in removed)
        marks.update(Mark(*mark) for mark in added)
    return sorted(marks)


def duration_ms(case: Case) -> int:
    return round(1000 * case.prediction.duration_s)


@log.writing()
def revise(
    case: Case,
    expert: Member,
    added: Collection[Mark],
    removed: Collection[Mark] = (),
    source: Revision.Source = Revision.Source.EDIT,
) -> Revision | None:
    """Store and log a change, and return the newest version. Sent twice, it makes one."""
    scheme, end_ms = case.recording.assessment.scheme, duration_ms(case)
    if not expert.is_expert or expert.study_id != case.study_id or scheme is None:
        raise InputError("not_annotatable", "This recording is not yours to annotate.")
    if Case.objects.filter(id=case.id, participant__withdrawn_at__isnull=False).exists():
        raise InputError("withdrawn", "This participant has withdrawn.")
    if not all(scheme.allows(m) and 0 <= m.start_ms < m.end_ms <= end_ms for m in added):
        raise InputError("bad_mark", "A mark needs a known kind, and a time within the recording.")
    last = latest(case, expert)
    before = set(marks_at(last))
    after = set(merged(before.difference(removed).union(added)))
    if after == before:
        return last
    if len(after) > MAX_MARKS:
        raise InputError("too_many", f"A recording can have at most {MAX_MARKS:,} marks.")
    revision = case.revisions.create(
        expert=expert.user,
        number=last.number + 1 if last else 1,
        source=source,
        added=sorted(after - before),
        removed=sorted(before - after),
    )
    log.append(
        Action.ANNOTATED,
        case,
        expert.user,
        case.study_id,
        revision=revision.id,
        version=revision.number,
        source=source,
        wrote=[revision],
    )
    return revision


@log.writing()
def restore(revision: Revision, expert: Member) -> None:
    """Make an earlier version the newest. Those in between stay."""
    present = marks_at(latest(revision.case, expert))
    revise(revision.case, expert, marks_at(revision), present, Revision.Source.RESTORE)
