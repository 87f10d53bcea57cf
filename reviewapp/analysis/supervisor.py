"""Keeping the web server and the workers running, and stopping them together."""

import fcntl
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError

from pipeline.errors import InputError
from pipeline.tracking.weights import ensure_networks
from reviewapp.analysis.jobs import LANES

GRACE_S = 8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    name: str
    arguments: Sequence[str]
    pass_fds: Sequence[int] = ()
    stop_signal: signal.Signals = signal.SIGTERM

    def start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", *self.arguments],
            cwd=settings.PACKAGE.parent,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # Only banners: what matters goes to standard error.
            pass_fds=self.pass_fds,
        )


WORKERS = [Service(f"{lane} worker", ["reviewapp", "worker", lane]) for lane in LANES]


class Supervisor:
    """Runs services for the length of a `with` block."""

    def __init__(self, services: Sequence[Service]) -> None:
        self.services = services
        self.stopping = False

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._stop)
        self.processes = [service.start() for service in self.services]
        return self

    def tend(self) -> bool:
        """Wait a moment and restart whatever has died. Return False once told to stop."""
        time.sleep(0.5)
        if self.stopping:
            return False
        for index, service in enumerate(self.services):
            if (status := self.processes[index].poll()) is not None:
                logger.warning("The %s ended with status %d. Restarting it.", service.name, status)
                self.processes[index] = service.start()
        return True

    def _stop(self, *received: object) -> None:
        self.stopping = True

    def __exit__(self, *exception: object) -> None:
        for service, process in zip(self.services, self.processes, strict=True):
            process.send_signal(service.stop_signal)
        deadline = time.monotonic() + GRACE_S
        for process in self.processes:
            try:
                process.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def prepare() -> None:
    """Fetch the networks and migrate, in turn with any other command that is starting."""
    with (settings.HOME / "start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            ensure_networks()
            call_command("migrate", verbosity=0)
        except InputError as error:
            raise CommandError(error.message) from error
        except OperationalError as error:
            cause = str(error).splitlines()[0]
            raise CommandError(f"The database cannot be opened: {cause}") from error
