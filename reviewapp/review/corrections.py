"""An expert's correction of what was measured: a new measurement on the same case.

The case keeps its routing and the model's own prediction, which is the one that accuracy counts:
otherwise a spot check would no longer stand for the cases that nobody corrects.
"""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from uuid import UUID

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.child import prediction_fields
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.files import local_copy, scratch_folder, storing
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.models import Member, ReadingMode
from reviewapp.training import versions


class OutdatedError(InputError):
    """The case has moved on since the expert looked at it."""


def correct_measurement(case: Case, expert: Member, basis: UUID, correction: Any) -> Job | None:
    """`basis` is the measurement that the expert was looking at.

    A correction for which the recording must be decoded again is left to the job that is returned.
    """
    _check(case, expert, basis)
    assessment = case.recording.assessment
    if assessment.needs_decoding(case.shown.evidence, correction):
        asked = {"expert": str(expert.id), "basis": str(basis), "correction": correction}
        if job := jobs.request(case.recording, Job.Task.CORRECTION, expert.user, **asked):
            return job
        raise InputError("under_way", "This recording is already being measured again.")
    with scratch_folder() as folder, case.shown.measurement.file.open("rb") as file:
        path = folder / "measurement.zip"
        assessment.correct(file, correction, path)
        _store(case, expert, basis, correction, path, log.writing())
    return None


def perform_correction(job: Job, folder: Path, heartbeat: Progress) -> None:
    assert job.recording
    recording, correction = job.recording, job.arguments["correction"]
    case, basis = recording.case, UUID(job.arguments["basis"])
    expert = job.study.members.get(id=job.arguments["expert"])
    try:
        _check(case, expert, basis)
        files = recording.file, case.shown.measurement.file
        source, earlier = (str(local_copy(file, folder, heartbeat)) for file in files)
        asked = {"earlier": earlier, "asked": correction}
        answer = run_child(job.task, recording.assessment, source, folder, heartbeat, **asked)
        _store(case, expert, basis, correction, Path(answer["path"]), jobs.finishing(job))
    except OutdatedError:  # Nothing failed, and a retry would not help.
        with jobs.finishing(job):
            return


def latest_job(case: Case) -> Job | None:
    return case.recording.jobs.filter(task=Job.Task.CORRECTION).first()


def _store(
    case: Case,
    expert: Member,
    basis: UUID,
    correction: Any,
    path: Path,
    transaction: AbstractContextManager[None],
) -> None:
    assessment = case.recording.assessment
    model = versions.file_in_use(case.study, case.kind, path.parent)
    fields, sha256 = prediction_fields(assessment, path, model), sha256_of(path)
    fields["fitted"] = versions.was_fitted(case.recording, model.sha256)
    with storing(path, "measurement", case.recording_id) as stored, transaction:
        _check(case, expert, basis)
        measurement = case.recording.measurements.create(
            file=stored,
            sha256=sha256,
            pipeline_version=assessment.pipeline_version,
            corrects_id=basis,
            corrected_by=expert.user,
        )
        case.corrected = measurement.predictions.create(**fields)
        case.save()
        log.append(
            Action.CORRECTED,
            case,
            expert.user,
            case.study_id,
            changed=sorted(correction),
            wrote=[case, measurement, case.corrected],
            model=fields["model_version"],
            prediction=case.corrected.id,
        )


def _check(case: Case, expert: Member, basis: UUID) -> None:
    case.refresh_from_db()
    if not expert.is_expert or expert.study_id != case.study_id:
        raise InputError("not_an_expert", "Only the study's experts correct measurements.")
    if blinding.reading_mode(expert, case) == ReadingMode.BLIND:
        raise InputError("blind", "This study is read without the measurements.")
    if case.state != Case.State.WAITING:
        raise OutdatedError("not_waiting", "This case has left the queue. Nothing was changed.")
    if case.shown.measurement_id != basis:
        message = "The measurement has been corrected since you opened it. Here is the newest."
        raise OutdatedError("stale", message)
