"""From a pass's events to its steady strides, without starts, stops and turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.gait import signals
from pipeline.gait.events import HEEL_STRIKE, SIDES, TOE_OFF, Event
from pipeline.gait.passes import Pass
from pipeline.gait.strides import Strides
from pipeline.tracking.skeleton import ANKLES

STEP_RANGE_S = (0.15, 2.5)
PAUSE = 2.2  # A step that takes this many times the usual has a stop in it.
FEWEST_STRIKES = 3
# The first or last step of a bout is steady if it is about as long and as quick as the others.
STEADY_TRAVEL = 0.8
STEADY_TIME = 0.25


@dataclass(frozen=True, eq=False)
class Cycle:
    """One stride, with the events of both feet in it. The other foot's toe off may be unknown."""

    walk: Pass
    side: str
    start_s: float
    other_off_s: float
    other_strike_s: float
    off_s: float
    end_s: float

    @property
    def foot(self) -> int:
        return SIDES.index(self.side)

    @property
    def double_support_s(self) -> float:
        return (self.other_off_s - self.start_s) + (self.off_s - self.other_strike_s)

    @property
    def airborne(self) -> bool:
        return self.double_support_s <= 0


def bouts(events: Sequence[Event]) -> list[list[Event]]:
    """Runs of heel strikes that alternate with no pause."""
    strikes = [event for event in events if event.type == HEEL_STRIKE]
    if len(strikes) < FEWEST_STRIKES:
        return []
    step_s = np.diff([strike.time_s for strike in strikes])
    longest_s = min(STEP_RANGE_S[1], PAUSE * float(np.median(step_s)))
    same_foot = np.diff([SIDES.index(strike.side) for strike in strikes]) == 0
    breaks = same_foot | (step_s < STEP_RANGE_S[0]) | (step_s > longest_s)
    found = [strikes[run] for run in signals.runs(np.cumsum([0, *breaks]))]
    return [bout for bout in found if len(bout) >= FEWEST_STRIKES]


def in_bouts(events: Sequence[Event]) -> list[Event]:
    """The bouts' strikes and the toe offs among them, without a standing person's fidgets."""
    kept: set[Event] = set()
    for bout in bouts(events):
        step_s = (bout[-1].time_s - bout[0].time_s) / (len(bout) - 1)
        first_s, last_s = bout[0].time_s - step_s, bout[-1].time_s + step_s
        kept.update(bout, (e for e in events if e.type == TOE_OFF and first_s < e.time_s < last_s))
    return sorted(kept)


def steady_bouts(walk: Pass, events: Sequence[Event]) -> Iterator[list[Event]]:
    """Each bout less its odd steps at either end. Odd steps in the middle are the gait itself."""
    gap = walk.ahead[:, ANKLES[0]] - walk.ahead[:, ANKLES[1]]
    for bout in bouts(events):
        time_s = np.array([strike.time_s for strike in bout])
        step_s = np.diff(time_s)
        swing_start_s = np.append(time_s[0] - np.median(step_s), time_s[:-1])
        # A swing that began before the pass did is NaN, and passes.
        before, after = np.interp([swing_start_s, time_s], walk.time_s, gap, left=np.nan)
        travel = np.abs(after - before)
        usual = np.median(np.nan_to_num(travel[1:]))
        full = ~(travel < STEADY_TRAVEL * usual)
        # Each foot has its own usual step, or a limp would have no steady ones.
        usual_s = np.array([np.median(step_s[n % 2 :: 2]) for n in range(len(step_s))])
        steady = np.flatnonzero(full[:-1] & full[1:] & (np.abs(step_s / usual_s - 1) < STEADY_TIME))
        if len(steady):
            yield bout[steady[0] : steady[-1] + 2]


def find_cycles(walk: Pass, events: Sequence[Event]) -> Iterator[Cycle]:
    offs = {
        s: np.array([e.time_s for e in events if (e.side, e.type) == (s, TOE_OFF)]) for s in SIDES
    }

    def toe_off(strike: Event, after_s: float) -> float:
        """The one before a strike, if there is just one."""
        times = offs[strike.side]
        between = times[np.searchsorted(times, after_s) : np.searchsorted(times, strike.time_s)]
        return float(between[0]) if len(between) == 1 else np.nan

    for bout in steady_bouts(walk, events):
        for start, other, end in zip(bout, bout[1:], bout[2:], strict=False):
            off_s = toe_off(end, start.time_s)
            other_off_s = toe_off(other, start.time_s - (end.time_s - other.time_s) / 2)
            if not np.isnan(off_s):
                times = (start.time_s, other_off_s, other.time_s, off_s, end.time_s)
                yield Cycle(walk, start.side, *times)


def strides_of(cycles: Sequence[Cycle]) -> Strides:
    return Strides(
        left=np.array([cycle.foot == 0 for cycle in cycles], bool),
        start_s=np.array([cycle.start_s for cycle in cycles]),
        stride_s=np.array([cycle.end_s - cycle.start_s for cycle in cycles]),
        swing_s=np.array([cycle.end_s - cycle.off_s for cycle in cycles]),
        double_support_s=np.array([cycle.double_support_s for cycle in cycles]),
    )
