"""A job's life: queued, claimed under a lease, and then done, failed or queued again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.analysis.broker import wake
from reviewapp.analysis.models import Job
from reviewapp.audit import log
from reviewapp.audit.actions import Action

MAX_ATTEMPTS = 3

# Each lane has its own workers, so that no prediction waits for a transcode. Within a lane, the
# task listed first goes first.
LANES = {
    "analysis": [Job.Task.ANALYSIS],
    "media": [Job.Task.PLAYBACK, Job.Task.DEMO, Job.Task.COMPARISON],
}


class LeaseLostError(Exception):
    """The job has been taken from this worker, so nothing that it made may be kept."""


def enqueue(job: Job) -> None:
    job.save()
    _wake_on_commit(job)


def claim(lane: str) -> Job | None:
    """Take the lane's next job. Of workers that race for one, a single UPDATE matches."""
    for task in LANES[lane]:
        queued = Job.objects.filter(state=Job.State.QUEUED, task=task)
        while job := queued.order_by("created_at").first():
            job.lease = uuid4()
            if queued.filter(id=job.id).update(
                state=Job.State.RUNNING,
                attempts=F("attempts") + 1,
                lease=job.lease,
                lease_expires_at=_expiry(),
            ):
                job.refresh_from_db(fields=["state", "attempts"])
                return job
    return None


def renew(job: Job, progress: float) -> None:
    if not _held(job).update(progress=progress, lease_expires_at=_expiry()):
        raise LeaseLostError


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """The transaction in which a job's results, and the fact that it is done, commit together."""
    with log.writing():
        if not _end_lease(job, Job.State.DONE):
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
    failed = Job.objects.filter(id=job.id, state=Job.State.FAILED)
    if failed.update(state=Job.State.QUEUED, attempts=0, error_code="", error_message=""):
        _log(Action.JOB_RETRIED, job, actor)
        _wake_on_commit(job)


def sweep() -> None:
    """Recover the jobs that lost their worker, and the lanes that lost their message."""
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_expires_at__lt=timezone.now())
    for job in expired:
        interrupt(job)
    for lane, tasks in LANES.items():
        active = Job.objects.filter(task__in=tasks, state__in=Job.ACTIVE)
        if set(active.values_list("state", flat=True).distinct()) == {Job.State.QUEUED}:
            wake(lane)


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, state=Job.State.RUNNING, lease=job.lease)


def _end_lease(job: Job, state: Job.State, **fields: object) -> bool:
    ended = _held(job).update(state=state, progress=0, lease=None, lease_expires_at=None, **fields)
    return bool(ended)


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_S)


def _wake_on_commit(job: Job) -> None:
    lane = next(lane for lane, tasks in LANES.items() if job.task in tasks)
    transaction.on_commit(partial(wake, lane), robust=True)


def _log(action: Action, job: Job, actor: User | None = None, **details: object) -> None:
    log.append(action, job.recording or job.study, actor, job.study_id, task=job.task, **details)
