"""What a worker does with a job that it has claimed."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.files import scratch_folder, sha256_of, storing
from reviewapp.analysis.ingest import Arrival, add_recording
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job, Playback, Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import digest
from reviewapp.comparison.runs import perform_comparison
from reviewapp.review.models import Case
from reviewapp.review.routing import open_case

logger = logging.getLogger(__name__)


def drain(lane: str, stopping: Event) -> None:
    """Do the lane's jobs until none is left, or `stopping` is set."""
    while not stopping.is_set() and (job := jobs.claim(lane)):
        perform(job, stopping)


def perform(job: Job, stopping: Event) -> None:
    def heartbeat(progress: float) -> None:
        if stopping.is_set():
            jobs.release(job)
        jobs.renew(job, progress)

    try:
        with scratch_folder() as folder:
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
    answer = run_child(job.task, recording.assessment, recording.file.path, folder, heartbeat)
    path = Path(answer["path"])
    sha256 = sha256_of(path)
    with storing(path, "measurements") as stored, jobs.finishing(job):
        record_analysis(recording, stored, sha256, answer["pipeline_version"], answer["prediction"])


def record_analysis(
    recording: Recording, file: str, sha256: str, pipeline_version: str, fields: dict[str, Any]
) -> Case:
    """Store a measurement and its prediction, and route the case, inside `log.writing()`."""
    measurement = recording.measurements.create(
        file=file, sha256=sha256, pipeline_version=pipeline_version
    )
    prediction = measurement.predictions.create(**fields)
    log.append(
        Action.ANALYSED,
        recording,
        None,
        recording.study_id,
        pipeline=pipeline_version,
        model=prediction.model_version,
        measurement_digest=sha256,
        prediction=prediction.id,
        prediction_digest=digest(fields),  # Not the label: an auditor may also be an expert.
    )
    return open_case(recording, prediction)


def _copy_for_playback(job: Job, folder: Path, heartbeat: Progress) -> None:
    assert job.recording
    recording = job.recording
    answer = run_child(job.task, recording.assessment, recording.file.path, folder, heartbeat)
    if answer is None:
        with jobs.finishing(job):
            return
    with storing(Path(answer["path"]), "playback") as stored, jobs.finishing(job):
        copy = Playback.objects.create(
            recording=recording, file=stored, content_type=answer["content_type"]
        )
        log.append(Action.PLAYBACK_MADE, recording, None, job.study_id, type=copy.content_type)


def _render_demo(job: Job, folder: Path, heartbeat: Progress) -> None:
    kind, file_name, code = (job.arguments[key] for key in ("kind", "file_name", "code"))
    answer = run_child(job.task, ASSESSMENTS[kind], file_name, folder, heartbeat)
    path = Path(answer["path"])
    arrival = Arrival(path, file_name, sha256_of(path))
    with jobs.finishing(job):
        add_recording(job.study, arrival, kind, code, answer["reference"], actor=None)


TASKS: dict[str, Callable[[Job, Path, Progress], None]] = {
    Job.Task.ANALYSIS: _analyse,
    Job.Task.PLAYBACK: _copy_for_playback,
    Job.Task.DEMO: _render_demo,
    Job.Task.COMPARISON: perform_comparison,
}
