"""Scratch folders, and the move from one into storage."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import InterfaceError, OperationalError
from django.db.models.fields.files import FieldFile

from pipeline.types import Progress, ignore_progress

ABANDONED_AFTER_S = 60 * 60


class MovableFile(File):  # type: ignore[type-arg]
    """Django's file storage renames a file that has this method, where it would copy another."""

    def temporary_file_path(self) -> str:
        return str(self.name)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(dir=settings.SCRATCH_ROOT, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def clear_abandoned_scratch() -> None:
    """Delete what killed processes left behind."""
    for folder in settings.SCRATCH_ROOT.iterdir():
        with suppress(FileNotFoundError, NotADirectoryError):
            touched = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if time.time() - touched > ABANDONED_AFTER_S:
                shutil.rmtree(folder)


def folder_of(owner: UUID) -> str:
    """All of a recording's files share a folder, so that erasing it leaves no stray behind."""
    return f"{owner.hex[:2]}/{owner.hex}"


@contextmanager
def storing(
    path: Path, shelf: str, owner: UUID, heartbeat: Progress = ignore_progress
) -> Iterator[str]:
    """Move a file into storage under a meaningless name, and take it out if the block fails."""
    name = f"{folder_of(owner)}/{shelf}-{uuid4().hex}{path.suffix}"

    def store() -> None:
        with path.open("rb") as file:
            os.fsync(file.fileno())  # The database is about to promise that it exists.
            default_storage.save(name, MovableFile(file))

    try:
        patiently(store, partial(heartbeat, 1))  # A heartbeat that raises does not stop the move.
        yield name
    except BaseException as error:
        if not _may_have_committed(error):
            default_storage.delete(name)
        raise


def _may_have_committed(error: BaseException) -> bool:
    """A connection that broke during the commit may have made it. A locked or full one has not."""
    refused = getattr(error.__cause__, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_FULL")
    return isinstance(error, InterfaceError | OperationalError) and not refused


def local_copy(stored: FieldFile, folder: Path, heartbeat: Progress = ignore_progress) -> Path:
    """A path for a decoder to read: the stored file's own, or a copy of it in `folder`."""
    if isinstance(default_storage, FileSystemStorage):
        return Path(stored.path)
    path = folder / Path(str(stored.name)).name
    with default_storage.open(str(stored.name)) as source, path.open("wb") as target:
        patiently(partial(shutil.copyfileobj, source, target, 1 << 22), partial(heartbeat, 0))
    return path


def remove_folder(owner: UUID) -> None:
    folder = folder_of(owner)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


def patiently[Outcome](work: Callable[[], Outcome], meanwhile: Callable[[], object]) -> Outcome:
    """Do something that may outlast a lease, with a heartbeat every second."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not wait([future], timeout=1).done:
            meanwhile()
        return future.result()
