"""What a coordinator can do to many recordings at once. Each returns how many it changed."""

from django.db.models import QuerySet

from reviewapp.accounts.models import User
from reviewapp.analysis import jobs
from reviewapp.analysis.models import Job, Recording
from reviewapp.review import routing
from reviewapp.review.models import Case
from reviewapp.studies.models import Member

MOST_AT_ONCE = 2000


def retry(recordings: QuerySet[Recording], actor: User) -> int:
    stopped = _jobs_of(recordings, Job.STOPPED)
    for job in stopped:
        jobs.retry(job, actor)
    return len({job.recording_id for job in stopped})


def cancel(recordings: QuerySet[Recording], actor: User) -> int:
    active = _jobs_of(recordings, Job.ACTIVE)
    for job in active:
        jobs.cancel(job, actor)
    return len({job.recording_id for job in active})


def reanalyse(recordings: QuerySet[Recording], actor: User) -> int:
    under_way = Job.objects.filter(task=Job.Task.ANALYSIS, state__in=Job.ACTIVE)
    idle = recordings.filter(participant__withdrawn_at=None).exclude(jobs__in=under_way)
    chosen = idle[:MOST_AT_ONCE]
    priority = Job.Priority.BULK if len(chosen) > 1 else Job.Priority.SINGLE
    return sum(bool(jobs.request(each, Job.Task.ANALYSIS, actor, priority)) for each in chosen)


def assign(recordings: QuerySet[Recording], expert: Member | None, actor: User) -> int:
    cases = Case.objects.filter(recording__in=recordings.order_by())
    return routing.assign(cases, expert, actor, MOST_AT_ONCE)


def _jobs_of(recordings: QuerySet[Recording], states: tuple[Job.State, ...]) -> list[Job]:
    open_ones = recordings.filter(participant__withdrawn_at=None).order_by()
    found = Job.objects.filter(recording__in=open_ones, state__in=states)
    return list(found.select_related("recording").order_by("recording")[: 2 * MOST_AT_ONCE])
