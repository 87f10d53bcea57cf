"""Which lanes have a worker."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from reviewapp.analysis.jobs import LANES
from reviewapp.analysis.models import Worker


def report(worker_id: UUID, lane: str) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(id=worker_id, defaults={"lane": lane, "seen_at": now})
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()


def leave(worker_id: UUID) -> None:
    Worker.objects.filter(id=worker_id).delete()


def workers_by_lane() -> dict[str, int]:
    since = timezone.now() - timedelta(seconds=settings.JOB_LEASE_S)
    alive = Worker.objects.filter(seen_at__gt=since).values_list("lane").annotate(Count("id"))
    return dict.fromkeys(LANES, 0) | dict(alive)
