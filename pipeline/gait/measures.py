"""A walk's timing in a few numbers."""

import numpy as np

from pipeline.gait.strides import Strides
from pipeline.types import Floats


def timing_measures(strides: Strides) -> dict[str, float]:
    """NaN for what the strides cannot give, such as the asymmetry of one foot."""
    stride_s = known_mean(strides.stride_s)
    swing_percent = 100 * known_mean(strides.swing_s) / stride_s
    return {
        "cadence_per_min": 120 / stride_s,
        "stride_s": stride_s,
        "swing_percent": swing_percent,
        "stance_percent": 100 - swing_percent,
        "double_support_percent": 100 * known_mean(strides.double_support_s) / stride_s,
        "stride_cv_percent": 100 * spread(strides.stride_s, strides) / stride_s,
        "swing_cv_percent": 100 * spread(strides.swing_s, strides) / known_mean(strides.swing_s),
        "swing_asymmetry_percent": (
            100 * difference(strides.swing_s, strides) / known_mean(strides.swing_s)
        ),
    }


def known_mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def by_foot(measure: Floats, strides: Strides) -> list[Floats]:
    """The known values of the left foot, and of the right."""
    return [measure[side & np.isfinite(measure)] for side in (strides.left, ~strides.left)]


def spread(measure: Floats, strides: Strides) -> float:
    """The pooled SD within each foot, so that a steady limp does not count as variability."""
    feet = [foot for foot in by_foot(measure, strides) if len(foot) > 1]
    freedom = sum(len(foot) - 1 for foot in feet)
    return float(np.sqrt(sum(len(f) * f.var() for f in feet) / freedom)) if feet else np.nan


def difference(measure: Floats, strides: Strides) -> float:
    left, right = by_foot(measure, strides)
    return abs(known_mean(left) - known_mean(right))
