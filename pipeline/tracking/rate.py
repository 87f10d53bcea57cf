"""How fast a camera really was."""

import numpy as np

from pipeline.types import Floats

# A frame repeats the one before if it changes by less than this share of what its neighbours do.
REPEATED, LEAST_CHANGE = 0.15, 1e-4


def picture_rate(time_s: Floats, change: Floats) -> float:
    """New pictures a second. A slow camera's are often saved several times each."""
    if len(time_s) < 2:
        return np.inf
    rate = float(1 / np.median(np.diff(time_s)))
    frames = max(round(rate), 3)
    seconds = change[: len(change) // frames * frames].reshape(-1, frames)
    usual = np.sort(seconds, axis=1)[:, -3:-2]  # Not the largest, which may be a key frame's.
    new = np.sum(seconds > REPEATED * usual, axis=1)[usual[:, 0] > LEAST_CHANGE]
    mostly_repeats = len(new) > len(seconds) / 2 and np.median(new) < rate / 2
    return float(np.median(new)) if mostly_repeats else rate
