"""Nested validation by participant: each outer fold chooses, calibrates and fits on its own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.evaluation.splits import Fold, participant_folds, repeated_folds
from models.gait.candidates import PAPER_NETWORK, REGRESSORS, SEED
from models.gait.cohort import Cohort
from models.gait.labels import CONTROL, LABELS, SCALES
from models.gait.selection import choose_severity, rank_classifiers, rms
from models.gait.training import rated_patients, training_windows
from models.gait.windows import NO_NOISE, VIDEO_NOISE, Noise, Windows, cut_windows
from pipeline.types import Bools, Floats, Ints, Progress, ignore_progress

OUTER_FOLDS = 16
REPEATS = 2
SHUFFLES = 4
SHUFFLED_FOLDS = 4
BANDS = (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)

PAPER = {
    "accuracy_below": 0.5,
    "top2": 0.7637,
    "versus_control": {"parkinson": 0.71, "huntington": 0.69, "als": 0.80},
    "severity_rmse": {"parkinson": None, "huntington": 4.26, "als": 15.0},
}
"""From the paper's text: plain accuracy on one split."""


@dataclass(frozen=True)
class Condition:
    """The walks that are tested, and the head of the model that they would be given to."""

    per_foot: int | None
    noise: Noise
    head_per_foot: int
    from_video: bool


CONDITIONS = {
    "whole_walk": Condition(None, NO_NOISE, 100, from_video=False),
    "ten_strides": Condition(10, Noise((0.015, 0.015), 0), 10, from_video=True),
    "two_strides": Condition(2, VIDEO_NOISE, 2, from_video=True),
}


def evaluate(cohort: Cohort, seed: int, progress: Progress = ignore_progress) -> dict[str, Any]:
    """Every figure, as JSON values."""
    report: dict[str, Any] = {
        "people": dict(zip(LABELS, np.bincount(cohort.labels).tolist(), strict=True)),
        "paper": PAPER,
        "majority": {
            "accuracy": np.bincount(cohort.labels).max() / len(cohort.labels),
            "balanced_accuracy": 1 / len(LABELS),
            "top2": 2 / len(LABELS),
            "versus_control": 0.5,
        },
    }
    for done, (name, condition) in enumerate(CONDITIONS.items()):
        train = training_windows(cohort, condition.head_per_foot, condition.from_video, seed)
        test = cut_windows(cohort.walks, condition.per_foot, condition.noise, seed + 1)
        report[name] = _classification(train, test, cohort.labels, seed)
        progress((done + 0.6) / len(CONDITIONS))
        report[name]["shuffled_labels"] = list(_shuffled(train, test, cohort.labels))
        report[name]["severity"] = {d: _severity(train, test, cohort, d) for d in SCALES}
        progress((done + 1) / len(CONDITIONS))
    return report


def _outer_folds(labels: Ints, seed: int) -> list[Fold]:
    repeats = repeated_folds(labels, np.arange(len(labels)), OUTER_FOLDS, REPEATS, seed)
    return [fold for folds in repeats for fold in folds]


def _classification(train: Windows, test: Windows, labels: Ints, seed: int) -> dict[str, Any]:
    tested, chosen, winners = [], [], []
    candidates = defaultdict(list)
    for fold in _outer_folds(labels, seed):
        held_out = test.only(fold.test)
        ranked = rank_classifiers(train.only(fold.train), labels)
        tested.append(held_out.people)
        chosen.append(ranked[0].probabilities(held_out))
        winners.append(ranked[0].estimator.recipe)
        for classifier in ranked:
            candidates[classifier.estimator.recipe].append(classifier.probabilities(held_out))
    people, probabilities = np.concatenate(tested), np.concatenate(chosen)
    return {
        **_figures(probabilities, people, labels),
        "calibration": list(_calibration(probabilities, people, labels)),
        "candidates": {
            name: _figures(np.concatenate(each), people, labels)
            | {"chosen_share": winners.count(name) / len(winners)}
            for name, each in sorted(candidates.items())
        },
        "paper_binary_networks": {d: _paper_binary(train, test, labels, d) for d in SCALES},
    }


def _figures(probabilities: Floats, people: Ints, labels: Ints) -> dict[str, Any]:
    truth = labels[people]
    rank = (probabilities > probabilities[np.arange(len(truth)), truth, None]).sum(axis=1)
    figures = {
        "balanced_accuracy": balanced(rank == 0, people, labels),
        "top2": balanced(rank < 2, people, labels),
    }
    versus = {}
    for disease in SCALES:
        label = LABELS.index(disease)
        pair = np.isin(truth, (CONTROL, label))
        right = (probabilities[:, label] > probabilities[:, CONTROL]) == (truth == label)
        versus[disease] = balanced(right[pair], people[pair], labels)

    def part(which: int | slice) -> dict[str, Any]:
        return {name: figure[which] for name, figure in figures.items()} | {
            "versus_control": {name: figure[which] for name, figure in versus.items()}
        }

    return part(0) | {"accuracy": float(np.mean(rank == 0)), "intervals": part(slice(1, None))}


def balanced(right: Bools, people: Ints, labels: Ints) -> list[float]:
    """Balanced accuracy and its 95 % interval, in which a person counts once.

    Each class's sensitivity has Jeffreys' posterior, which keeps its width when nobody was missed.
    """
    tested, person = np.unique(people, return_inverse=True)
    shares = np.bincount(person, right) / np.bincount(person)
    group = np.unique(labels[tested], return_inverse=True)[1]
    hits, sizes = np.bincount(group, shares), np.bincount(group)
    draws = np.random.default_rng(SEED).beta(hits + 0.5, sizes - hits + 0.5, (4000, len(sizes)))
    return [float(np.mean(hits / sizes)), *np.quantile(draws.mean(axis=1), [0.025, 0.975]).tolist()]


def _calibration(probabilities: Floats, people: Ints, labels: Ints) -> Iterator[dict[str, Any]]:
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels[people]
    band = np.digitize(confidence, BANDS[1:-1])
    for number in range(len(BANDS) - 1):
        within = band == number
        yield {
            "from": BANDS[number],
            "to": BANDS[number + 1],
            "share": float(within.mean()),
            "people": len(np.unique(people[within])),
            "confidence": float(confidence[within].mean()) if within.any() else None,
            "right": float(right[within].mean()) if within.any() else None,
        }


def _paper_binary(train: Windows, test: Windows, labels: Ints, disease: str) -> float:
    """The paper fits a network of its own to each disease and the controls."""
    pair = np.flatnonzero(np.isin(labels, (CONTROL, LABELS.index(disease))))
    right, people = [], []
    for fold in participant_folds(labels[pair], pair, OUTER_FOLDS, SEED):
        held_out = test.only(pair[fold.test])
        network = PAPER_NETWORK.fit(train.only(pair[fold.train]), labels)
        right.append(
            (network.predict(held_out)[:, 1] > 0.5) == (labels[held_out.people] != CONTROL)
        )
        people.append(held_out.people)
    return balanced(np.concatenate(right), np.concatenate(people), labels)[0]


def _shuffled(train: Windows, test: Windows, labels: Ints) -> Iterator[float]:
    """Balanced accuracy with the labels dealt out at random: a leak would lift it above chance."""
    for seed in range(SHUFFLES):
        dealt = np.random.default_rng(seed).permutation(labels)
        right, people = [], []
        for fold in participant_folds(dealt, np.arange(len(dealt)), SHUFFLED_FOLDS, SEED):
            held_out = test.only(fold.test)
            best = rank_classifiers(train.only(fold.train), dealt)[0]
            right.append(best.probabilities(held_out).argmax(axis=1) == dealt[held_out.people])
            people.append(held_out.people)
        yield balanced(np.concatenate(right), np.concatenate(people), dealt)[0]


def _severity(train: Windows, test: Windows, cohort: Cohort, disease: str) -> dict[str, Any]:
    """Each patient left out in turn."""
    scores = cohort.severities
    group = rated_patients(cohort, disease)
    errors, covered, modelled = defaultdict(list), [], []
    for person in group:
        others, held_out = train.only(group[group != person]), test.only(np.array([person]))
        severity = choose_severity(REGRESSORS[disease], others, scores)
        error = severity.estimates(held_out) - scores[person]
        errors["chosen"].append(rms(error))
        errors["the group's mean"].append(abs(severity.group_mean - scores[person]))
        for candidate in REGRESSORS[disease]:
            estimates = candidate.fit(others, scores).predict(held_out)
            errors[candidate.name].append(rms(estimates - scores[person]))
        modelled.append(severity.estimator is not None)
        in_range = severity.group_low <= scores[person] <= severity.group_high
        covered.append(np.mean(np.abs(error) <= severity.margin) if modelled[-1] else in_range)
    chosen = np.array(errors.pop("chosen"))
    resampled = np.random.default_rng(SEED).choice(chosen, (4000, len(chosen)))
    return {
        "rmse": rms(chosen),
        "interval": np.quantile(np.sqrt(np.mean(resampled**2, axis=1)), [0.025, 0.975]).tolist(),
        "coverage": float(np.mean(covered)),
        "modelled_share": float(np.mean(modelled)),
        "candidates": {name: rms(np.array(each)) for name, each in errors.items()},
    }
