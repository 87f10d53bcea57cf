"""The child process's part in training and trials. It needs no database."""

import json
from pathlib import Path
from typing import Any

from models.files import Description, ModelFile, save_model
from models.learning import report
from models.learning.examples import Example, Measured
from pipeline.annotations.marks import Mark
from pipeline.types import Progress
from reviewapp.assessments.base import Assessment


def training(
    assessment: Assessment,
    source: str,
    folder: Path,
    progress: Progress,
    base: str,
    current: str,
    synthetic: bool,
) -> Any:
    from models.learning.driver import learn

    models = _load(assessment, base), _load(assessment, current)
    lesson = learn(
        assessment.learner(), _read(folder / source), assessment.labels, *models, progress
    )
    card = report.card(
        assessment.title, lesson.method, lesson.figures, assessment.labels, synthetic
    )
    lender = ModelFile.at(assessment.kind, Path(base)).version
    recipe = lesson.recipe | {"Whatever is not retrained": f"from {lender}"}
    description = Description(assessment.kind, assessment.pipeline_version, card, recipe)
    save_model(path := folder / "model.zip", lesson.model, description)
    return {"path": str(path), "figures": lesson.figures, "fitted_on": lesson.fitted_on}


def trial(
    assessment: Assessment,
    source: str,
    folder: Path,
    progress: Progress,
    candidate: str,
    current: str,
) -> Any:
    from models.learning.driver import try_out

    models = _load(assessment, candidate), _load(assessment, current)
    return try_out(
        assessment.learner(), _read(folder / source), assessment.labels, *models, progress
    )


def _load(assessment: Assessment, path: str) -> Any:
    return assessment.load(ModelFile.at(assessment.kind, Path(path)))


def _read(path: Path) -> list[Measured]:
    measured = []
    for fields, measurement in json.loads(path.read_text()):
        marks = tuple(tuple(Mark(*mark) for mark in theirs) for theirs in fields["marks"])
        measured.append((Example(**fields | {"marks": marks}), Path(measurement)))
    return measured
