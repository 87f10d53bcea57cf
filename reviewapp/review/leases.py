"""Handing out the queue, so that no two experts read a case at once.

An expert *holds* the case on their screen and *reserves* the one after it, which their browser
preloads. A reservation gives way to a colleague who has nothing else to read.
"""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.audit import log
from reviewapp.review.blinding import open_to
from reviewapp.review.models import Case, Lease
from reviewapp.studies.models import Member

LEASE_S = 180


@log.writing()
def take_next(expert: Member, after: UUID | None = None) -> Case | None:
    """Hold the case that follows `after`, or with none given, the one that was left off."""
    unfinished = open_to(expert).filter(id__in=_own(expert, held=True))
    case = (None if after else unfinished.first()) or _following(expert, after)
    if case:
        _lease(expert, case, held=True)
    return case


@log.writing()
def hold(expert: Member, case: Case) -> bool:
    """Take or renew the lease, unless the case is no longer this expert's to read."""
    free = _unheld(expert).filter(id=case.id).exists()
    if free:
        _lease(expert, case, held=True)
    return free


@log.writing()
def reserve_following(expert: Member, case: Case) -> Case | None:
    following = _following(expert, case.id)
    if following and not _live().filter(case=following).exclude(expert=expert).exists():
        _lease(expert, following, held=False)
    return following


def _following(expert: Member, after: UUID | None) -> Case | None:
    """Round the queue in the order of its random ids, which says nothing of any case."""
    cases = _unheld(expert).order_by("id")
    unreserved = cases.exclude(id__in=_live().exclude(expert=expert).values("case"))
    choices = [cases.filter(id__in=_own(expert, held=False))]
    if after:
        choices = [each.exclude(id=after) for each in choices]
        choices += [unreserved.filter(id__gt=after), unreserved.filter(id__lt=after)]
        choices += [cases.exclude(id=after)]
    else:
        choices += [unreserved, cases]
    return next(filter(None, (each.first() for each in choices)), None)


def _unheld(expert: Member) -> QuerySet[Case]:
    by_others = _live().filter(held=True).exclude(expert=expert)
    return open_to(expert).exclude(id__in=by_others.values("case"))


def _own(expert: Member, *, held: bool) -> list[UUID]:
    """A list, since with a join SQLite walks the whole queue."""
    return list(_live().filter(expert=expert, held=held).values_list("case", flat=True))


def _live() -> QuerySet[Lease]:
    return Lease.objects.filter(expires_at__gt=timezone.now())


def _lease(expert: Member, case: Case, *, held: bool) -> None:
    Lease.objects.filter(expert=expert, held=held).exclude(case=case).delete()
    expires_at = timezone.now() + timedelta(seconds=LEASE_S)
    Lease.objects.update_or_create(
        case=case, defaults={"expert": expert, "held": held, "expires_at": expires_at}
    )
