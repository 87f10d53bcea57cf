"""Starting a `watcher` from a web process, and reading what it has seen."""

import fcntl
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any

from django.conf import settings

from reviewapp.live.watcher import publish
from reviewapp.uploads.models import Upload

# A rehearsal's watcher takes a moment to make way for the recording's.
WAIT_FOR_A_PLACE_S = 3
GLANCE_KEPT_S = 120


def start(upload: Upload, kind: str) -> None:
    upload.path.parent.mkdir(exist_ok=True)
    upload.path.touch()
    status = _status_path(upload)
    publish(status, "starting")
    request = {
        "kind": kind,
        "source": str(upload.path),
        "status": str(status),
        "max_lag_s": settings.LIVE_LAG_S,
        "with_results": upload.purpose == Upload.Purpose.LIVE,
    }
    Thread(target=_supervise, args=(request, status), daemon=True).start()


def latest(upload: Upload) -> str:
    """JSON with a `glance`, and a `state`: starting, busy, watching, ended or failed."""
    with suppress(FileNotFoundError):
        return _status_path(upload).read_text()
    return json.dumps({"state": "ended", "glance": None})


def clear_old_glances() -> None:
    for path in _folder().glob("*.glance.*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > GLANCE_KEPT_S:
                path.unlink()


def _supervise(request: dict[str, Any], status: Path) -> None:
    if not (place := _free_place()):
        return publish(status, "busy")
    command = [sys.executable, "-m", "reviewapp.live.watcher", json.dumps(request)]
    with (
        place,
        subprocess.Popen(command, cwd=settings.PACKAGE.parent, stdin=subprocess.PIPE) as child,
    ):
        if child.wait():
            publish(status, "failed")


def _free_place() -> IO[str] | None:
    """Locks count the watchers of all web processes, and a process that dies gives its own up."""
    deadline = time.monotonic() + WAIT_FOR_A_PLACE_S
    while time.monotonic() < deadline:
        for number in range(settings.LIVE_WATCHERS):
            place = (_folder() / f"place-{number}.lock").open("w")
            try:
                fcntl.flock(place, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                place.close()
            else:
                return place
        time.sleep(0.05)
    return None


def _status_path(upload: Upload) -> Path:
    return _folder() / f"{upload.id}.glance.json"


def _folder() -> Path:
    folder: Path = settings.HOME / "live"
    folder.mkdir(exist_ok=True)
    return folder
