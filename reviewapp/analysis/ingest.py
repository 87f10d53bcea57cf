"""From a whole file to a stored recording with its jobs queued."""

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from uuid import UUID, uuid4

from pipeline.errors import InputError
from reviewapp.accounts.models import User
from reviewapp.analysis import jobs
from reviewapp.analysis.digests import fingerprint_of, sha256_of
from reviewapp.analysis.files import storing
from reviewapp.analysis.models import Job, Recording
from reviewapp.analysis.strays import arriving
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.studies.models import Study
from reviewapp.studies.participants import enrol
from reviewapp.studies.withdrawal import check_open


@dataclass(frozen=True)
class Arrival:
    """A file in a scratch folder, which storing moves away, and the name that its sender gave."""

    path: Path
    file_name: str
    recording_id: UUID = field(default_factory=uuid4)
    is_live: bool = False


@dataclass(frozen=True)
class Details:
    """What the sender says of a file."""

    kind: str
    code: str
    reference: str = ""
    visit: str = ""
    recorded_on: date | None = None
    condition: str = ""
    bulk: bool = False
    """Whether it is one of many, which give way to single uploads."""


class DuplicateError(InputError):
    def __init__(self, recording: Recording) -> None:
        message = f"The study already has this file, for participant {recording.participant}."
        super().__init__("duplicate", message)
        self.recording = recording


def scratch_path(folder: Path, file_name: str) -> Path:
    """Where to put an arriving file. Of its name, only the extension is used."""
    extension = re.search(r"\.[a-z0-9]{1,5}\Z", file_name.lower())
    return folder / f"recording{extension[0] if extension else ''}"


def add_recording(
    study: Study, arrival: Arrival, details: Details, actor: User | None
) -> Recording:
    """Check and store a file, enrol its participant if they are new, and queue the work."""
    path = arrival.path
    ASSESSMENTS[details.kind].check(path)
    size_bytes, sha256, fingerprint = path.stat().st_size, sha256_of(path), fingerprint_of(path)
    with (
        arriving(arrival.recording_id),
        storing(path, "original", arrival.recording_id) as stored,
        log.writing(),
    ):
        check_open(study, details.code, fingerprint)
        same = study.recordings.filter(size_bytes=size_bytes, sha256=sha256, kind=details.kind)
        if earlier := same.first():
            raise DuplicateError(earlier)
        recording = study.recordings.create(
            id=arrival.recording_id,
            participant=enrol(study, details.code, details.reference, actor),
            kind=details.kind,
            file=stored,
            file_name=arrival.file_name,
            sha256=sha256,
            fingerprint=fingerprint,
            size_bytes=size_bytes,
            visit=details.visit,
            recorded_on=details.recorded_on,
            condition=details.condition,
            uploaded_by=actor,
            is_live=arrival.is_live,
        )
        log.append(
            Action.UPLOADED,
            recording,
            actor,
            study.id,
            wrote=[recording],
            assessment=details.kind,
            participant=recording.participant_id,
        )
        priority = Job.Priority.BULK if details.bulk else Job.Priority.SINGLE
        for task in (Job.Task.ANALYSIS, Job.Task.PLAYBACK):
            jobs.enqueue(Job(study=study, recording=recording, task=task, priority=priority))
    return recording
