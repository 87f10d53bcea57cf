"""What a load balancer and Prometheus ask. Neither answer says anything of a study or a person."""

from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from reviewapp.analysis.models import Job
from reviewapp.analysis.presence import workers_by_lane
from reviewapp.audit import log
from reviewapp.operations.checks import free_bytes
from reviewapp.review.models import Case
from reviewapp.studies.models import Study


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """Pages work without workers, so only the database decides the status."""
    try:
        return JsonResponse({"database": True, "workers": all(workers_by_lane().values())})
    except DatabaseError:
        return JsonResponse({"database": False}, status=HTTPStatus.SERVICE_UNAVAILABLE)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

    given = request.headers.get("Authorization", "")
    if not (
        settings.METRICS_TOKEN and constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}")
    ):
        raise Http404
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"motorlens_{name}", meaning, labels, registry=registry)

    workers = gauge("workers", "Workers that are alive", "lane")
    for lane, count in workers_by_lane().items():
        workers.labels(lane).set(count)
    jobs = gauge("jobs", "Jobs that are queued, running or failed", "state", "task")
    states = (*Job.ACTIVE, Job.State.FAILED)
    found = Job.objects.filter(state__in=states).values_list("state", "task")
    counts = {(state, task): n for state, task, n in found.annotate(count=Count("*"))}
    for state in states:
        for task in Job.Task:
            jobs.labels(state, task).set(counts.get((state, task), 0))
    oldest = Job.objects.filter(state=Job.State.QUEUED).aggregate(at=Min("queued_at"))["at"]
    waited_s = (timezone.now() - oldest).total_seconds() if oldest else 0
    gauge("oldest_queued_job_seconds", "How long it has waited").set(waited_s)
    waiting = Case.objects.filter(study__in=Study.objects.all(), state=Case.State.WAITING)
    gauge("cases_waiting", "Cases that wait for an expert").set(waiting.count())
    gauge("log_entries", "The length of the log").set(log.head().number)
    gauge("disk_free_bytes", "On the disk of this host's data folder").set(free_bytes())
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
