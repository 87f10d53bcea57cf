"""Undo the body network's confusion of the left leg with the right.

From the side it swaps the legs many times a stride, and in between puts both halfway. Either only
scales the gap between the legs by something from -1 to 1, and leaves their midpoint alone. So the
gap's true size is the upper envelope of what was seen, and its sign turns where the feet pass.

`body` is frames by landmarks by x and y, in leg lengths from the pelvis.
"""

from itertools import pairwise

import numpy as np

from pipeline.gait import signals
from pipeline.tracking.skeleton import ANKLES, FEET, LEGS, WRISTS
from pipeline.types import Bools, Floats

LONGEST_BLUR_S = 0.13
LEAST_SWING_SPEED = 0.06  # Leg lengths a second.
SWING_SPEED_SHARE = 0.5
SUPPORT_SPEED = 0.4  # Of the midpoint's root mean square speed.
PASSING_SHARE = 0.7
BLUR_TOLERANCE = 0.07
ROUNDS = 5


def swap_legs(body: Floats, frames: Bools) -> Floats:
    swapped = body.copy()
    swapped[:, LEGS] = np.where(frames[:, None, None, None], body[:, LEGS[:, ::-1]], body[:, LEGS])
    return swapped


def feet_apart(body: Floats, time_s: Floats) -> Floats:
    """How far apart the feet are along x, on the even grid, whatever the network called them."""
    seen = signals.resample(np.abs(_feet_gap(body)), time_s, signals.even_grid(time_s))
    return signals.low_pass(signals.without_dips(seen, LONGEST_BLUR_S))


def feet_velocity(body: Floats, time_s: Floats) -> Floats:
    """The x velocity of the feet's midpoint on the even grid. It goes with a swinging foot."""
    midpoint = signals.smooth(body[:, FEET.ravel(), 0].mean(axis=1), time_s)
    velocity: Floats = np.gradient(signals.trend(midpoint, 0.04), 1 / signals.RATE_HZ)
    return velocity


def repair_side_view(body: Floats, time_s: Floats, travel: int) -> tuple[Floats, Bools]:
    """The repaired landmarks, and the frames in which the legs had run together."""
    grid_s = signals.even_grid(time_s)
    envelope = signals.low_pass(feet_apart(body, time_s) * _leader(body, time_s, travel))
    expected: Floats = np.interp(time_s, grid_s, envelope)
    seen = body[:, LEGS[:, 0]] - body[:, LEGS[:, 1]]
    swapped = _feet_gap(body) * expected < 0
    for _ in range(ROUNDS):
        blurred = np.abs(_feet_gap(body)) < np.abs(expected) - BLUR_TOLERANCE
        blurred[np.argmin(blurred)] = False
        gap = np.where(swapped[:, None, None], -seen, seen)
        fitted = signals.resample(signals.bridge(gap, time_s, ~blurred), grid_s, time_s)
        swapped = (seen * fitted).sum(axis=(1, 2)) < 0
        expected = fitted[:, 1:, 0].mean(axis=1)

    gap = np.where(blurred[:, None, None], fitted, np.where(swapped[:, None, None], -seen, seen))
    repaired, midpoint = body.copy(), body[:, LEGS].mean(axis=2)
    repaired[:, LEGS[:, 0]], repaired[:, LEGS[:, 1]] = midpoint + gap / 2, midpoint - gap / 2
    return swap_legs(repaired, np.full(len(body), _named_wrongly(repaired, swapped))), blurred


def repair_front_view(body: Floats, facing: int) -> Floats:
    """From the front or from behind, each leg simply stays on its own side."""
    return swap_legs(
        body, (body[:, LEGS[:, 0], 0] - body[:, LEGS[:, 1], 0]).sum(axis=1) * facing < 0
    )


def _feet_gap(body: Floats) -> Floats:
    gap: Floats = (body[:, FEET[:, 0], 0] - body[:, FEET[:, 1], 0]).mean(axis=1)
    return gap


def _leader(body: Floats, time_s: Floats, travel: int) -> Floats:
    """1 or -1 for which foot is in front, on the even grid. It changes once in every swing.

    In a step-to gait the two changes fall on either side of the moment when the feet are level.
    """
    advance = travel * feet_velocity(body, time_s)
    apart = signals.resample(np.abs(_feet_gap(body)), time_s, signals.even_grid(time_s))
    apart = signals.trend(apart, 0.03)
    least = max(LEAST_SWING_SPEED, SWING_SPEED_SHARE * float(np.quantile(advance, 0.9)))
    _, lulls = signals.alternating_extremes(advance, least)
    # A lull in mid-swing is the network's. On both feet, the midpoint falls behind the pelvis.
    supports = lulls[
        advance[lulls] < -SUPPORT_SPEED * np.sqrt(signals.trend(advance**2, 0.5))[lulls]
    ]
    leader = np.ones(len(advance))
    for start, stop in pairwise([0, *supports, len(advance)]):
        swinging = advance[start:stop] > advance[start:stop].max() / 3
        gaps = np.where(swinging, apart[start:stop], np.inf)
        if gaps.min() < PASSING_SHARE * apart[start:stop].max():
            leader[start + np.argmin(gaps) :] *= -1
    return leader


def _named_wrongly(body: Floats, swapped: Bools) -> bool:
    """Whether legs that now keep their identity have each other's names.

    The network's own vote is often nearly even. It tells the arms apart far better, and an arm
    swings with the opposite leg, so the arms have a vote too.
    """
    legs, arms = (body[:, pair[0], 0] - body[:, pair[1], 0] for pair in (ANKLES, WRISTS))
    network_vote = np.average(np.where(swapped, -1, 1), weights=np.abs(legs) + 1e-9)
    arms_vote = -np.mean((legs - legs.mean()) * arms) / ((legs.std() + 1e-9) * (arms.std() + 0.1))
    return bool(network_vote + arms_vote < 0)
