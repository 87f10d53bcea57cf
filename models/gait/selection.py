"""Choosing and calibrating among the candidates, with nothing but the people given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from models.evaluation.splits import participant_folds
from models.gait.candidates import CLASSIFIERS, SEED, Candidate
from models.gait.model import Calibration, Classifier, Severity
from models.gait.windows import Windows
from pipeline.types import Floats, Ints

INNER_FOLDS = 4
DOUBT = 0.02
# Held-out predictions above 0.9 were right three times in four, so none is made.
CEILING = 0.89
SEVERITY_COVERAGE = 0.8
SEVERITY_GAIN = 0.9  # On a dozen people, a smaller gain over the mean is as likely luck.


def rank_classifiers(windows: Windows, labels: Ints) -> list[Classifier]:
    """Every candidate, fitted and calibrated, in order of balanced log loss on held-out people."""
    truth = labels[windows.people]
    ranked = []
    for candidate in CLASSIFIERS:
        held_out = _held_out(candidate, windows, labels, truth)
        calibration = _calibrate(held_out, truth)
        loss = _log_loss(calibration.apply(held_out), truth)
        ranked.append(
            (
                loss,
                Classifier(candidate.fit(windows, labels), replace(calibration, ceiling=CEILING)),
            )
        )
    return [classifier for _, classifier in sorted(ranked, key=lambda entry: entry[0])]


def choose_severity(candidates: Sequence[Candidate], windows: Windows, scores: Floats) -> Severity:
    """The best regressor on held-out people if it clearly beats their mean, or else none."""
    truth = scores[windows.people]
    low, high, count = float(truth.min()), float(truth.max()), len(np.unique(windows.people))
    errors = [
        np.abs(
            _held_out(candidate, windows, scores, 0 * windows.people)[:, 0].clip(low, high) - truth
        )
        for candidate in candidates
    ]
    best = int(np.argmin([rms(error) for error in errors]))
    error_of_mean = truth.std() * count / (count - 1)  # Each person left out of the mean in turn.
    if rms(errors[best]) >= SEVERITY_GAIN * error_of_mean:
        return Severity(float(truth.mean()), low, high, None, 0.0)
    margin = float(np.quantile(errors[best], min(SEVERITY_COVERAGE * (count + 1) / count, 1)))
    return Severity(float(truth.mean()), low, high, candidates[best].fit(windows, scores), margin)


def rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _held_out(
    candidate: Candidate, windows: Windows, targets: Ints | Floats, strata: Ints
) -> Floats:
    folds = participant_folds(strata, windows.people, INNER_FOLDS, SEED)
    predicted = [
        candidate.fit(windows.only(windows.people[fold.train]), targets).predict(
            windows.only(windows.people[fold.test])
        )
        for fold in folds
    ]
    return np.concatenate(predicted)[np.argsort(np.concatenate([fold.test for fold in folds]))]


def _calibrate(probabilities: Floats, truth: Ints) -> Calibration:
    def loss(log_temperature: float) -> float:
        return _log_loss(Calibration(np.exp(log_temperature), DOUBT).apply(probabilities), truth)

    return Calibration(float(np.exp(minimize_scalar(loss, bounds=(-1.5, 3)).x)), DOUBT)


def _log_loss(probabilities: Floats, truth: Ints) -> float:
    losses = -np.log(probabilities[np.arange(len(truth)), truth])
    return float(np.average(losses, weights=1 / np.bincount(truth)[truth]))
