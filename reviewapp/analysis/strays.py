"""Originals that were stored by a process that died before it could record them.

No row would lead an erasure to one, so each arrival leaves a locked note until it is settled.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.conf import settings

from pipeline.errors import InputError
from reviewapp.analysis.files import remove_folder
from reviewapp.analysis.models import Recording
from reviewapp.audit import log


@contextmanager
def arriving(recording_id: UUID) -> Iterator[None]:
    path = settings.SCRATCH_ROOT / f"{recording_id}.arriving"
    with path.open("w") as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        try:
            yield
        except InputError:
            path.unlink(missing_ok=True)
            raise
        path.unlink(missing_ok=True)


def remove_strays() -> None:
    for path in settings.SCRATCH_ROOT.glob("*.arriving"):
        with suppress(FileNotFoundError, BlockingIOError), path.open() as note:
            fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with log.writing():  # Waits for a commit that is still on its way.
                is_stray = not Recording.objects.filter(id=path.stem).exists()
            if is_stray:
                remove_folder(UUID(path.stem))
            path.unlink()
