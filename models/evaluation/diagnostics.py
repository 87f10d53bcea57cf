"""What lies behind a balanced accuracy: the kinds of error, ROC, calibration and agreement."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.evaluation.hybrid import Answers
from models.evaluation.intervals import TAIL, Estimate, effective_people, share_of
from pipeline.types import Bools, Floats, Ints

RISK_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
CURVE_POINTS = 200


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    sensitivity: Floats
    area: Estimate


@dataclass(frozen=True)
class Band:
    """The cases whose risk lies between two neighbouring `RISK_BANDS`."""

    number: int
    cases: int
    risk: float
    diseased: Estimate

    @property
    def edges(self) -> tuple[float, ...]:
        return RISK_BANDS[self.number : self.number + 2]


@dataclass(frozen=True)
class Agreement:
    observed: Estimate
    kappa: Estimate | None
    """None if every read gave the same answer, so that chance explains it all."""


def sensitivity(answers: Answers, label: int) -> Estimate | None:
    return answers.share(answers.given == label, answers.truth == label)


def specificity(answers: Answers, label: int) -> Estimate | None:
    return answers.share(answers.given != label, answers.truth != label)


def roc(answers: Answers, diseased: Bools, risk: Floats) -> Roc | None:
    """The area is exact, with a tie as half. The curve is thinned for drawing."""
    if diseased.all() or not diseased.any():
        return None
    step = np.unique(-risk, return_inverse=True)[1]
    above = [np.bincount(step, answers.weight * side).cumsum() for side in (~diseased, diseased)]
    x, y = (np.r_[0, each / each[-1]] for each in above)
    people = [
        effective_people(answers.participant[side], answers.weight[side])
        for side in (diseased, ~diseased)
    ]
    drawn = np.unique(np.searchsorted(x + y, np.linspace(0, 2, CURVE_POINTS)))
    return Roc(x[drawn], y[drawn], _with_interval(float(np.trapezoid(y, x)), *people))


def band_of(risk: Floats) -> Ints:
    return np.digitize(risk, RISK_BANDS[1:-1])


def calibration(answers: Answers, diseased: Bools, risk: Floats) -> list[Band]:
    band, bands = band_of(risk), []
    for number in range(len(RISK_BANDS) - 1):
        within = band == number
        if share := answers.share(diseased, within):
            mean = np.average(risk[within], weights=answers.weight[within])
            bands.append(Band(number, int(within.sum()), float(mean), share))
    return bands


def agreement(first: NDArray[Any], second: NDArray[Any], participant: Ints) -> Agreement:
    """Fleiss's kappa for two reads of each case, since the pair of readers varies."""
    observed = share_of(first == second, participant, np.ones(len(first)))
    assert observed, "There must be at least one case."
    counts = np.unique(np.r_[first, second], return_counts=True)[1]
    if len(counts) == 1:
        return Agreement(observed, None)
    chance = float(np.square(counts / counts.sum()).sum())
    beyond = (max((share - chance) / (1 - chance), -1) for share in vars(observed).values())
    return Agreement(observed, Estimate(*beyond))


def _with_interval(area: float, positives: float, negatives: float) -> Estimate:
    """The areas within reach of this one by their own Hanley-McNeil variance, made symmetric.

    Unlike the variance at the observed area, that leaves a perfect curve an interval.
    """
    true = np.linspace(0, 1, 2001)
    pairs = ((positives + negatives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + pairs) / (positives * negatives)
    near = np.r_[area, true[(true - area) ** 2 <= NormalDist().inv_cdf(TAIL) ** 2 * variance]]
    return Estimate(area, float(near.min()), float(near.max()))
