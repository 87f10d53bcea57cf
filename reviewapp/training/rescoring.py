"""Giving a study's existing cases a prediction by the model now in use."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from models.files import ModelFile
from pipeline.errors import InputError
from pipeline.types import Progress, part_of
from reviewapp.analysis import jobs
from reviewapp.analysis.files import local_copy, scratch_folder
from reviewapp.analysis.isolation import run_child
from reviewapp.analysis.models import Job, Prediction
from reviewapp.assessments import ASSESSMENTS
from reviewapp.audit import log
from reviewapp.audit.actions import Action
from reviewapp.review.models import Case
from reviewapp.review.routing import reroute
from reviewapp.training import versions

CASES_AT_ONCE = 50  # Each batch commits by itself, so that no verdict waits long for the log.


def perform_rescoring(job: Job, folder: Path, heartbeat: Progress) -> None:
    """A job that is run again finds the predictions that it made, and makes only the rest."""
    kind = job.arguments["kind"]
    version = versions.in_use(job.study, kind)
    model = versions.file_of(version, kind, folder, heartbeat)
    fitted = set(version.fitted_on.values_list("id", flat=True)) if version else set()
    cases = job.study.cases.filter(kind=kind, participant__withdrawn_at=None)
    ids = list(cases.exclude(model_version=model.version).values_list("id", flat=True))
    tally = Counter(rerouted=0, kept=0, unreadable=0)
    for start in range(0, len(ids), CASES_AT_ONCE):
        batch = cases.filter(id__in=ids[start : start + CASES_AT_ONCE])
        done = min(start + CASES_AT_ONCE, len(ids)) / len(ids)
        scored = _score(batch, model, part_of(heartbeat, start / len(ids), done))
        with log.writing():
            jobs.renew(job, done)
            if versions.in_use(job.study, kind) != version:
                raise InputError("model_changed", "Another model was put in use. Rescore again.")
            tally.update(
                _record(job, list(batch.select_related("prediction")), model, scored, fitted)
            )
    result: dict[str, Any] = {"model": model.version, **tally}
    with jobs.finishing(job, result):
        log.append(Action.RESCORED, job.study, None, job.study_id, **result)


def _score(cases: QuerySet[Case], model: ModelFile, progress: Progress) -> dict[str, Any]:
    """The fields of a prediction for each measurement that has none by this model."""
    unscored = cases.exclude(prediction__measurement__predictions__model_sha256=model.sha256)
    chosen = unscored.select_related("prediction__measurement").defer("prediction__evidence")
    with scratch_folder() as folder:
        paths = {
            measurement.id.hex: str(local_copy(measurement.file, folder, progress))
            for measurement in (case.prediction.measurement for case in chosen)
        }
        assessment, source = ASSESSMENTS[model.kind], str(model.path)
        answer = run_child(Job.Task.RESCORING, assessment, source, folder, progress, paths=paths)
    return dict(answer)


def _record(
    job: Job, cases: Sequence[Case], model: ModelFile, scored: dict[str, Any], fitted: set[Any]
) -> list[str]:
    """Store the predictions and route on them. Returns what became of each case."""
    measurements = [case.prediction.measurement_id for case in cases]
    added = Prediction.objects.bulk_create(
        Prediction(measurement_id=measurement, fitted=case.participant_id in fitted, **fields)
        for case, measurement in zip(cases, measurements, strict=True)
        if (fields := scored.get(measurement.hex))
    )
    if added:
        details: dict[str, Any] = {"model": model.version, "predictions": len(added)}
        log.append(Action.PREDICTIONS_ADDED, job.study, None, job.study_id, wrote=added, **details)
    by_model = Prediction.objects.filter(measurement__in=measurements, model_sha256=model.sha256)
    predictions = {prediction.measurement_id: prediction for prediction in by_model}
    return [
        _route(case, predictions.get(measurement))
        for case, measurement in zip(cases, measurements, strict=True)
    ]


def _route(case: Case, prediction: Prediction | None) -> str:
    if prediction is None:
        return "unreadable"
    return "rerouted" if reroute(case, prediction) else "kept"
