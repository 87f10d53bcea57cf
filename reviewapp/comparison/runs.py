"""Asking for a comparison, and a worker's part in it."""

import json
from collections import Counter
from pathlib import Path

from pipeline.errors import InputError
from pipeline.tables.limits import MAX_ROWS
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.comparison.cohort import TRUE_LABEL, labelled, open_to
from reviewapp.comparison.models import Comparison
from reviewapp.rows import Hex
from reviewapp.studies.models import Member


def people_by_label(member: Member, kind: str) -> dict[str, int]:
    """Among as many recordings as a comparison takes."""
    cases = labelled(open_to(member), kind).values_list(TRUE_LABEL, Hex("participant"))
    return dict(sorted(Counter(label for label, _ in set(cases[:MAX_ROWS])).items()))


def is_enough(people: dict[str, int]) -> bool:
    return len(people) >= 2 and min(people.values()) >= 2


@log.writing()
def request_comparison(member: Member, kind: str) -> Comparison:
    """Queue a comparison, unless one of this kind is under way."""
    study = member.study
    if under_way := study.comparisons.filter(kind=kind, job__state__in=Job.ACTIVE).first():
        return under_way
    if not is_enough(people_by_label(member, kind)):
        raise InputError(
            "too_few", "A comparison takes two labels, with two people or more in each."
        )
    cases = labelled(open_to(member), kind).only("id")
    if len(cases) > MAX_ROWS:
        raise InputError("too_large", f"A comparison takes at most {MAX_ROWS:,} recordings.")
    job = Job(study=study, task=Job.Task.COMPARISON)
    jobs.enqueue(job)
    comparison = study.comparisons.create(kind=kind, job=job)
    comparison.cases.set(cases)
    log.append(
        Action.COMPARISON_ASKED,
        comparison,
        member.user,
        study.id,
        wrote=[comparison],
        cases=len(cases),
    )
    return comparison


def perform_comparison(job: Job, folder: Path, heartbeat: Progress) -> None:
    comparison = job.comparison
    assessment = comparison.assessment
    cases = labelled(comparison.cases.order_by("id"), comparison.kind)
    rows = cases.values_list("participant", TRUE_LABEL, "prediction__evidence")
    records = [
        (str(person), label, assessment.measures(evidence))
        for person, label, evidence in rows.iterator(chunk_size=100)
    ]
    (folder / "records.json").write_text(json.dumps(records))
    answer = run_child(job.task, assessment, "records.json", folder, heartbeat)
    comparison.figures = json.loads(Path(answer["path"]).read_text())
    with jobs.finishing(job):
        comparison.save(update_fields=["figures"])
        log.append(Action.COMPARED, comparison, None, job.study_id, wrote=[comparison])
