"""Writing to the hash chain, and checking it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.audit.actions import Action
from reviewapp.audit.models import GENESIS, Entry, canonical
from reviewapp.rows import Row

ADVISORY_LOCK = int.from_bytes(b"motorlog")


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that has the log to itself. Every logged write happens inside one.

    Writers take turns from their first statement, so what one has checked still holds when it
    commits, and they cannot deadlock. SQLite's immediate transactions do that unasked.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        yield


def append(
    action: Action, subject: Row, actor: User | None, study_id: UUID | None, /, **details: object
) -> Entry:
    """Log a write from inside `writing()`. With no actor, MotorLens itself did it.

    Entries can never be erased: give codes, names and free text as `ErasableRow.digests`.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("A log entry must share its transaction with the write it records.")
    last = Entry.objects.order_by("number").values_list("number", "hash").last()
    number, previous_hash = last or (0, GENESIS)
    entry = Entry(
        number=number + 1,
        time=timezone.now(),
        actor=actor,
        study_id=study_id,
        action=action.value,
        subject_type=subject._meta.label_lower,
        subject_id=subject.id,
        details=canonical(details),
        previous_hash=previous_hash,
    )
    entry.hash = entry.compute_hash()
    entry.save(force_insert=True)
    return entry


@dataclass(frozen=True)
class ChainState:
    """How many entries hold from the start, the hash of the last, and whether more follow."""

    length: int
    head: str
    broken: bool


def check_chain() -> ChainState:
    length, head = 0, GENESIS
    for entry in Entry.objects.order_by("number").iterator():
        follows = (entry.number, entry.previous_hash) == (length + 1, head)
        if not follows or entry.hash != entry.compute_hash():
            return ChainState(length, head, broken=True)
        length, head = entry.number, entry.hash
    return ChainState(length, head, broken=False)
