"""How much each region of the face moved in each second."""

from collections.abc import Iterable

import numpy as np

from pipeline.tics.signals import GRID_HZ, MESH_REGIONS, REGIONS, Signals, pulses, rolling
from pipeline.types import Floats

MIN_SHARE_SEEN = 0.8
RESTING_WINDOW_S = 21
# Flow that is added up drifts, so the skin's resting place is only known nearby.
SKIN_RESTING_WINDOW_S = 5
BLINK_CLOSURE = 0.14
BLINK_BOUT_GAP_S = 0.55
JITTERY_REGIONS = ("face", "shift")

STATISTICS = ("range", "peak_speed", "mean_speed", "peak_acceleration", "departure")
FEATURES = (
    *(f"{region}_{statistic}" for region in REGIONS for statistic in STATISTICS),
    *(f"{region}_jitter" for region in JITTERY_REGIONS),
    "wink",
    "blink_bout",
)


def per_second(runs: Iterable[Signals], seconds: int) -> Floats:
    """Seconds by `FEATURES`, with NaN for the seconds in which the face was not seen enough.

    Nothing is compared across two runs, so a cut or a re-detection cannot look like movement.
    """
    features, seen = np.zeros((seconds + 2, len(FEATURES))), np.zeros(seconds + 2)
    for run in runs:
        features[run.seconds] = np.maximum(features[run.seconds], _describe(run))
        seen[run.seconds] += _by_second(run.seen.astype(float)).mean(axis=1)
    features[seen < MIN_SHARE_SEEN] = np.nan
    return features[:seconds].astype(np.float32)


def _describe(run: Signals) -> Floats:
    columns, jitter = [], []
    for region, samples in run.regions.items():
        velocity = np.gradient(samples, 1 / GRID_HZ, axis=0)
        speed = _by_second(_size(velocity))
        acceleration = _by_second(_size(np.gradient(velocity, 1 / GRID_HZ, axis=0)))
        window_s = RESTING_WINDOW_S if region in MESH_REGIONS else SKIN_RESTING_WINDOW_S
        columns += [
            _size(np.ptp(_by_second(samples), axis=1)),
            speed.max(axis=1),
            speed.mean(axis=1),
            acceleration.max(axis=1),
            _size(_by_second(samples) - _resting(samples, window_s)).max(axis=1),
        ]
        if region in JITTERY_REGIONS:
            # What goes on even in the quiet seconds is the tracker's or the camera's doing.
            nearby = rolling(np.median(acceleration, axis=1), RESTING_WINDOW_S)
            jitter.append(np.quantile(nearby, 0.25, axis=-1))
    return np.column_stack([*columns, *jitter, *_blinking(run.regions["lids"])])


def _blinking(lids: Floats) -> tuple[Floats, Floats]:
    """How unevenly the eyes closed, and the most blinks in quick succession."""
    closure = 1 - _by_second(lids) / np.maximum(_resting(lids, RESTING_WINDOW_S), 0.03)
    wink = np.abs(closure[..., 0] - closure[..., 1]).max(axis=1)
    blinks = pulses(closure.mean(axis=2).ravel(), BLINK_CLOSURE)
    bout = np.cumsum(np.diff(blinks, prepend=-np.inf) > BLINK_BOUT_GAP_S * GRID_HZ)
    longest = np.zeros(len(wink))
    np.maximum.at(longest, blinks // GRID_HZ, np.bincount(bout)[bout])
    return wink, longest


def _resting(samples: Floats, window_s: int) -> Floats:
    """The person's own face at rest around each second, as seconds by 1 by channels."""
    typical = np.median(_by_second(samples), axis=1)
    resting: Floats = np.median(rolling(typical, window_s), axis=-1)[:, None]
    return resting


def _by_second(samples: Floats) -> Floats:
    return samples.reshape(-1, GRID_HZ, *samples.shape[1:])


def _size(channels: Floats) -> Floats:
    """One number for a region, which is the same for its mirror image."""
    size: Floats = np.sqrt(np.mean(channels**2, axis=-1))
    return size
