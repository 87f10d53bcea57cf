"""What the estimators see of a walk. A feature that the strides cannot give is NaN."""

from collections.abc import Callable

import numpy as np

from pipeline.gait.measures import by_foot, difference, known_mean, spread
from pipeline.gait.strides import TWELVE_MEASURES, Strides
from pipeline.types import Floats

# Added before a logarithm, so that a spread of nothing is not infinitely far from a small one.
FLOOR = 0.005

AVERAGES = ("stride time", "swing share", "double-support share")
CORE = (
    *AVERAGES,
    "stride variability",
    "swing variability",
    "double-support variability",
    "swing asymmetry",
)


def core(strides: Strides) -> Floats:
    """One row of `CORE`."""
    stride_s = strides.stride_s.mean()
    shares = _shares(strides)
    spreads = np.array(
        [*(spread(each, strides) for each in shares), difference(shares[1], strides)]
    )
    return np.array([[np.log(stride_s), *map(known_mean, shares[1:]), *np.log(spreads + FLOOR)]])


def extended(strides: Strides) -> Floats:
    """`core`, then the typical change from one stride to the next, and the shorter swing."""
    feet = [by_foot(each, strides) for each in _shares(strides)]
    changes = [known_mean(np.abs(np.append(np.diff(left), np.diff(right)))) for left, right in feet]
    shorter_swing = np.min([known_mean(foot) for foot in feet[1]])
    return np.append(core(strides), [*np.log(np.add(changes, FLOOR)), shorter_swing])[None]


def _shares(strides: Strides) -> Floats:
    measures = np.array([strides.stride_s, strides.swing_s, strides.double_support_s])
    shares: Floats = measures / strides.stride_s.mean()
    return shares


FEATURES: dict[str, Callable[[Strides], Floats]] = {
    "core": core,
    "extended": extended,
    "twelve measures": Strides.twelve_measures,
}
"""Each gives rows. Where there are several, a walk's prediction is the mean of theirs."""
WIDTHS = {"core": len(CORE), "extended": len(CORE) + 4, "twelve measures": len(TWELVE_MEASURES)}
