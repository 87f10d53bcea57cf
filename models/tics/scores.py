"""The five summary scores of Schappert et al., from per-second tic probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.types import Bools, Floats, Ints

TIC_THRESHOLD = 0.5
MIN_CLUSTER_S = 3
SCORE_TITLES = {
    "tic_proportion": "Share of seconds with a tic",
    "mean_probability": "Mean tic probability",
    "longest_tic_s": "Longest tic run",
    "longest_tic_free_s": "Longest tic-free run",
    "clusters_per_min": "Clusters per minute",
}


@dataclass(frozen=True)
class Scores:
    """Taken over the tracked seconds only. An untracked second (NaN) ends a run of either kind."""

    tic_proportion: float
    mean_probability: float
    longest_tic_s: int
    longest_tic_free_s: int
    clusters_per_min: float

    @classmethod
    def of(cls, probability: Floats) -> Self | None:
        tracked = probability[np.isfinite(probability)]
        if not len(tracked):
            return None
        return cls(
            float(np.mean(tracked >= TIC_THRESHOLD)),
            float(tracked.mean()),
            _longest(probability >= TIC_THRESHOLD),
            _longest(probability < TIC_THRESHOLD),
            60 * len(clusters(probability)) / len(tracked),
        )


def clusters(probability: Floats) -> Ints:
    """The start and end, in seconds, of each run of three or more tic seconds."""
    runs = tic_runs(probability)
    return runs[runs[:, 1] - runs[:, 0] >= MIN_CLUSTER_S]


def tic_runs(probability: Floats) -> Ints:
    return _runs(probability >= TIC_THRESHOLD)


def _runs(flags: Bools) -> Ints:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _longest(flags: Bools) -> int:
    return int(np.diff(_runs(flags)).max(initial=0))
