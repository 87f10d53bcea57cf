"""From a stream of bytes to a stored recording with its jobs queued."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.analysis import jobs
from reviewapp.analysis.files import storing
from reviewapp.analysis.models import Job, Recording
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol

CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Arrival:
    """A whole file in a scratch folder, and the name that its sender gave it."""

    path: Path
    file_name: str
    sha256: str


class DuplicateError(InputError):
    def __init__(self, recording: Recording) -> None:
        message = f"The study already has this file, for participant {recording.participant}."
        super().__init__("duplicate", message)
        self.recording = recording


def receive(read: Callable[[int], bytes], size: int, file_name: str, folder: Path) -> Arrival:
    """Write a stream to disk, hashing it on the way. Of its name, only the extension is used."""
    extension = re.search(r"\.[a-z0-9]{1,5}\Z", file_name.lower())
    path = folder / f"recording{extension[0] if extension else ''}"
    sha256 = hashlib.sha256()
    with path.open("wb") as file:
        while chunk := read(CHUNK_BYTES):
            sha256.update(chunk)
            file.write(chunk)
    if path.stat().st_size != size:
        raise InputError("incomplete", "The upload broke off before the end. Send the file again.")
    return Arrival(path, file_name, sha256.hexdigest())


def add_recording(
    study: Study, arrival: Arrival, kind: str, code: str, reference: str, actor: User | None
) -> Recording:
    """Check and store a file, enrol its participant if they are new, and queue the work."""
    ASSESSMENTS[kind].check(arrival.path)
    size_bytes = arrival.path.stat().st_size
    with storing(arrival.path, "recordings") as stored, log.writing():
        if earlier := study.recordings.filter(sha256=arrival.sha256, kind=kind).first():
            raise DuplicateError(earlier)
        recording = study.recordings.create(
            participant=enrol(study, code, reference, actor),
            kind=kind,
            file=stored,
            file_name=arrival.file_name,
            sha256=arrival.sha256,
            size_bytes=size_bytes,
            uploaded_by=actor,
        )
        log.append(
            Action.UPLOADED,
            recording,
            actor,
            study.id,
            assessment=kind,
            participant=recording.participant_id,
            **recording.digests("file_name", "sha256"),
        )
        for task in (Job.Task.ANALYSIS, Job.Task.PLAYBACK):
            jobs.enqueue(Job(study=study, recording=recording, task=task))
    return recording
