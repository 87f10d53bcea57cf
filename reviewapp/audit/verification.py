"""Checking the chain, that the database still says what the log does, and the stored files.

It runs beside the writers, so whatever looks wrong is looked at again while they wait.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from hashlib import file_digest
from itertools import chain
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from pipeline.types import Progress, ignore_progress, part_of
from reviewapp.analysis.files import patiently
from reviewapp.audit import log, seals, witness
from reviewapp.audit.chain import FaultError, Head, checked
from reviewapp.audit.checkpoints import Checkpoint, held_to
from reviewapp.paging import batches
from reviewapp.rows import SealedRow
from reviewapp.studies.models import Study

FILES_AT_ONCE = min(os.cpu_count() or 1, 8)
DIFFERENCES = """
    SELECT key, max(logged), max(number) AS number FROM (
        SELECT key, seal, seal AS logged, number
        FROM (SELECT key, seal, max(number) AS number FROM logged GROUP BY key) WHERE seal != ''
        UNION ALL SELECT key, seal, '', NULL FROM present
    ) GROUP BY key HAVING count(*) != 2 OR min(seal) != max(seal) ORDER BY number NULLS LAST
"""


@dataclass
class Report:
    """How much held, and the first item that did not."""

    entries: int = 0
    last_hash: str = ""
    checkpoints: int = 0
    rows: int = 0
    files: int = 0
    bad_item: str | None = None
    problem: str | None = None

    def __str__(self) -> str:
        return f"{self.entries:,} log entries, {self.rows:,} rows and {self.files:,} files"


def verify(
    checkpoints: Sequence[Checkpoint] = (),
    progress: Progress = ignore_progress,
    files_of: Study | None = None,
) -> Report:
    report = Report()
    try:
        check_records(report, [*checkpoints, *witness.kept()], part_of(progress, 0, 0.5))
        _check_files(report, files_of, part_of(progress, 0.5, 1))
    except FaultError as fault:
        report.bad_item, report.problem = fault.item, str(fault)
    return report


def check_records(report: Report, checkpoints: Sequence[Checkpoint], progress: Progress) -> None:
    """The seals are compared in a temporary database, which keeps memory flat."""
    total = max(log.head().number, 1)

    def logged() -> Iterator[tuple[str, str, int]]:
        for link in held_to(checked(log.links_after(0), Head()), checkpoints):
            report.entries, report.last_hash = link.number, link.hash
            assert link.content
            for key, seal in seals.from_text(link.content.seals):
                yield key, seal, link.number
            if link.number % 1000 == 0:
                progress(0.5 * min(link.number / total, 1))
        report.checkpoints = len(checkpoints)

    def present() -> Iterator[tuple[str, str]]:
        for done, model in enumerate(sealed := _sealed_models()):
            for batch in batches(model._default_manager.all()):
                progress(0.5 + 0.5 * done / len(sealed))
                yield from seals.seals_of(batch)

    with closing(sqlite3.connect("", check_same_thread=False)) as ledger:
        ledger.executescript(
            "CREATE TABLE logged(key, seal, number); CREATE TABLE present(key, seal)"
        )
        ledger.executemany("INSERT INTO logged VALUES (?, ?, ?)", logged())
        report.rows = ledger.executemany("INSERT INTO present VALUES (?, ?)", present()).rowcount
        head = Head(report.entries, report.last_hash or Head().hash)
        since: dict[str, tuple[str, int]] = {}
        for key, seal, number in patiently(
            lambda: ledger.execute(DIFFERENCES), lambda: progress(1)
        ):
            progress(1)
            with log.writing():
                for link in checked(log.links_after(head.number), head):
                    assert link.content
                    head = Head(link.number, link.hash)
                    since |= {k: (s, link.number) for k, s in seals.from_text(link.content.seals)}
                _check_row(key, *since.get(key, (seal, number)))


def _check_row(key: str, logged: str, number: int | None) -> None:
    label, _, row_id = key.partition(":")
    model = apps.get_model(label)
    present = dict(seals.seals_of(model.objects.filter(id=row_id))).get(key, seals.REMOVED)
    if present == logged:
        return
    item = f"{model._meta.verbose_name} {row_id}"
    if number is None:
        raise FaultError(item, "is in the database, but no log entry accounts for it")
    raise FaultError(item, f"has been {'changed' if present else 'removed'} since entry {number}")


def _check_files(report: Report, study: Study | None, progress: Progress) -> None:
    shelves = list(rows_with_files(study))
    total = max(sum(rows.count() for rows in shelves), 1)
    with ExitStack() as stack:
        pool = ThreadPoolExecutor(FILES_AT_ONCE)
        stack.callback(pool.shutdown, cancel_futures=True)
        for batch in chain.from_iterable(map(batches, shelves)):
            files = batch.values_list("id", "file", "sha256")
            digests = [pool.submit(_stored_digest, name) for _, name, _ in files]
            while unread := wait(digests, timeout=1).not_done:
                progress((report.files + len(digests) - len(unread)) / total)
            for (row_id, name, due), digest in zip(files, digests, strict=True):
                found = digest.result()
                if found != due and batch.filter(id=row_id, file=name).exists():  # Or just erased.
                    item = f"the file of {batch.model._meta.verbose_name} {row_id.hex}"
                    raise FaultError(item, "does not match its hash" if found else "is missing")
                report.files += 1
            progress(report.files / total)


def _stored_digest(name: str) -> str | None:
    try:
        with default_storage.open(name) as file:
            return file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def _sealed_models() -> list[type[SealedRow]]:
    return [model for model in apps.get_models() if issubclass(model, SealedRow)]


def rows_with_files(study: Study | None = None) -> Iterator[QuerySet[Any]]:
    for model in _sealed_models():
        if hasattr(model, "file"):
            owner = "study" if hasattr(model, "study") else "recording__study"
            rows = model._default_manager.exclude(**{"file": ""})
            yield rows.filter(**{owner: study}) if study else rows
