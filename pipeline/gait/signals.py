"""Landmarks on an even grid of time, without the tracker's jitter."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.types import Bools, Floats, Ints

RATE_HZ = 120
CUTOFF_HZ = 5  # Zeni et al. 2008
SPIKE_SDS = 3
PADDING_S = 0.5
NEAR_END_S = 0.6


def even_grid(time_s: Floats) -> Floats:
    return np.arange(time_s[0], time_s[-1] + 1e-9, 1 / RATE_HZ)


def resample(values: Floats, time_s: Floats, wanted_s: Floats) -> Floats:
    """Linear interpolation along the first axis."""
    position = np.interp(wanted_s, time_s, np.arange(len(time_s)))
    before = position.astype(int)
    after = np.minimum(before + 1, len(time_s) - 1)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    resampled: Floats = values[before] * (1 - share) + values[after] * share
    return resampled


def low_pass(values: Floats, cutoff_hz: float = CUTOFF_HZ) -> Floats:
    """The response of a second-order Butterworth filter run forwards and back, so with no lag."""
    margin = round(PADDING_S * RATE_HZ)
    widths = [(margin, margin)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, widths, "reflect", reflect_type="odd").T
    gain = 1 / (1 + (np.fft.rfftfreq(padded.shape[-1], 1 / RATE_HZ) / cutoff_hz) ** 4)
    return np.fft.irfft(np.fft.rfft(padded) * gain, padded.shape[-1]).T[margin:-margin]


def smooth(values: Floats, time_s: Floats) -> Floats:
    """Filter onto `even_grid`, taking out the frames in which a landmark jumped elsewhere."""
    grid_s = even_grid(time_s)
    for _ in range(3):
        smoothed = low_pass(resample(values, time_s, grid_s))
        expected = resample(smoothed, grid_s, time_s)
        departure = np.abs(values - expected)
        limit = SPIKE_SDS * 1.4826 * np.median(departure, axis=0)
        values = np.where(departure > limit, expected, values)
    return smoothed


def bridge(values: Floats, time_s: Floats, known: Bools) -> Floats:
    """Filter onto `even_grid`, with a smooth curve through the frames that are not known."""
    grid_s = even_grid(time_s)
    values = resample(values[known], time_s[known], time_s)
    for _ in range(4):
        smoothed = low_pass(resample(values, time_s, grid_s))
        values[~known] = resample(smoothed, grid_s, time_s[~known])
    return smoothed


def trend(values: Floats, width_s: float) -> Floats:
    """A Gaussian average with this SD. Here, as in `low_pass`, SciPy would take longer to load
    than a minute's walk does to analyse."""
    reach = round(4 * width_s * RATE_HZ)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (width_s * RATE_HZ)) ** 2)
    return np.convolve(np.pad(values, reach, "symmetric"), weights / weights.sum(), "valid")


def without_dips(values: Floats, width_s: float) -> Floats:
    """Fill every dip that is narrower than this: a morphological closing."""
    reach = round(width_s * RATE_HZ / 2)
    for extreme in (np.max, np.min):
        values = extreme(sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1), axis=1)
    return values


def alternating_extremes(values: Floats, least_swing: float) -> tuple[Ints, Ints]:
    """The peaks and the troughs from which the values move by `least_swing` before the next.

    Near either end of the series less will do, for an extreme as far out as the others.
    """
    slope = np.sign(np.diff(values))
    turns = [0, *(np.flatnonzero(slope[1:] != slope[:-1]) + 1), len(values) - 1]
    found: dict[int, list[int]] = {1: [], -1: []}
    heading, high, low = 0, 0, 0
    for turn in turns:
        high = turn if values[turn] > values[high] else high
        low = turn if values[turn] < values[low] else low
        if heading >= 0 and values[high] - values[turn] >= least_swing:
            found[1].append(high)
            heading, low = -1, turn
        elif heading <= 0 and values[turn] - values[low] >= least_swing:
            found[-1].append(low)
            heading, high = 1, turn
    if heading:
        found[heading].append(high if heading > 0 else low)

    def turned(sign: int) -> Ints:
        at = np.array(found[sign], int)
        before = np.minimum.accumulate(sign * values)[at]
        after = np.minimum.accumulate(sign * values[::-1])[::-1][at]
        swing = sign * values[at] - np.maximum(before, after)
        far_out = sign * values[at] > np.quantile(sign * values, 0.7)
        room = (np.minimum(at, len(values) - at) / (NEAR_END_S * RATE_HZ)).clip(max=1)
        kept: Ints = at[swing >= least_swing * np.where(far_out, np.maximum(room**2, 0.1), 1)]
        return kept

    return turned(1), turned(-1)


def runs(labels: Ints) -> list[slice]:
    """The stretches over which a label stays the same."""
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1), len(labels)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]
