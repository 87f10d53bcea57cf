"""A job's life: queued, claimed under a lease, and then done, failed or queued again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.analysis.broker import wake
from reviewapp.analysis.models import Job, Recording
from reviewapp.audit import log
from reviewapp.audit.actions import Action

MAX_ATTEMPTS = 3
LONG_QUEUE = 20

# Each lane has its own workers, so that no prediction waits for a transcode. Within a lane, the
# task listed first goes first.
LANES = {
    "analysis": [Job.Task.CORRECTION, Job.Task.ANALYSIS],
    "media": [Job.Task.PLAYBACK, Job.Task.DEMO],
    "study": [
        Job.Task.ERASURE,
        Job.Task.COMPARISON,
        Job.Task.TRIAL,
        Job.Task.TRAINING,
        Job.Task.RESCORING,
        Job.Task.REPRODUCTION,
        Job.Task.VERIFICATION,
    ],
}


class LeaseLostError(Exception):
    """The job has been taken from this worker, so nothing that it made may be kept."""


def enqueue(job: Job) -> None:
    job.save()
    _wake_on_commit(job)


@log.writing()
def request(
    recording: Recording,
    task: Job.Task,
    actor: User,
    priority: Job.Priority = Job.Priority.SINGLE,
    **arguments: object,
) -> Job | None:
    """Queue one of a recording's jobs, anew if it has run before. None if it is under way."""
    if Recording.objects.filter(id=recording.id, participant__withdrawn_at__isnull=False).exists():
        raise InputError("withdrawn", "This participant has withdrawn, so nothing more is done.")
    earlier = Job.objects.filter(recording=recording, task=task)
    if earlier.filter(state__in=Job.ACTIVE).exists():
        return None
    job = Job(study_id=recording.study_id, recording=recording, task=task)
    job.priority, job.arguments = priority, arguments
    earlier.delete()
    enqueue(job)
    _log(Action.JOB_REQUESTED, job, actor)
    return job


def claim(lane: str) -> Job | None:
    """Take the lane's next job. Of workers that race for one, a single UPDATE matches."""
    for task in LANES[lane]:
        queued = Job.objects.filter(state=Job.State.QUEUED, task=task)
        while job := queued.order_by("priority", "queued_at").first():
            job.lease = uuid4()
            if queued.filter(id=job.id).update(
                state=Job.State.RUNNING,
                attempts=F("attempts") + 1,
                started_at=timezone.now(),
                lease=job.lease,
                lease_expires_at=_expiry(),
            ):
                job.refresh_from_db(fields=["state", "attempts"])
                return job
    return None


def renew(job: Job, progress: float, for_s: float = 0) -> None:
    if not _held(job).update(progress=progress, lease_expires_at=_expiry(for_s)):
        raise LeaseLostError


@contextmanager
def finishing(job: Job, result: dict[str, Any] | None = None) -> Iterator[None]:
    """The transaction in which a job's results, and the fact that it is done, commit together."""
    with log.writing():
        if not _end_lease(job, Job.State.DONE, result=result or {}):
            raise LeaseLostError
        yield


@log.writing()
def fail(job: Job, error: InputError) -> None:
    if _end_lease(job, Job.State.FAILED, error_code=error.code, error_message=error.message):
        _log(Action.JOB_FAILED, job, error=error.code)


@log.writing()
def interrupt(job: Job) -> None:
    """Queue a job again after its process died, unless that keeps happening."""
    if job.attempts >= MAX_ATTEMPTS:
        message = f"The work stopped unexpectedly, {job.attempts} times in a row."
        fail(job, InputError("crashed", message))
    elif _end_lease(job, Job.State.QUEUED):
        _log(Action.JOB_INTERRUPTED, job, attempt=job.attempts)


def release(job: Job) -> None:
    """Hand a job back as a worker shuts down. That is not the job's fault, so costs no attempt."""
    _end_lease(job, Job.State.QUEUED, attempts=job.attempts - 1)


@log.writing()
def retry(job: Job, actor: User) -> None:
    stopped = Job.objects.filter(
        id=job.id, state__in=Job.STOPPED, recording__participant__withdrawn_at=None
    )
    cleared = {"attempts": 0, "error_code": "", "error_message": "", "queued_at": timezone.now()}
    if stopped.update(state=Job.State.QUEUED, **cleared):
        _log(Action.JOB_RETRIED, job, actor)
        _wake_on_commit(job)


@log.writing()
def cancel(job: Job, actor: User) -> None:
    """A worker that has the job finds at its next heartbeat that it has lost the lease."""
    active = Job.objects.filter(id=job.id, state__in=Job.ACTIVE)
    if active.update(state=Job.State.CANCELLED, progress=0, lease=None, lease_expires_at=None):
        _log(Action.JOB_CANCELLED, job, actor)


def queued_in(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.QUEUED, task__in=LANES[lane])


def lane_of(task: str) -> str:
    return next(lane for lane, tasks in LANES.items() if task in tasks)


def sweep() -> None:
    """Recover the jobs that lost their worker."""
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_expires_at__lt=timezone.now())
    for job in expired:
        interrupt(job)


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, state=Job.State.RUNNING, lease=job.lease)


def _end_lease(job: Job, state: Job.State, **fields: object) -> bool:
    fields |= {"progress": 0, "lease": None, "lease_expires_at": None, "ended_at": timezone.now()}
    return bool(_held(job).update(state=state, **fields))


def _expiry(for_s: float = 0) -> datetime:
    return timezone.now() + timedelta(seconds=for_s or settings.JOB_LEASE_S)


def _wake_on_commit(job: Job) -> None:
    """Behind a long queue the workers are awake already, and messages would only pile up."""
    lane = lane_of(job.task)
    if queued_in(lane)[:LONG_QUEUE].count() < LONG_QUEUE:
        transaction.on_commit(partial(wake, lane), robust=True)


def _log(action: Action, job: Job, actor: User | None = None, **details: Any) -> None:
    log.append(action, job.recording or job.study, actor, job.study_id, task=job.task, **details)
