"""Heel strikes and toe offs, by the rule of Zeni et al. (2008).

A foot lands when it is furthest ahead of the pelvis, and leaves when its toe is furthest behind.
Walking backwards it lands on its toe, but the two events keep their names.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pipeline.gait import signals
from pipeline.gait.passes import Pass
from pipeline.tracking.skeleton import ANKLES, FEET, TOES
from pipeline.types import Floats, Ints

SIDES = ("left", "right")
HEEL_STRIKE, TOE_OFF = TYPES = ("heel_strike", "toe_off")
LEAST_SWING = 0.06  # In leg lengths: about 5 cm.
LEAST_SWING_SDS = 1.3
WIDEST_EXCURSION = 0.7  # The delays were fitted on no longer steps than this.
EDGE_S = 0.06  # Nearer than this to the end of a pass, an extreme may be the filter's.


class Delay(NamedTuple):
    """How long after its extreme an event comes. The filter makes a shuffle's toe off early."""

    constant_s: float
    per_leg_length_s: float = 0.0

    def after(self, excursion: float) -> float:
        return self.constant_s + self.per_leg_length_s * excursion


DELAYS = {HEEL_STRIKE: Delay(0.030), TOE_OFF: Delay(0.061, -0.112)}
"""Fitted to motion capture by `python -m benchmarks gait_accuracy`."""


@dataclass(frozen=True, order=True)
class Event:
    time_s: float
    side: str
    type: str

    def __post_init__(self) -> None:
        if self.side not in SIDES or self.type not in TYPES or not np.isfinite(self.time_s):
            raise ValueError("an event is a left or right heel strike or toe off, at a time")


def find_events(walk: Pass, delays: dict[str, Delay] = DELAYS) -> list[Event]:
    if not walk.from_side:
        return sorted(_front_view(walk))
    return sorted(
        replace(event, time_s=event.time_s + delays[event.type].after(excursion))
        for event, excursion in extremes(walk)
    )


def extremes(walk: Pass) -> Iterator[tuple[Event, float]]:
    """Each event at its extreme, and how far that foot moves to and fro, in leg lengths."""
    ahead = walk.ahead
    for number, side in enumerate(SIDES):
        foot, toe = ahead[:, FEET[:, number]].mean(axis=1), ahead[:, TOES[number]]
        peaks, troughs = _swings(foot, LEAST_SWING)
        ahead_most = [_around(at, 0.1).start + np.argmax(foot[_around(at, 0.1)]) for at in peaks]
        behind = [_around(at, 0.2).start + np.argmin(toe[_around(at, 0.2)]) for at in troughs]
        for kind, moments in ((HEEL_STRIKE, ahead_most), (TOE_OFF, behind)):
            for at in moments:
                if EDGE_S < at / signals.RATE_HZ < np.ptp(walk.time_s) - EDGE_S:
                    excursion = min(float(np.ptp(foot[_around(at, 0.7)])), WIDEST_EXCURSION)
                    yield Event(float(walk.time_s[at]), side, kind), excursion


def _swings(values: Floats, least: float) -> tuple[Ints, Ints]:
    """The peaks and troughs that stand out among their neighbours, since steps may dwindle."""
    wave = values - signals.trend(values, 1.0)
    size = np.maximum(LEAST_SWING_SDS * np.sqrt(signals.trend(wave**2, 0.6)), least)
    return signals.alternating_extremes(wave / size, 1)


def _around(sample: int, reach_s: float) -> slice:
    reach = round(reach_s * signals.RATE_HZ)
    return slice(max(sample - reach, 0), sample + reach)


def _front_view(walk: Pass) -> Iterator[Event]:
    """Only strikes, and those roughly: each is when a foot is furthest in front of the other."""
    gap = signals.low_pass(walk.ahead[:, ANKLES[0]] - walk.ahead[:, ANKLES[1]], 3)
    for side, strikes in zip(SIDES, _swings(gap, 2 * LEAST_SWING), strict=True):
        yield from (Event(float(time_s), side, HEEL_STRIKE) for time_s in walk.time_s[strikes])
