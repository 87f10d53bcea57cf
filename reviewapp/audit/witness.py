"""This installation's own checkpoints: those that it gives out, and the one that it keeps."""

import os
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from pipeline.errors import InputError
from reviewapp.audit import log
from reviewapp.audit.checkpoints import Checkpoint
from reviewapp.audit.models import Entry


def checkpoint_now() -> Checkpoint:
    seed = salted_hmac("checkpoint", "signing key", algorithm="sha256").digest()
    return Checkpoint.sign(log.head(), timezone.now().isoformat(timespec="seconds"), seed)


def check_own(checkpoint: Checkpoint) -> None:
    if checkpoint.public_key != checkpoint_now().public_key:
        message = (
            "The checkpoint is another installation's, or this one's secret has been replaced."
        )
        raise InputError("other_key", message)


def kept() -> list[Checkpoint]:
    """The one outside the database, which exposes whoever can write only there."""
    return [Checkpoint.load(_path())] if _path().exists() else []


def keep_checkpoint() -> None:
    """Move it up to the chain's end. One that no longer holds is evidence, and stays."""
    if not all(Entry.objects.filter(number=c.number, hash=c.hash).exists() for c in kept()):
        return
    if (now := checkpoint_now()).number > max((each.number for each in kept()), default=0):
        draft = settings.SCRATCH_ROOT / f"{uuid4()}.json"
        try:
            with draft.open("w") as file:
                print(now.as_json(), end="", file=file, flush=True)
                os.fsync(file.fileno())
            draft.replace(_path())
        finally:
            draft.unlink(missing_ok=True)


def _path() -> Path:
    return Path(settings.HOME, "checkpoint.json")
