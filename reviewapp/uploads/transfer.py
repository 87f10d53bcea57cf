"""An upload's life: begun, added to, and then finished into a recording or discarded."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import BinaryIO

from django.conf import settings
from django.utils import timezone

from pipeline.errors import InputError, naming_a_full_disk
from pipeline.media.limits import check_size
from pipeline.media.truncation import trim_broken_end
from reviewapp.analysis import ingest
from reviewapp.analysis.digests import fingerprint_of, sha256_of
from reviewapp.analysis.files import remove_folder, scratch_folder
from reviewapp.analysis.models import Recording
from reviewapp.studies.models import Member, Participant, Study
from reviewapp.studies.participants import with_code
from reviewapp.studies.withdrawal import check_open
from reviewapp.uploads.forms import UploadForm
from reviewapp.uploads.models import Upload

KEPT_FOR = timedelta(days=7)
SPARE_BYTES = 32 * 10**6  # Left for the database, so that uploads never stop the experts.


def check_study(study: Study) -> None:
    if study.is_demo:
        raise InputError("demo", "The demo holds only synthetic recordings.")


def begin(
    sender: Member, length: int | None, metadata: dict[str, str], purpose: str = Upload.Purpose.FILE
) -> Upload:
    """Refuse now whatever can be, or return the upload: an earlier one, if it is of this file."""
    study, form = sender.study, UploadForm(metadata)
    check_study(study)
    details, fingerprint = form.details(), form.cleaned_data["fingerprint"]
    if length is not None:
        check_size(length)
    check_open(study, details.code, fingerprint)
    with_code(study, details.code, details.reference)

    upload = Upload(study=study, sender=sender.user, length=length, purpose=purpose)
    if fingerprint and length:
        key = Participant.key_of(details.code)
        stored = study.recordings.filter(size_bytes=length, fingerprint=fingerprint)
        if earlier := stored.filter(kind=details.kind, participant__key=key).first():
            raise ingest.DuplicateError(earlier)
        unfinished = study.uploads.filter(sender=sender.user, length=length, recording=None)
        same = unfinished.filter(metadata__fingerprint=fingerprint, metadata__kind=details.kind)
        upload = same.first() or upload
    _check_room((length or 0) - upload.offset)
    upload.metadata = {name: metadata[name] for name in form.fields if name in metadata}
    upload.save()
    return upload


def unfinished(sender: Member) -> list[Upload]:
    """Those that the sender can resume by choosing the file again."""
    own = sender.study.uploads.filter(sender=sender.user, recording=None, length__isnull=False)
    return list(own.order_by("created_at"))


def declare_length(upload: Upload, length: int) -> None:
    if upload.purpose == Upload.Purpose.REHEARSAL:
        raise InputError("rehearsal", "A rehearsal is never stored.")
    check_size(length)
    if upload.length not in (None, length) or length < upload.offset:
        raise InputError("bad_length", "That is not the length of this upload.")
    upload.length = length
    upload.save(update_fields=["length"])


def append(upload: Upload, offset: int, blocks: Iterable[bytes]) -> None:
    """Add to the end. Should `blocks` raise `InputError`, as on a bad checksum, nothing is added.

    The file is locked for a block at a time, so a connection that has silently died holds up
    nobody, and finds its offset out of date if it ever wakes.
    """
    if offset != upload.offset:
        raise _out_of_step()
    position = offset
    try:
        for block in blocks:
            check_size(position + len(block))
            if upload.length is not None and position + len(block) > upload.length:
                raise InputError("bad_length", "More was sent than the upload's length.")
            _check_room(len(block))
            with naming_a_full_disk(), _locked(upload) as file:
                # While this waited for the lock, the file may have become the stored original.
                if file.tell() != position or not upload.path.exists():
                    raise _out_of_step()
                file.write(block)
                position += len(block)
        if position > offset:
            with naming_a_full_disk(), _locked(upload) as file:
                os.fsync(file.fileno())
    except InputError as error:
        if error.code == "disk_full" and upload.length:
            discard(upload)  # One of no known length is being recorded, and has no other copy.
        elif error.code != "out_of_step" and upload.path.exists() and upload.offset == position:
            os.truncate(upload.path, offset)
        raise


def finish(upload: Upload) -> Recording:
    """Make the recording of what has arrived. If this is interrupted, it can be done again."""
    with _locked(upload) as file:
        upload.refresh_from_db()
        try:
            with naming_a_full_disk():
                made = upload.recording or Recording.objects.filter(id=upload.id).first()
                upload.recording = made or _ingest(upload)
        except InputError as error:
            if error.code != "disk_full" or upload.length:
                discard(upload)
            raise
        upload.length, upload.metadata = upload.length or file.tell(), {}
        upload.save()
        upload.path.unlink(missing_ok=True)
    return upload.recording


def discard(upload: Upload) -> None:
    upload.path.unlink(missing_ok=True)
    if not Recording.objects.filter(id=upload.id).exists():
        remove_folder(upload.id)
    Upload.objects.filter(id=upload.id).delete()


def abandon(upload: Upload) -> None:
    """Discard it, but never from under a `finish`, whose recording would lose its file."""
    with _locked(upload):
        discard(upload)


def expire() -> None:
    """Forget the uploads that nobody came back to, and this machine's files of forgotten ones."""
    for upload in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)[:100]:
        abandon(upload)
    # Such as a chunk that was in flight as its participant was erased. A row is saved before its
    # file is made, so the files are listed first.
    if paths := set((settings.HOME / "uploads").glob("*")):
        for path in paths - {each.path for each in Upload.objects.filter(recording=None)}:
            path.unlink(missing_ok=True)


def _ingest(upload: Upload) -> Recording:
    form = UploadForm(upload.metadata)
    details, said = form.details(), form.cleaned_data
    for name, digest_of in (("fingerprint", fingerprint_of), ("sha256", sha256_of)):
        if said[name] and said[name] != digest_of(upload.path):
            raise InputError("changed", "The file did not arrive as it was sent. Send it again.")
    if upload.length is None:  # A recorder's chunks do not end where its frames do.
        trim_broken_end(upload.path)
    with scratch_folder() as folder:
        path = ingest.scratch_path(folder, said["filename"])
        path.hardlink_to(upload.path)  # The upload keeps its bytes until the recording is certain.
        is_live = upload.purpose == Upload.Purpose.LIVE
        arrival = ingest.Arrival(path, said["filename"], upload.id, is_live)
        return ingest.add_recording(upload.study, arrival, details, upload.sender)


@contextmanager
def _locked(upload: Upload) -> Iterator[BinaryIO]:
    upload.path.parent.mkdir(exist_ok=True)
    with upload.path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0, os.SEEK_END)
        yield file


def _check_room(needed: int) -> None:
    if (free := shutil.disk_usage(settings.HOME).free - SPARE_BYTES) < needed:
        message = f"The server's disk is full: {max(free, 0) / 1e6:,.0f} MB are free."
        raise InputError("disk_full", f"{message} Free some space, then send the file again.")


def _out_of_step() -> InputError:
    return InputError("out_of_step", "The upload is at another offset. Ask for it, and resume.")
