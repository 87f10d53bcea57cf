"""Cross-validate every classifier both ways, and gather the figures as one JSON value."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from models.evaluation.comparison.classifiers import CLASSIFIERS, Recipe, fit_and_predict, paper_knn
from models.evaluation.comparison.dataset import Dataset
from models.evaluation.comparison.preparation import PLAIN, PREPARATIONS
from models.evaluation.metrics import (
    ClassScores,
    counts_above,
    mean_known,
    pr_area,
    roc_area,
    score,
)
from models.evaluation.splits import participant_folds
from pipeline.types import Bools, Floats, Ints, Progress, ignore_progress

FOLDS = 10
CURVE_POINTS = 100
Entry = tuple[Recipe, str]
"""A classifier, and the name of its preparation."""

KNN_ENTRIES: dict[str, Entry] = {name: (paper_knn, name) for name in PREPARATIONS if name != PLAIN}


def compare(
    data: Dataset, preparation: str = PLAIN, seed: int = 0, progress: Progress = ignore_progress
) -> dict[str, Any]:
    """Every classifier under one preparation, and the kNN paper's under each of its five."""
    entries = {name: (recipe, preparation) for name, recipe in CLASSIFIERS.items()}
    figures = cross_validate(data, entries | KNN_ENTRIES, seed, progress)
    people = int(data.people.max()) + 1
    alike = ["Each person has one row, so the two splits are the same."]
    return {
        "rows": len(data.truth),
        "people": people,
        "labels": list(data.labels),
        "positive": data.labels[1] if len(data.labels) == 2 else None,
        "features": list(data.features),
        "left_out": [{"column": name, "reason": why} for name, why in data.left_out.items()],
        "notes": [*data.notes, *(alike if people == len(data.truth) else [])],
        "preparation": preparation,
        "folds": min(FOLDS, people),
        "seed": seed,
        "classifiers": [{"name": name, **figures[name]} for name in entries],
        "knn_preparations": [{"name": name, **figures[name]} for name in KNN_ENTRIES],
    }


def cross_validate(
    data: Dataset, entries: Mapping[str, Entry], seed: int = 0, progress: Progress = ignore_progress
) -> dict[str, dict[str, Any]]:
    """For each entry, its figures with `people_held_out` and with `rows_held_out`."""
    by_person = _held_out_figures(data, data.people, entries, seed, lambda s: progress(s / 2))
    by_row = by_person
    if data.people.max() + 1 < len(data.truth):
        rows = np.arange(len(data.truth))
        by_row = _held_out_figures(data, rows, entries, seed, lambda s: progress((1 + s) / 2))
    return {n: {"people_held_out": by_person[n], "rows_held_out": by_row[n]} for n in entries}


def _held_out_figures(
    data: Dataset, groups: Ints, entries: Mapping[str, Entry], seed: int, progress: Progress
) -> dict[str, dict[str, Any]]:
    count, folds = len(data.labels), participant_folds(data.truth, groups, FOLDS, seed)
    baseline = np.empty((len(data.truth), count))
    held_out = {name: np.empty_like(baseline) for name in entries}
    # These fits are too small to share out, and stop at Weka's budgets, converged or not.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "All-NaN slice")
        for done, (train, test) in enumerate(folds):
            baseline[test] = np.bincount(data.truth[train], minlength=count) / len(train)
            split = data.rows[train], data.truth[train], data.rows[test]
            prepared = {p: PREPARATIONS[p].apply(*split) for p in {p for _, p in entries.values()}}
            for step, (name, (recipe, preparation)) in enumerate(entries.items()):
                progress((done + step / len(entries)) / len(folds))
                held_out[name][test] = fit_and_predict(recipe, *prepared[preparation], count)
    return {name: _figures(data, found, baseline) for name, found in held_out.items()}


def _figures(data: Dataset, probabilities: Floats, baseline: Floats) -> dict[str, Any]:
    """A figure for one class is the positive one's, or the mean if there are more than two."""
    scores = asdict(score(data.truth, probabilities, baseline))
    shown = [1] if len(data.labels) == 2 else range(len(data.labels))
    classes, ranking = scores.pop("classes"), _without_fold_shares(probabilities, baseline)
    for n, its in enumerate(classes):
        its["roc_area"] = roc_area(data.truth == n, ranking[:, n])
        its["pr_area"] = pr_area(data.truth == n, ranking[:, n])
    for field in fields(ClassScores):
        scores[field.name] = mean_known(classes[n][field.name] for n in shown)
    return scores | {
        "by_label": dict(zip(data.labels, classes, strict=True)),
        "curves": {data.labels[n]: _curves(data.truth == n, ranking[:, n]) for n in shown},
    }


def _without_fold_shares(probabilities: Floats, shares: Floats) -> Floats:
    """Make the folds' probabilities comparable, so that they can be ranked together.

    Holding a patient out makes patients rarer in training, which lowers just that patient's score.
    Left as they are, ZeroR's scores would have a ROC area near 0 in a small study.
    """
    odds = probabilities / shares.clip(1e-9)
    comparable: Floats = (odds / odds.sum(axis=1, keepdims=True)).round(12)
    return comparable


def _curves(positive: Bools, scores: Floats) -> dict[str, list[float]]:
    """The points of both curves. Sensitivity is the ROC curve's y and the other's x."""
    hits, misses = counts_above(positive, scores)
    shown = np.unique(np.linspace(0, len(hits) - 1, CURVE_POINTS).round().astype(int))
    points = {
        "sensitivity": hits / hits[-1],
        "false_positive_rate": misses / misses[-1],
        "precision": hits / (hits + misses),
    }
    return {name: values[shown].round(4).tolist() for name, values in points.items()}
