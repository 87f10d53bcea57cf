"""A backup is a data folder of its own: an SQLite file, the stored files and the secret.

So `restore` also moves a data folder to PostgreSQL or S3, and a backup opens in any later release.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS

from pipeline.errors import InputError
from pipeline.types import Progress, part_of
from reviewapp import environment
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.files import scratch_folder
from reviewapp.analysis.models import Worker
from reviewapp.audit import witness
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.models import Entry
from reviewapp.audit.verification import Report, rows_with_files, verify
from reviewapp.operations.databases import attached, check_migrated, copy_tables, snapshot
from reviewapp.operations.statistics import gather_statistics
from reviewapp.uploads.models import Upload

DATABASE, FILES, SECRET, CHECKPOINT = "motorlens.sqlite3", "files", "secret-key", "checkpoint.json"


def back_up(target: Path, progress: Progress) -> list[str]:
    """The folder appears only once it is whole. Returns the files that were not as logged."""
    check_migrated()
    target = target.resolve()
    if target.exists() and any(target.iterdir()):
        raise InputError("not_empty", "That folder is not empty. Give each backup a new one.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        draft = Path(scratch, "backup")
        (draft / FILES).mkdir(parents=True)
        (draft / SECRET).write_text(settings.SECRET_KEY)
        for checkpoint in witness.kept() or [witness.checkpoint_now()]:
            (draft / CHECKPOINT).write_text(checkpoint.as_json())
        snapshot(draft / DATABASE)
        with attached(draft / DATABASE) as copy:
            for model in (Session, Upload, Worker):  # They belong to the running processes.
                model._default_manager.using(copy).all().delete()
            listed = list(_stored_files(copy))
        damaged = []
        for done, (name, sha256) in enumerate(listed):
            progress(done / len(listed))
            if not _fetch(name, draft / FILES / name) or sha256_of(draft / FILES / name) != sha256:
                damaged.append(name)
        if damaged and set(damaged) - {name for name, _ in _stored_files(DEFAULT_DB_ALIAS)}:
            raise InputError("erased", "A participant was erased meanwhile. Back up again.")
        os.sync()
        draft.rename(target)
    return damaged


def restore(source: Path, progress: Progress) -> Report:
    """Into an installation that holds nothing yet. The source is only read."""
    if not (source / DATABASE).is_file():
        raise InputError("not_backup", f"The folder has no {DATABASE}, so it is no backup.")
    secret = _secret_of(source)
    if (source / CHECKPOINT).exists():
        Checkpoint.load(source / CHECKPOINT)
    call_command("migrate", verbosity=0)
    if Entry.objects.exists():
        raise InputError("in_use", "This installation holds data. Restore into a new one.")

    with scratch_folder() as folder:
        _copy_database(source / DATABASE, folder / DATABASE)
        with attached(folder / DATABASE) as copy:
            names = [name for name, _ in _stored_files(copy)]
            for done, name in enumerate(names):
                progress(0.5 * done / len(names))
                _store(source / FILES, name)
            (settings.HOME / SECRET).write_text(secret)
            copy_tables(copy, DEFAULT_DB_ALIAS)
    gather_statistics()
    if not source.samefile(settings.HOME):
        (settings.HOME / CHECKPOINT).unlink(missing_ok=True)
        if (source / CHECKPOINT).exists():
            shutil.copyfile(source / CHECKPOINT, settings.HOME / CHECKPOINT)
    return verify(progress=part_of(progress, 0.5, 1))


def _secret_of(source: Path) -> str:
    """With another, erased people could be imported again, and no kept checkpoint would hold."""
    shared = environment.shared_secret()
    secret = (source / SECRET).read_text() if (source / SECRET).exists() else shared
    if not secret:
        message = f"The backup has no {SECRET}. Put it back, or set MOTORLENS_SECRET_KEY."
        raise InputError("no_secret", message)
    if shared not in ("", secret):
        raise InputError("other_secret", f"Set MOTORLENS_SECRET_KEY to the backup's {SECRET}.")
    return secret


def _copy_database(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as original:
            original.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.DatabaseError as error:
        raise InputError("not_backup", f"The backup's database cannot be read: {error}.") from error


def _stored_files(database: str) -> Iterator[tuple[str, str]]:
    for rows in rows_with_files():
        yield from rows.using(database).values_list("file", "sha256")


def _fetch(name: str, target: Path) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with default_storage.open(name) as stored, target.open("wb") as copy:
            shutil.copyfileobj(stored, copy, 1 << 22)
    except FileNotFoundError:
        return False
    return True


def _store(folder: Path, name: str) -> None:
    """A file that the backup lacks is left for the verification to name."""
    path = folder / name
    if not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
        return
    if default_storage.exists(name) and default_storage.size(name) == path.stat().st_size:
        return  # From an earlier try, or the store is this very folder.
    default_storage.delete(name)
    with path.open("rb") as file:
        default_storage.save(name, File(file))
