"""An expert's correction of what was measured: a new measurement on the same case."""

from typing import Any
from uuid import UUID

from pipeline.errors import InputError
from reviewapp.analysis.child import prediction_fields
from reviewapp.analysis.digests import sha256_of
from reviewapp.analysis.files import scratch_folder, storing
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review import blinding
from reviewapp.review.models import Case
from reviewapp.studies.models import Member, ReadingMode


def correct_measurement(case: Case, expert: Member, basis: UUID, correction: Any) -> None:
    """`basis` is the measurement that the expert was looking at. Nothing is decoded again.

    The case keeps its routing and the model's own prediction, which is the one that accuracy
    counts: otherwise a spot check would no longer stand for the cases that nobody corrects.
    """
    _check(case, expert, basis)
    source, assessment = case.shown.measurement, case.recording.assessment
    with scratch_folder() as folder, source.file.open("rb") as file:
        path = folder / "measurement.zip"
        assessment.correct(file, correction, path)
        fields, sha256 = prediction_fields(assessment, path), sha256_of(path)
        with storing(path, "measurement", case.recording_id) as stored, log.writing():
            _check(case, expert, basis)
            measurement = case.recording.measurements.create(
                file=stored,
                sha256=sha256,
                pipeline_version=assessment.pipeline_version,
                corrects=source,
                corrected_by=expert.user,
            )
            case.corrected = measurement.predictions.create(**fields)
            case.save()
            log.append(
                Action.CORRECTED,
                case,
                expert.user,
                case.study_id,
                changed=sorted(correction),
                wrote=[case, measurement, case.corrected],
                model=fields["model_version"],
                prediction=case.corrected.id,
            )


def _check(case: Case, expert: Member, basis: UUID) -> None:
    case.refresh_from_db()
    if not expert.is_expert or expert.study_id != case.study_id:
        raise InputError("not_an_expert", "Only the study's experts correct measurements.")
    if blinding.reading_mode(expert, case) == ReadingMode.BLIND:
        raise InputError("blind", "This study is read without the measurements.")
    if case.state != Case.State.WAITING:
        raise InputError("not_waiting", "This case has left the queue. Nothing was changed.")
    if case.shown.measurement_id != basis:
        message = "The measurement has been corrected since you opened it. Here is the newest."
        raise InputError("stale", message)
