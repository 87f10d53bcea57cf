"""What a worker does with a job that it has claimed."""

import logging
import math
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any

from pipeline.errors import InputError, naming_a_full_disk
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.files import local_copy, scratch_folder, storing
from reviewapp.analysis.ingest import Arrival, Details, add_recording
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job, Playback, Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.inspections import perform_reproduction, perform_verification
from reviewapp.comparison.runs import perform_comparison
from reviewapp.review.corrections import perform_correction
from reviewapp.review.models import Case
from reviewapp.review.routing import open_case, reroute
from reviewapp.training import versions
from reviewapp.training.rescoring import perform_rescoring
from reviewapp.training.runs import perform_training, perform_trial
from reviewapp.withdrawals.erasure import perform_erasure

RENEW_EVERY_S = 0.4

logger = logging.getLogger(__name__)


def drain(lane: str, stopping: Event) -> None:
    """Do the lane's jobs until none is left, or `stopping` is set."""
    while not stopping.is_set() and (job := jobs.claim(lane)):
        perform(job, stopping)


def perform(job: Job, stopping: Event) -> None:
    renewed_at = -math.inf

    def heartbeat(progress: float) -> None:
        nonlocal renewed_at
        if stopping.is_set():
            jobs.release(job)
        elif time.monotonic() - renewed_at < RENEW_EVERY_S:
            return
        jobs.renew(job, progress)
        folder.touch()  # Or hours of work that writes nothing would pass for abandoned.
        renewed_at = time.monotonic()

    try:
        with naming_a_full_disk(), scratch_folder() as folder:
            TASKS[job.task](job, folder, heartbeat)
    except jobs.LeaseLostError:
        pass
    except InputError as error:
        jobs.fail(job, error)
    except Exception:
        logger.exception("%s crashed on attempt %d.", job, job.attempts)
        jobs.interrupt(job)


def _analyse(job: Job, folder: Path, heartbeat: Progress) -> None:
    assert job.recording
    recording = job.recording
    source = str(local_copy(recording.file, folder, heartbeat))
    model = str(versions.file_in_use(job.study, recording.kind, folder, heartbeat).path)
    answer = run_child(job.task, recording.assessment, source, folder, heartbeat, model=model)
    path, version = Path(answer["path"]), answer["pipeline_version"]
    with storing(path, "measurement", recording.id, heartbeat) as stored, jobs.finishing(job):
        record_analysis(recording, stored, answer["sha256"], version, answer["prediction"])


def record_analysis(
    recording: Recording, file: str, sha256: str, pipeline_version: str, fields: dict[str, Any]
) -> Case:
    """Store a measurement and its prediction, and route the case, inside `log.writing()`."""
    measurement = recording.measurements.create(
        file=file, sha256=sha256, pipeline_version=pipeline_version
    )
    fitted = versions.was_fitted(recording, fields["model_sha256"])
    prediction = measurement.predictions.create(**fields, fitted=fitted)
    log.append(
        Action.ANALYSED,
        recording,
        None,
        recording.study_id,
        wrote=[measurement, prediction],
        pipeline=pipeline_version,
        model=prediction.model_version,
        prediction=prediction.id,  # Not the label: an auditor may also be an expert.
    )
    if case := Case.objects.filter(recording=recording).first():
        reroute(case, prediction)
        return case
    return open_case(recording, prediction)


def _copy_for_playback(job: Job, folder: Path, heartbeat: Progress) -> None:
    assert job.recording
    recording = job.recording
    source = str(local_copy(recording.file, folder, heartbeat))
    answer = run_child(job.task, recording.assessment, source, folder, heartbeat)
    if answer is None:
        with jobs.finishing(job):
            return
    path = Path(answer.pop("path"))
    with storing(path, "playback", recording.id, heartbeat) as stored, jobs.finishing(job):
        copy = Playback.objects.create(recording=recording, file=stored, **answer)
        log.append(Action.PLAYBACK_MADE, recording, None, job.study_id, wrote=[copy])


def _render_demo(job: Job, folder: Path, heartbeat: Progress) -> None:
    kind, file_name, code = (job.arguments[key] for key in ("kind", "file_name", "code"))
    answer = run_child(job.task, ASSESSMENTS[kind], file_name, folder, heartbeat)
    arrival = Arrival(Path(answer["path"]), file_name)
    details = Details(kind, code, answer["reference"], bulk=True)
    with jobs.finishing(job):
        add_recording(job.study, arrival, details, actor=None)


TASKS: dict[str, Callable[[Job, Path, Progress], None]] = {
    Job.Task.ANALYSIS: _analyse,
    Job.Task.CORRECTION: perform_correction,
    Job.Task.PLAYBACK: _copy_for_playback,
    Job.Task.DEMO: _render_demo,
    Job.Task.COMPARISON: perform_comparison,
    Job.Task.ERASURE: perform_erasure,
    Job.Task.TRAINING: perform_training,
    Job.Task.TRIAL: perform_trial,
    Job.Task.RESCORING: perform_rescoring,
    Job.Task.REPRODUCTION: perform_reproduction,
    Job.Task.VERIFICATION: perform_verification,
}
