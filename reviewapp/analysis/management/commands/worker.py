import os
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from threading import Event, Lock, Thread
from typing import Any
from uuid import uuid4

from celery.signals import setup_logging, worker_shutting_down
from django.conf import settings
from django.core.management import BaseCommand
from django.db import DatabaseError, close_old_connections

from reviewapp.accounts.digests import send_digests
from reviewapp.analysis import broker, jobs, presence
from reviewapp.analysis.broker import WAKE_TASK, app
from reviewapp.analysis.work import drain
from reviewapp.audit.witness import keep_checkpoint
from reviewapp.logs import keep_private
from reviewapp.operations.chores import ON_EVERY_HOST, Chore, do_each
from reviewapp.operations.statistics import keep_statistics

SWEEPS_PER_LEASE = 6
BACKGROUND_NICENESS = 10

stopping = Event()
working = Lock()


@app.task(name=WAKE_TASK)
def wake(lane: str) -> None:
    close_old_connections()
    with working:
        drain(lane, stopping)


@worker_shutting_down.connect
def stop(**kwargs: Any) -> None:
    stopping.set()


@setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone if this signal has a receiver."""


def sweep_until_stopped(lane: str) -> None:
    worker_id = uuid4()

    def wake_if_idle() -> None:
        """In case the message was lost."""
        if not working.locked() and jobs.queued_in(lane).exists():
            broker.wake(lane)

    chores: list[Chore] = [
        partial(presence.report, worker_id, lane),
        jobs.sweep,
        wake_if_idle,
        keep_checkpoint,
        keep_statistics,
        send_digests,
        *ON_EVERY_HOST,
    ]
    while not stopping.is_set():
        do_each(chores)
        stopping.wait(settings.JOB_LEASE_S / SWEEPS_PER_LEASE)
    # Once its job is handed back, a worker has nothing to save. Celery would take seconds more.
    with working:
        with suppress(DatabaseError):
            presence.leave(worker_id)
        os._exit(0)


class Command(BaseCommand):
    help = "Run one more Celery worker, which does one job at a time. `serve` starts one per lane."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("lane", choices=jobs.LANES)

    def handle(self, *args: Any, lane: str, **options: Any) -> None:
        keep_private()
        if lane != "analysis":
            os.nice(BACKGROUND_NICENESS)
        Thread(target=sweep_until_stopped, args=(lane,), daemon=True).start()
        # Jobs run in a child process, so the worker needs no pool.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={lane}", *flags])
