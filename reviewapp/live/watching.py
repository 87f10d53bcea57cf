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

from pipeline.errors import InputError
from reviewapp.analysis.files import scratch_folder
from reviewapp.live.watcher import publish
from reviewapp.training import versions
from reviewapp.training.models import ModelVersion
from reviewapp.uploads.models import Upload

# A rehearsal's watcher takes a moment to make way for the recording's.
WAIT_FOR_A_PLACE_S = 3
GLANCE_KEPT_S = 120


def start(upload: Upload, kind: str) -> None:
    upload.path.parent.mkdir(exist_ok=True)
    upload.path.touch()
    version = versions.in_use(upload.study, kind)
    alive = _lock(f"{upload.id}.alive")
    publish(_status_path(upload), "starting")
    Thread(target=_supervise, args=(upload, kind, version, alive), daemon=True).start()


def latest(upload: Upload) -> dict[str, Any]:
    """The `glance`, if any, and a `state`: starting, busy, watching, ended or failed."""
    is_alive = _is_locked(f"{upload.id}.alive")
    try:
        status: dict[str, Any] = json.loads(_status_path(upload).read_text())
    except FileNotFoundError:
        return {"state": "ended", "glance": None}
    has_died = not is_alive and status["state"] in ("starting", "watching")
    return status | {"state": "failed"} if has_died else status


def clear_old_glances() -> None:
    for path in _folder().iterdir():
        with suppress(FileNotFoundError):
            is_old = time.time() - path.stat().st_mtime > GLANCE_KEPT_S
            if is_old and path.suffix != ".place" and not _is_locked(f"{path.stem}.alive"):
                path.unlink()


def _supervise(upload: Upload, kind: str, version: ModelVersion | None, alive: IO[str]) -> None:
    with alive, scratch_folder() as folder, suppress(InputError):
        if not (place := _free_place()):
            publish(_status_path(upload), "busy")
            return
        with place:
            request = {
                "kind": kind,
                "model": str(versions.file_of(version, kind, folder).path),
                "source": str(upload.path),
                "status": str(_status_path(upload)),
                "max_lag_s": settings.LIVE_LAG_S,
                "with_results": upload.purpose == Upload.Purpose.LIVE,
            }
            command = [sys.executable, "-m", "reviewapp.live.watcher", json.dumps(request)]
            with subprocess.Popen(
                command, cwd=settings.PACKAGE.parent, stdin=subprocess.PIPE
            ) as child:
                child.wait()


def _free_place() -> IO[str] | None:
    deadline = time.monotonic() + WAIT_FOR_A_PLACE_S
    while time.monotonic() < deadline:
        for number in range(settings.LIVE_WATCHERS):
            with suppress(BlockingIOError):
                return _lock(f"{number}.place")
        time.sleep(0.05)
    return None


def _lock(name: str, mode: str = "w", how: int = fcntl.LOCK_EX) -> IO[str]:
    """Every web process sees a lock, and one that dies gives its own up."""
    file = (_folder() / name).open(mode)
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise
    return file


def _is_locked(name: str) -> bool:
    try:
        with suppress(FileNotFoundError):
            _lock(name, "r", fcntl.LOCK_SH).close()
    except BlockingIOError:
        return True
    return False


def _status_path(upload: Upload) -> Path:
    return _folder() / f"{upload.id}.json"


def _folder() -> Path:
    folder: Path = settings.HOME / "live"
    folder.mkdir(exist_ok=True)
    return folder
