"""Scratch folders, and the move from one into storage."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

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
        with suppress(FileNotFoundError):
            touched = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if time.time() - touched > ABANDONED_AFTER_S:
                shutil.rmtree(folder)


@contextmanager
def storing(path: Path, shelf: str) -> Iterator[str]:
    """Move a file into storage under a meaningless name, and take it out if the block fails."""
    with path.open("rb") as file:
        os.fsync(file.fileno())  # The database is about to promise that it exists.
        name = default_storage.save(f"{shelf}/{uuid4()}{path.suffix}", MovableFile(file))
    try:
        yield name
    except BaseException:
        default_storage.delete(name)
        raise


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
