"""The study's cases as examples to learn from."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from models.learning.examples import Example
from pipeline.annotations.marks import Mark
from pipeline.types import Progress
from reviewapp.analysis.files import local_copy
from reviewapp.annotations.models import Revision
from reviewapp.annotations.revisions import marks_after
from reviewapp.assessments import ASSESSMENTS
from reviewapp.comparison.cohort import TRUE_LABEL, open_to
from reviewapp.review.models import Case
from reviewapp.review.triage import Reason
from reviewapp.studies.models import Member, Participant, Study
from reviewapp.studies.participants import pairs_in
from reviewapp.training.models import ModelVersion

MOST_RECORDINGS = 5000
IS_ANNOTATED = Exists(Revision.objects.filter(case=OuterRef("id")))


def teaching_cases(
    member: Member, kind: str, unknown_to: Collection[ModelVersion] = ()
) -> list[Case]:
    """Those with a true label or with marks. Past the limit: the annotated, then the newest."""
    assessment = ASSESSMENTS[kind]
    cases: QuerySet[Any] = (
        open_to(member)
        .filter(kind=kind, participant__withdrawn_at=None)
        .filter(prediction__measurement__pipeline_version=assessment.pipeline_version)
        .exclude(participant__in=Participant.objects.filter(model_versions__in=unknown_to))
        .annotate(truth=TRUE_LABEL, is_annotated=IS_ANNOTATED)
        .filter(Q(truth__in=list(assessment.labels)) | Q(is_annotated=True))
        .select_related("participant", "prediction__measurement")
        .defer("prediction__evidence")
    )
    return list(cases.order_by("-is_annotated", "-created_at")[:MOST_RECORDINGS])


def as_json(
    study: Study,
    cases: Collection[Case],
    current: ModelVersion | None,
    folder: Path,
    heartbeat: Progress,
) -> list[tuple[dict[str, Any], str]]:
    """Each case's example, and the path of its measurement, for the child process."""
    known = set(current.fitted_on.values_list("id", flat=True)) if current else set()
    marks, pairs = newest_marks(cases), pairs_in(study)
    rows = []
    for case in cases:
        heartbeat(0)
        person, truth = case.participant, vars(case)["truth"]
        example = Example(
            person=person.id.hex,
            label=truth if truth in ASSESSMENTS[case.kind].labels else None,
            pair=pairs.get(person.key, ""),
            weight=_weight(case),
            age=person.age,
            known_to_current=person.id in known,
            marks=tuple(marks[case.id]),
        )
        path = local_copy(case.prediction.measurement.file, folder, heartbeat)
        rows.append((asdict(example), str(path)))
    return rows


def _weight(case: Case) -> float:
    """A reference diagnosis is there whether or not the case was drawn, so it weighs 1."""
    was_drawn = case.reason == Reason.SPOT_CHECK and not case.participant.reference
    return 1 / case.peak_rate if was_drawn else 1


def newest_marks(cases: Collection[Case]) -> dict[UUID, list[tuple[Mark, ...]]]:
    """For each case, the present marks of each expert who has annotated it."""
    revisions = Revision.objects.filter(case__in=cases).order_by("case", "expert", "number")
    rows = revisions.values_list("case", "expert", "added", "removed").iterator()
    marks = defaultdict(list)
    for (case, _), history in groupby(rows, key=lambda row: row[:2]):
        marks[case].append(tuple(marks_after(row[2:] for row in history)))
    return marks
