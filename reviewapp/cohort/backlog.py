"""How much work is left, and how long it should take."""

from dataclasses import dataclass
from statistics import fmean

from django.db.models import Count

from reviewapp.analysis.jobs import lane_of
from reviewapp.analysis.models import Job
from reviewapp.analysis.presence import workers_by_lane
from reviewapp.studies.models import Study

RECENT_JOBS = 30


@dataclass(frozen=True)
class Backlog:
    jobs: dict[str, int]
    """The study's unfinished ones, by task."""
    unstaffed: list[str]
    """The lanes that have no worker."""
    left_s: float | None
    """Until the analyses are done, other studies' included. None until one has been timed."""


def backlog_of(study: Study) -> Backlog:
    active = Job.objects.filter(state__in=Job.ACTIVE)
    jobs = dict(active.filter(study=study).values_list("task").annotate(count=Count("*")))
    workers = workers_by_lane()
    left_s = None
    if jobs.get(Job.Task.ANALYSIS) and (hands := workers[lane_of(Job.Task.ANALYSIS)]):
        ended = Job.objects.filter(task=Job.Task.ANALYSIS, ended_at__isnull=False)
        recent = ended.order_by("-ended_at").values_list("state", "started_at", "ended_at")
        took_s = [
            (end - start).total_seconds()
            for state, start, end in recent[:RECENT_JOBS]
            if state == Job.State.DONE and start and end
        ]
        if took_s:
            left_s = fmean(took_s) * active.filter(task=Job.Task.ANALYSIS).count() / hands
    return Backlog(jobs, [lane for lane, count in workers.items() if not count], left_s)
