"""The nonlinear measures of Little et al. (2007, 2009): RPDE, DFA, D2 and PPE."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.sound import Sound
from pipeline.types import Floats, Ints

# Little's settings, in samples at his rate.
RATE_HZ = 25_000
DIMENSION, DELAY = 4, 35
RADIUS = 0.12
LONGEST_PERIOD = 1000
DFA_SCALES = np.arange(50, 201, 20)

# Fixed numbers of points keep the cost, and the estimates' bias, the same at any length.
RPDE_POINTS = 8000
D2_POINTS = 2000
D2_SHARES = (0.001, 0.02)
"""The scaling region: radii that hold between these shares of all pairs of points."""
PPE_EDGES_SEMITONES = np.linspace(-1.525, 1.525, 62)


def nonlinear_measures(vowel: Sound, pitch_hz: Floats) -> dict[str, float]:
    samples = vowel.resampled(RATE_HZ).samples
    states = embed(samples / np.quantile(np.abs(samples), 0.999), DIMENSION, DELAY)
    return {
        "rpde": recurrence_entropy(states),
        "dfa": float(1 / (1 + np.exp(-scaling_exponent(samples, DFA_SCALES)))),
        "d2": correlation_dimension(states),
        "ppe": pitch_period_entropy(pitch_hz),
    }


def embed(samples: Floats, dimension: int, delay: int) -> Floats:
    """A row for each moment: the signal then, and at each further delay."""
    return sliding_window_view(samples, (dimension - 1) * delay + 1)[:, ::delay]


def recurrence_entropy(states: Floats) -> float:
    """RPDE: the entropy of the times that the signal takes to come back to where it was.

    It is 0 for a periodic signal, and 1 where every time is as likely as any other.
    """
    starts = _sample(len(states) - LONGEST_PERIOD, RPDE_POINTS)
    states = np.ascontiguousarray(states)  # Its rows are then gathered several times as fast.
    origins, left = states[starts], np.zeros(len(starts), bool)
    returns = np.zeros(LONGEST_PERIOD, int)
    for period in range(1, LONGEST_PERIOD + 1):
        offsets = states.take(starts + period, axis=0) - origins
        away = np.einsum("ij,ij->i", offsets, offsets) > RADIUS**2
        back = left & ~away
        left |= away
        if back.any():
            returns[period - 1] = back.sum()
            starts, origins, left = starts[~back], origins.compress(~back, axis=0), left[~back]
    return _entropy(returns) if returns.any() else 1.0


def scaling_exponent(samples: Floats, scales: Ints) -> float:
    """DFA's alpha: 0.5 for white noise, 1 for pink, 1.5 for Brownian."""
    walk = np.cumsum(samples - samples.mean())
    fluctuations = []
    for scale in scales:
        pieces = walk[: len(walk) // scale * scale].reshape(-1, scale)
        lines = np.linalg.qr(np.vander(np.arange(scale), 2))[0]
        fluctuations.append(np.std(pieces - pieces @ lines @ lines.T))
    return float(np.polyfit(np.log(scales), np.log(fluctuations), 1)[0])


def correlation_dimension(states: Floats) -> float:
    """D2, after Grassberger and Procaccia: how the pairs within a radius grow with the radius."""
    moments = _sample(len(states), D2_POINTS)
    points = states[moments]
    squares, ones = (points**2).sum(axis=1), np.ones(len(points))
    squared = np.c_[points, squares, ones] @ np.c_[-2 * points, ones, squares].T  # All distances.
    # Points that are close in time are close in space, whatever the dimension.
    pairs = squared[moments[:, None] > moments + DELAY]
    shares = np.geomspace(*D2_SHARES, 8)
    ranks = (shares * len(pairs)).astype(int)
    radii = np.sqrt(np.sort(np.partition(pairs, ranks[-1])[: ranks[-1] + 1])[ranks].clip(0))
    if radii[0] < 1e-6:  # The signal repeats itself sample for sample: a few points, and no curve.
        return 0.0
    return float(np.polyfit(np.log(radii), np.log(shares), 1)[0])


def pitch_period_entropy(pitch_hz: Floats) -> float:
    """PPE: the entropy, from 0 to 1, of the pitch's semitones once smooth vibrato is taken out."""
    semitones = 12 * np.log2(pitch_hz / np.nanmedian(pitch_hz))
    triples = sliding_window_view(semitones, 3)
    triples = triples[np.ptp(triples, axis=1) < 6]  # Neither a gap nor an octave jump.
    past, present = triples[:, :2], triples[:, 2]
    surprise = present - past @ np.linalg.lstsq(past, present)[0]
    edges = PPE_EDGES_SEMITONES
    counts = np.histogram(surprise.clip(edges[0], edges[-1]), edges)[0]
    return _entropy(counts)


def _entropy(counts: Ints) -> float:
    """From 0 where one bin holds everything to 1 where all hold the same."""
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log(1 / shares) / np.log(len(counts)))


def _sample(size: int, count: int) -> Ints:
    """Drawn at random, since an even stride could fall in step with the pitch."""
    return np.sort(np.random.default_rng(0).choice(size, min(size, count), replace=False))
