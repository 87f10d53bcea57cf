"""What `doctor` looks at. Each check says what it found, or raises."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from pipeline.errors import InputError
from pipeline.tracking.weights import SHA256, network_path, networks_folder
from reviewapp.analysis import broker
from reviewapp.analysis.models import Recording
from reviewapp.analysis.presence import workers_by_lane
from reviewapp.operations.databases import check_migrated

LOW_DISK_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Outcome:
    name: str
    ok: bool
    found: str
    remedy: str | None


def examine() -> list[Outcome]:
    outcomes = []
    for name, (check, remedy) in CHECKS.items():
        try:
            outcomes.append(Outcome(name, True, check(), None))
        except Exception as error:  # Each client library has errors of its own.
            cause = (str(error) or type(error).__name__).splitlines()[0]
            outcomes.append(Outcome(name, False, cause, remedy))
    return outcomes


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME).free


def _database() -> str:
    check_migrated()
    return f"{connection.display_name}, up to date"


def _broker() -> str:
    with broker.app.connection_for_write() as link:
        link.ensure_connection(max_retries=0)
        with link.SimpleQueue(f"doctor-{uuid4().hex}") as queue:
            queue.put("there")
            queue.get(timeout=5).ack()
            queue.queue.delete()
    return "Redis carries messages" if settings.REDIS_URL else "The folder carries messages"


def _storage() -> str:
    name = default_storage.save(f"doctor-{uuid4().hex}", ContentFile(b"there"))
    try:
        with default_storage.open(name) as file:
            file.read()
    finally:
        default_storage.delete(name)
    if Recording._meta.db_table in connection.introspection.table_names():
        sample = Recording.objects.exclude(file="").first()
        if sample and not default_storage.exists(str(sample.file.name)):
            raise InputError("other_store", "It lacks a file that the database lists.")
    return f"{settings.FILES_URL or settings.MEDIA_ROOT} can be written and read"


def _workers() -> str:
    check_migrated()
    workers = workers_by_lane()
    if missing := [lane for lane, count in workers.items() if not count]:
        raise InputError("no_worker", f"None is running for {' or '.join(missing)} jobs.")
    return ", ".join(f"{count} for {lane}" for lane, count in workers.items())


def _networks() -> str:
    for name in SHA256:
        network_path(name)
    return f"All match their hashes, in {networks_folder()}"


def _disk() -> str:
    found = f"{free_bytes() / 1e9:,.1f} GB free under {settings.HOME}"
    if free_bytes() < LOW_DISK_BYTES:
        raise InputError("disk_low", f"Only {found}.")
    return found


CHECKS: dict[str, tuple[Callable[[], str], str]] = {
    "database": (_database, "Check DATABASE_URL and its server. `motorlens serve` migrates."),
    "broker": (_broker, "Start Redis, or correct REDIS_URL. Without it, a folder is the broker."),
    "storage": (_storage, "Give every host the same FILES_URL, with the right to write there."),
    "workers": (_workers, "Run `motorlens serve`, or `motorlens worker LANE` for each lane."),
    "networks": (_networks, "With no network, give `fetch_networks` a wheel with --from."),
    "disk": (_disk, "Free some space, or move the data folder and set MOTORLENS_HOME."),
}
