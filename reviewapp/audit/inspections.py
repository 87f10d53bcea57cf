"""The two checks that an auditor can ask a worker for. Neither changes a study's data."""

from collections.abc import Iterator
from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.files import local_copy, patiently
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job
from reviewapp.audit import log, witness
from reviewapp.audit.actions import Action
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.verification import verify
from reviewapp.studies.models import Member
from reviewapp.training.versions import file_with_hash

ROUNDING = 0.01  # Another processor rounds the networks' sums differently.


@log.writing()
def request_verification(auditor: Member, checkpoint: Checkpoint | None) -> None:
    study = auditor.study
    if checkpoint:
        witness.check_own(checkpoint)
    if study.jobs.filter(task=Job.Task.VERIFICATION, state__in=Job.ACTIVE).exists():
        raise InputError("under_way", "A verification is under way. Wait for it to end.")
    arguments = {"checkpoints": [asdict(checkpoint)] if checkpoint else []}
    jobs.enqueue(Job(study=study, task=Job.Task.VERIFICATION, arguments=arguments))
    log.append(Action.JOB_REQUESTED, study, auditor.user, study.id, task=Job.Task.VERIFICATION)


def perform_verification(job: Job, folder: Path, heartbeat: Progress) -> None:
    checkpoints = [Checkpoint(**each) for each in job.arguments["checkpoints"]]
    report = asdict(verify(checkpoints, heartbeat, files_of=job.study))
    with jobs.finishing(job, report):
        log.append(Action.VERIFIED, job.study, None, job.study_id, **report)


def perform_reproduction(job: Job, folder: Path, heartbeat: Progress) -> None:
    """Analyse the original again, with the model that made the case's prediction."""
    assert job.recording
    recording, stored = job.recording, job.recording.case.prediction
    source = local_copy(recording.file, folder, heartbeat)
    if (
        not source.exists()
        or patiently(lambda: sha256_of(source), lambda: heartbeat(0)) != recording.sha256
    ):
        raise InputError("changed", "The stored file is missing, or does not match its hash.")
    model = str(
        file_with_hash(job.study, recording.kind, stored.model_sha256, folder, heartbeat).path
    )
    again = run_child(
        Job.Task.ANALYSIS, recording.assessment, str(source), folder, heartbeat, model=model
    )
    fresh = again["prediction"]
    gaps = {
        name: max(differences(getattr(stored, name), fresh[name]), default=0.0)
        for name in ("label", "probabilities", "quality", "evidence")
    }
    agrees = max(gaps["label"], gaps["quality"], gaps["probabilities"]) <= ROUNDING
    result = {
        "outcome": "identical" if not any(gaps.values()) else "agrees" if agrees else "differs",
        "prediction": str(stored.id),
        "pipeline": again["pipeline_version"],
        "model": fresh["model_version"],
        "changed": [name for name, gap in gaps.items() if gap],
        "largest_change_in_probability": min(gaps["probabilities"], 1),
    }
    with jobs.finishing(job, result):
        log.append(Action.REPRODUCED, recording, None, job.study_id, **result)


def differences(one: Any, other: Any) -> Iterator[float]:
    """Between the numbers of two JSON values. Any other difference is infinite."""
    match one, other:
        case dict(), dict() if one.keys() == other.keys():
            for key in one:
                yield from differences(one[key], other[key])
        case list(), list() if len(one) == len(other):
            for pair in zip(one, other, strict=True):
                yield from differences(*pair)
        case int() | float(), int() | float():
            yield abs(one - other)
        case _ if one != other:
            yield inf
