"""Erasing a participant: their rows at once, and then their files and the database's free space."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from pipeline.errors import InputError
from pipeline.types import Progress
from reviewapp.analysis import jobs
from reviewapp.analysis.files import remove_folder
from reviewapp.analysis.models import Job, Measurement, Playback, Prediction, Recording
from reviewapp.annotations.models import Revision
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Annex
from reviewapp.operations.statistics import gather_statistics
from reviewapp.review.models import Case, Note, Verdict
from reviewapp.rows import Row, SealedRow
from reviewapp.studies.models import Bar, Participant, Withdrawal
from reviewapp.studies.withdrawal import bar_digest
from reviewapp.uploads.models import Upload
from reviewapp.withdrawals.codes import keys_of, rename_pair

# The rows stay, since verdicts and the log refer to them, but these fields and the salt do not.
BLANKS: dict[type[SealedRow], str] = {
    Participant: "salt code key age sex height_cm matched_pair reference",
    Recording: "salt file file_name sha256 fingerprint size_bytes visit recorded_on condition",
    Measurement: "salt file sha256",
    Prediction: "salt label confidence probabilities duration_s quality evidence explanation",
    Case: "predicted confidence risk answer mode signed",
    Note: "salt text",
    Annex: "salt content",
}
COMPACTING_S = 600  # No heartbeat can be written meanwhile.
REMOVED: tuple[type[Row], ...] = (Playback, Revision, Upload, Job)


def blank_everything(
    participant: Participant,
) -> tuple[list[SealedRow], list[SealedRow], dict[str, int]]:
    """Inside `log.writing()`: the rows written, those removed, and the counts for the receipt."""
    study, recordings = participant.study, participant.recordings.all()
    keys = keys_of(participant)
    renamed = rename_pair(participant, keys)
    barred = [*keys, *recordings.values_list("fingerprint", flat=True)]
    bars = Bar.objects.bulk_create(Bar(study=study, digest=bar_digest(study, b)) for b in barred)

    verdicts = Verdict.objects.filter(case__participant=participant)
    blanked: dict[str, QuerySet[Any]] = {
        "participants": Participant.objects.filter(id=participant.id),
        "original files": recordings,
        "measurements": Measurement.objects.filter(recording__in=recordings),
        "predictions": Prediction.objects.filter(measurement__recording__in=recordings),
        "cases": participant.cases.all(),
        "notes": Note.objects.filter(id__in=verdicts.values("note")),
        "log annexes": Annex.objects.filter(participant=participant),
    }
    removed: dict[str, QuerySet[Any]] = {
        "playback copies": Playback.objects.filter(recording__in=recordings),
        "annotation versions": Revision.objects.filter(case__participant=participant),
    }
    rows = {name: list(found.all()) for name, found in (blanked | removed).items()}
    for found in blanked.values():
        found.update(**_empty_values(found.model))
    for found in removed.values():
        found.delete()
    blanked["participants"].update(is_erased=True)
    blanked["cases"].update(state=Case.State.WITHDRAWN)
    Upload.objects.filter(recording__in=recordings).delete()
    Job.objects.filter(recording__in=recordings).update(arguments={}, result={}, error_message="")

    def all_of(names: Iterable[str]) -> list[SealedRow]:
        return [row for name in names for row in rows[name]]

    counts = {
        name: len(each) for name, each in rows.items() if name not in ("participants", "cases")
    }
    return [*all_of(blanked), *bars, *renamed], all_of(removed), counts


def perform_erasure(job: Job, folder: Path, heartbeat: Progress) -> None:
    participant = Withdrawal.objects.get(id=job.arguments["withdrawal"]).participant
    for recording_id in participant.recordings.values_list("id", flat=True):
        remove_folder(recording_id)
        heartbeat(0.3)
    jobs.renew(job, 0.5, for_s=COMPACTING_S)
    _compact()
    with jobs.finishing(job):
        log.append(Action.FILES_ERASED, participant, None, job.study_id)


def _compact() -> None:
    """Both databases keep a row's old values in their files until these are written anew."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            for model in (*BLANKS, *REMOVED):
                # Its statistics keep samples of the values too.
                cursor.execute(f"VACUUM (FULL, ANALYZE) {model._meta.db_table}")
            cursor.execute("VACUUM FULL pg_statistic")
            return
        gather_statistics()
        cursor.execute("VACUUM")
        if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise InputError("busy", "The database was too busy to be compacted. Try again.")


def _empty_values(model: type[SealedRow]) -> dict[str, object]:
    def empty(field: Any) -> object:
        if field.null:
            return None
        if field.empty_strings_allowed:
            return ""
        return field.get_default() if field.has_default() else 0

    return {name: empty(model._meta.get_field(name)) for name in BLANKS[model].split()}
