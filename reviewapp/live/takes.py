"""Takes: uploads that are sent while they are being recorded."""

import time
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from pipeline.errors import InputError
from reviewapp.live import watching
from reviewapp.studies.models import Member
from reviewapp.uploads import transfer
from reviewapp.uploads.models import Upload

REHEARSAL_S = 120
SILENCE_S = {Upload.Purpose.LIVE.value: 90, Upload.Purpose.REHEARSAL.value: 30}
SWEEP_EVERY_S = 5


def begin(sender: Member, metadata: dict[str, str]) -> Upload:
    """Refuses what the upload page would, before the participant is put to any trouble."""
    upload = transfer.begin(sender, None, metadata, Upload.Purpose.LIVE)
    watching.start(upload, metadata["kind"])
    return upload


def rehearse(sender: Member, kind: str) -> Upload:
    """It is watched for advice alone, belongs to no participant, and is then thrown away."""
    transfer.check_study(sender.study)
    upload = sender.study.uploads.create(
        sender=sender.user, metadata={}, purpose=Upload.Purpose.REHEARSAL
    )
    watching.start(upload, kind)
    return upload


def sweep() -> None:
    """Keep what a closed tab had sent to this machine, and throw old rehearsals away."""
    overlong = timezone.now() - timedelta(seconds=REHEARSAL_S + 2 * SWEEP_EVERY_S)
    for upload in Upload.objects.filter(recording=None, purpose__in=SILENCE_S):
        # Another web process may be just ahead, and what cannot be stored is discarded.
        with suppress(FileNotFoundError, Upload.DoesNotExist, InputError):
            is_silent = time.time() - upload.path.stat().st_mtime > SILENCE_S[upload.purpose]
            if upload.purpose == Upload.Purpose.LIVE:
                if is_silent:
                    transfer.finish(upload)
            elif is_silent or upload.created_at < overlong:
                transfer.discard(upload)
    watching.clear_old_glances()
