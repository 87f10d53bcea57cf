"""What each confidence threshold would cost and give, and the lowest that is safe."""

import math
from dataclasses import dataclass

import numpy as np

from models.evaluation.hybrid import NO_LABEL, Answers, Outcomes, judge, stand_ins
from pipeline.types import Bools, Floats

CANDIDATES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
"""Fixed beforehand, and few, because they share the risk of a wrong recommendation."""
RISK = 0.05
DEFAULT_TARGET = DEFAULT_EXPERT_ACCURACY = 0.95

# These two set where the bound is tightest. It holds whatever they are.
TYPICAL_SQUARED_LOSS = 0.02
LARGEST_STAKE = 0.75


@dataclass(frozen=True)
class Point:
    """One threshold. An accuracy is None with fewer than two true labels to go on."""

    threshold: float
    share_reviewed: float
    accuracy: float | None
    """The overall balanced accuracy."""
    bound: float | None
    """What the accuracy is at least. Only the `CANDIDATES` have one."""


@dataclass(frozen=True)
class Explorer:
    cases: Outcomes
    weighted: Answers
    """Every case whose truth is known, for the estimates."""
    sample: Answers
    """Those of them that are a plain random sample, for the bounds."""
    expert_accuracy: float
    spot_check_rate: float

    def at(self, threshold: float) -> Point:
        decided = decides(self.cases, threshold)
        share = 1 - (1 - self.spot_check_rate) * float(decided[~self.cases.fitted].mean())
        loss = _balanced_mean(self.weighted, self._losses(self.weighted, decided))
        if loss is None:
            return Point(threshold, share, None, None)
        if threshold not in CANDIDATES:
            return Point(threshold, share, 1 - loss, None)
        most = _upper_bound(self.sample, self._losses(self.sample, decided))
        # Rounded down, so that no page shows 95 % for a bound that falls short of it.
        bound = None if most is None else math.floor(1000 * (1 - max(most, loss))) / 1000
        return Point(threshold, share, 1 - loss, bound)

    def recommend(self, target: float) -> Point | None:
        """The candidate with the least review whose bound reaches the target."""
        points = map(self.at, CANDIDATES)
        return next((p for p in points if p.bound is not None and p.bound >= target), None)

    def _losses(self, answers: Answers, decided: Bools) -> Floats:
        """Each case's chance of a wrong decision."""
        alone = decided[answers.case] * (1 - self.spot_check_rate)
        return alone * ~answers.right + (1 - alone) * (1 - self.expert_accuracy)


def explore(
    cases: Outcomes, has_references: bool, expert_accuracy: float, spot_check_rate: float = 0
) -> Explorer:
    """For at least one case that the model was not fitted on."""
    # Without a prediction a case goes to an expert, so any label will do in its place.
    given, unseen = np.maximum(cases.predicted, 0), ~cases.fitted
    if has_references:
        weighted = sample = judge(cases, given, cases.reference, unseen)
    else:
        weights = stand_ins(cases, unseen)
        weighted = judge(
            cases, given, cases.verdict, np.zeros(len(cases)) if weights is None else weights
        )
        sample = judge(cases, given, cases.verdict, unseen & read_at_random(cases))
    return Explorer(cases, weighted, sample, expert_accuracy, spot_check_rate)


def decides(cases: Outcomes, threshold: float) -> Bools:
    return np.not_equal(cases.predicted, NO_LABEL) & (cases.confidence >= threshold)


def read_at_random(cases: Outcomes) -> Bools:
    """The cases whose random number is so low that they went to an expert, however confident."""
    line = np.ones(cases.rate.max(initial=0) + 1)
    np.minimum.at(line, cases.rate[cases.accepted], cases.draw[cases.accepted])
    return np.less(cases.draw, line[cases.rate])


def _balanced_mean(answers: Answers, losses: Floats) -> float | None:
    sizes = np.bincount(answers.label, answers.weight)
    if np.count_nonzero(sizes) < 2:
        return None
    totals = np.bincount(answers.label, answers.weight * losses)
    return float(np.mean(totals[sizes > 0] / sizes[sizes > 0]))


def _upper_bound(sample: Answers, losses: Floats) -> float | None:
    """On the balanced mean loss of people, for all the candidates at once, at any sample size.

    Person i has a mean loss L_i in [0, 1], and a share a_i in the balanced mean m. For independent
    people, E prod(1 - s a_i L_i) <= exp(-s m) at any scale s that is fixed without seeing the
    losses. Markov's inequality turns that into the bound.
    """
    labels = int(sample.label.max(initial=0)) + 1
    unit = sample.participant * labels + sample.label
    recordings = np.bincount(unit)
    people = np.flatnonzero(recordings)
    sizes = np.bincount(people % labels)
    if np.count_nonzero(sizes) < 2:
        return None
    loss = np.bincount(unit, losses)[people] / recordings[people]
    share = 1 / (np.count_nonzero(sizes) * sizes[people % labels])
    surprise = math.log(len(CANDIDATES) / RISK)
    best = math.sqrt(2 * surprise / (TYPICAL_SQUARED_LOSS * np.square(share).sum()))
    scale = min(best, LARGEST_STAKE / share.max())
    return min(float((surprise - np.log1p(-scale * share * loss).sum()) / scale), 1.0)
