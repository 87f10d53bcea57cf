"""Writing to the hash chain, and reading it back."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.audit import seals
from reviewapp.audit.actions import Action
from reviewapp.audit.chain import Content, Head, Link, canonical
from reviewapp.audit.models import Annex, Entry
from reviewapp.rows import Hex, Row, SealedRow
from reviewapp.studies.models import Participant

ADVISORY_LOCK = int.from_bytes(b"motorlog")
ENTRIES_AT_ONCE = 5000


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
    action: Action,
    subject: Row | None,
    actor: User | None,
    study_id: UUID | None,
    /,
    *,
    wrote: Iterable[SealedRow | None] = (),
    removed: Iterable[SealedRow] = (),
    private: Mapping[str, object] | None = None,
    about: Participant | None = None,
    **details: Any,
) -> Entry:
    """Log a write from inside `writing()`, once it is saved. With no actor, MotorLens did it.

    `details` can never be erased. Codes, names and free text go in `private`, which is erased with
    the participant whom it is `about`.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("A log entry must share its transaction with the write it records.")
    last = head()
    annex = None
    if words := {name: value for name, value in (private or {}).items() if value}:
        annex = Annex.objects.create(entry_id=last.number + 1, participant=about, content=words)
    entry = Entry(
        number=last.number + 1,
        time=timezone.now(),
        actor=actor,
        study_id=study_id,
        action=action.value,
        subject_type=subject._meta.label_lower if subject else "",
        subject_id=subject.id if subject else None,
        details=canonical(details),
        seals=seals.as_text([*wrote, annex], removed),
        previous_hash=last.hash,
    )
    entry.hash = link_of(entry).due_hash
    entry.save(force_insert=True)
    return entry


def changes(before: Mapping[str, object], after: Mapping[str, object]) -> dict[str, Any]:
    """The earlier and the later value of whatever differs."""
    return {
        name: {"from": before.get(name), "to": value}
        for name, value in after.items()
        if value != before.get(name) and (name in before or value != "")
    }


def head() -> Head:
    return Head(*Entry.objects.order_by("number").values_list("number", "hash").last() or ())


def link_of(entry: Entry) -> Link:
    ids = (each and each.hex for each in (entry.study_id, entry.actor_id, entry.subject_id))
    return _link(*ids, *(getattr(entry, name) for name in _PLAIN))


def links_after(number: int) -> Iterator[Link]:
    """A batch at a time, so that no cursor or transaction stays open."""
    rows = Entry.objects.order_by("number").values_list(
        Hex("study"), Hex("actor"), Hex("subject_id"), *_PLAIN
    )
    while batch := [_link(*row) for row in rows.filter(number__gt=number)[:ENTRIES_AT_ONCE]]:
        yield from batch
        number = batch[-1].number


_PLAIN = ("number", "time", "action", "subject_type", "details", "seals", "previous_hash", "hash")


def _link(*values: Any) -> Link:
    time: datetime
    study, actor, subject, number, time, action, kind, details, sealed, previous, own = values
    spelled = time.isoformat(timespec="microseconds")
    content = Content(spelled, actor or "", action, kind, subject or "", details, sealed)
    return Link(number, study or "", content.digest, previous, own, content)
