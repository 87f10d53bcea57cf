import logging
import os
from argparse import ArgumentParser
from threading import Event, Lock, Thread
from typing import Any

from celery.signals import setup_logging, worker_shutting_down
from django.conf import settings
from django.core.management import BaseCommand
from django.db import close_old_connections

from reviewapp.analysis import jobs
from reviewapp.analysis.broker import WAKE_TASK, app
from reviewapp.analysis.files import clear_abandoned_scratch
from reviewapp.analysis.work import drain

SWEEPS_PER_LEASE = 6

logger = logging.getLogger(__name__)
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


def sweep_until_stopped() -> None:
    while not stopping.is_set():
        try:
            close_old_connections()
            jobs.sweep()
            clear_abandoned_scratch()
        except Exception:
            logger.exception("The sweep failed, and will be tried again.")
        stopping.wait(settings.JOB_LEASE_S / SWEEPS_PER_LEASE)
    # Once its job is handed back, a worker has nothing to save. Celery would take seconds more.
    with working:
        os._exit(0)


class Command(BaseCommand):
    help = "Run one more Celery worker, which does one job at a time. `serve` starts one per lane."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("lane", choices=jobs.LANES)

    def handle(self, *args: Any, lane: str, **options: Any) -> None:
        Thread(target=sweep_until_stopped, daemon=True).start()
        # Each job has a process of its own, so the worker needs no pool.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={lane}", *flags])
