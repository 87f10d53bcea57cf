"""Retraining: a model fitted on everyone, and figures from models that were not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from models.learning import figures, report
from models.learning.examples import FOLDS, Measured
from models.learning.learner import Learner
from pipeline.errors import InputError
from pipeline.types import Floats, Progress, ignore_progress, part_of

SEED = 0
AGE_GAP_YEARS = 5
READING_SHARE = 0.2


@dataclass(frozen=True)
class Lesson:
    model: Any
    method: str
    recipe: dict[str, str]
    figures: dict[str, Any]
    fitted_on: list[str]


def learn(
    kind: type[Learner[Any, Any]],
    measured: Sequence[Measured],
    names: Mapping[str, str],
    base: Any,
    current: Any,
    progress: Progress = ignore_progress,
) -> Lesson:
    """`names` words the labels. `base` lends what cannot be retrained, and `current` is to beat."""
    learner = _read(kind, measured, names, base, part_of(progress, 0, READING_SHARE))
    if refusal := learner.refusal():
        raise InputError("too_few", f"There is too little to learn from. {refusal}")

    judged = learner.truth >= 0
    held_out = np.zeros((len(judged), len(learner.labels)))
    for fold in range(FOLDS):
        model = learner.fit(frozenset({fold}))
        if len(rows := np.flatnonzero(judged & (learner.fold == fold))):
            held_out[rows] = learner.probabilities(model, rows)
        progress(READING_SHARE + (1 - READING_SHARE) * (fold + 1) / (FOLDS + 1))

    cohort = figures.cohort(learner.examples, learner.labels)
    unsound = sum(a.label != b.label for (a, _), b in zip(measured, learner.examples, strict=True))
    found = {
        "cohort": cohort,
        "notes": [*learner.notes(), *_cautions(cohort if learner.learned else [], unsound)],
        "diagnosis": _diagnosis(learner, held_out, current),
        **learner.further_figures(current),
    }
    recipe = learner.recipe | {
        "Validation": f"{FOLDS} folds that keep each participant with their matched pair",
        "Weights": "labels balanced; a spot check 1 / rate, any other case 1",
        "Seed": str(SEED),
        "scikit-learn": version("scikit-learn"),
    }
    fitted_on = {
        learner.examples[row].person for row in np.flatnonzero(learner.fitted_rows()).tolist()
    }
    return Lesson(learner.fit(frozenset()), learner.method, recipe, found, sorted(fitted_on))


def try_out(
    kind: type[Learner[Any, Any]],
    measured: Sequence[Measured],
    names: Mapping[str, str],
    candidate: Any,
    current: Any,
    progress: Progress = ignore_progress,
) -> dict[str, Any]:
    """The figures of two finished models, on people whom neither was fitted on."""
    learner = _read(kind, measured, names, candidate, progress)
    given = np.zeros((len(measured), len(learner.labels)))
    if len(rows := learner.labelled(frozenset())):
        given[rows] = learner.probabilities(candidate, rows)
    found = {
        "cohort": figures.cohort([learner.examples[row] for row in rows], learner.labels),
        "notes": [],
        "diagnosis": _diagnosis(learner, given, current),
        **learner.further_figures(current, candidate),
    }
    if not any(report.gains(found)):
        message = "It takes people of two labels, or with checked tics, who are new to both models."
        raise InputError("too_few", f"There is too little to compare on. {message}")
    return found


def _read(
    kind: type[Learner[Any, Any]],
    measured: Sequence[Measured],
    names: Mapping[str, str],
    base: Any,
    progress: Progress,
) -> Learner[Any, Any]:
    inputs = []
    for example, measurement in measured:
        inputs.append(kind.read(example, measurement))
        progress(len(inputs) / len(measured))
    return kind([example for example, _ in measured], inputs, names, base, SEED)


def _diagnosis(learner: Learner[Any, Any], held_out: Floats, current: Any) -> dict[str, Any]:
    """The candidate on everyone, and both models on the people whom neither was fitted on."""
    labels, rows = learner.labels, learner.labelled(frozenset())
    everyone = figures.diagnosis([learner.examples[row] for row in rows], labels, held_out[rows])
    fair = np.array([row for row in rows if not learner.examples[row].known_to_current], int)
    examples = [learner.examples[row] for row in fair]
    if not (candidate := figures.diagnosis(examples, labels, held_out[fair])):
        return {"everyone": everyone}
    rival = learner.probabilities(current, fair)
    return {
        "everyone": everyone,
        "candidate": candidate,
        "current": figures.diagnosis(examples, labels, rival),
        "gain": figures.accuracy_gain(examples, labels, held_out[fair], rival),
    }


def _cautions(cohort: Sequence[dict[str, Any]], unsound: int) -> list[str]:
    ages = [row["age"] for row in cohort if row["age"] is not None]
    cautions = []
    if ages and (gap := max(ages) - min(ages)) >= AGE_GAP_YEARS:
        cautions.append(
            f"The labels' mean ages are {gap:.0f} years apart, so the model may have learned age "
            "in place of disease."
        )
    if unsound:
        cautions.append(f"Labelled recordings left out for a quality finding: {unsound}.")
    return cautions
