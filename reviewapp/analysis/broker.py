"""The Celery application, on Redis or on a folder. Its one message means "look for a job"."""

import logging
import time
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError
from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

WAKE_TASK = "motorlens.wake"

logger = logging.getLogger(__name__)


class FolderChannel(filesystem.Channel):
    """kombu's own channel lets a reader see half a message, which kills the worker."""

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}.draft")
        draft.write_text(dumps(payload))
        draft.rename(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                text = path.read_text()
                path.unlink()  # Of two readers, only one gets past this line.
                return loads(text)
            except FileNotFoundError, ValueError:  # Taken, or emptied by a power cut.
                continue
        raise Empty


class FolderTransport(filesystem.Transport):
    Channel = FolderChannel
    polling_interval = 0.1


def _broker_settings() -> dict[str, Any]:
    if settings.REDIS_URL:
        options = {"global_keyprefix": "motorlens:", "socket_connect_timeout": 1}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    folders = ("data_folder_in", "data_folder_out", "control_folder")
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": f"{__name__}:FolderTransport",
        "broker_transport_options": dict.fromkeys(folders, str(settings.HOME / "broker")),
    }


app = Celery("motorlens")
app.conf.update(
    _broker_settings(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)


def wake(lane: str) -> None:
    """Tell a worker of the lane to look for jobs. If the broker is down, a later sweep will."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            app.send_task(WAKE_TASK, [lane], queue=lane, connection=connection, retry=False)
    except (OperationalError, OSError) as error:
        logger.warning("The broker cannot be reached, so jobs will wait: %s", error)
