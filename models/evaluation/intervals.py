"""95 % intervals for weighted cases, several of which may be one person's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from pipeline.types import Bools, Floats, Ints

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def effective_people(participant: Ints, weight: Floats) -> float:
    """Kish's number. It takes a person's recordings to fare alike, which errs on the wide side."""
    return float(weight.sum() ** 2 / np.square(np.bincount(participant, weight)).sum())


def share_of(hit: Bools, participant: Ints, weight: Floats) -> Estimate | None:
    """With the Clopper-Pearson interval, which keeps its width when no case has missed."""
    from scipy.special import betaincinv  # Slow to import, and every command loads this module.

    if not len(hit):
        return None
    share = float((weight * hit).sum() / weight.sum())
    people = effective_people(participant, weight)
    hits, misses = share * people, (1 - share) * people
    low = float(betaincinv(hits, misses + 1, TAIL)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - TAIL)) if misses else 1.0
    return Estimate(share, low, high)


def mean_of(shares: Sequence[Estimate]) -> Estimate:
    """Of independent shares, by recovering their variances from their intervals (MOVER)."""
    value = fmean(share.value for share in shares)
    below = math.hypot(*(share.value - share.low for share in shares)) / len(shares)
    above = math.hypot(*(share.high - share.value for share in shares)) / len(shares)
    return Estimate(value, max(value - below, 0.0), min(value + above, 1.0))
