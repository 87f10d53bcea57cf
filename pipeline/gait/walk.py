"""All that follows from one person's track and events."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pipeline.gait.cycles import Cycle, find_cycles, in_bouts, steady_bouts, strides_of
from pipeline.gait.events import Event, find_events
from pipeline.gait.passes import Pass, find_passes, is_running
from pipeline.gait.strides import Strides
from pipeline.tracking.skeleton import BodyTrack
from pipeline.types import Floats

FEWEST_STRIDES = 4  # Two of each foot, the least that has a variability.


class Walk:
    def __init__(
        self, track: BodyTrack, size: tuple[int, ...], events: Sequence[Event] | None = None
    ) -> None:
        """The events are found in the track, unless they are given."""
        self.track, self.size = track, size
        self.passes = find_passes(track, size)
        self.events = tuple(sorted(self._found_events() if events is None else events))

    def _found_events(self) -> list[Event]:
        side, front = (
            [e for p in self.passes if p.from_side == view for e in in_bouts(find_events(p))]
            for view in (True, False)
        )
        # Between passes from the side, what is seen from the front is a turn.
        mostly_front = len(front) > len(side) and len(side) < 3 * FEWEST_STRIDES
        return front if mostly_front else side

    @cached_property
    def events_by_pass(self) -> list[tuple[Pass, list[Event]]]:
        """The passes that have events. Each event belongs to the nearest."""
        if not self.passes:
            return []
        starts_s, ends_s = np.array([each.time_s[[0, -1]] for each in self.passes]).T
        nearest = np.searchsorted((ends_s[:-1] + starts_s[1:]) / 2, [e.time_s for e in self.events])
        grouped: dict[int, list[Event]] = {}
        for number, event in zip(nearest, self.events, strict=True):
            grouped.setdefault(number, []).append(event)
        return [(self.passes[number], events) for number, events in grouped.items()]

    @cached_property
    def all_cycles(self) -> list[Cycle]:
        """Every steady stride seen from the side, whether forwards, backwards or at a run."""
        side_views = [entry for entry in self.events_by_pass if entry[0].from_side]
        return [cycle for walk, events in side_views for cycle in find_cycles(walk, events)]

    @cached_property
    def running_cycles(self) -> set[Cycle]:
        runs = {each for each in self.passes if is_running(each.points)}
        return {cycle for cycle in self.all_cycles if cycle.airborne or cycle.walk in runs}

    @cached_property
    def backward_cycles(self) -> list[Cycle]:
        return [c for c in self.all_cycles if c.walk.backwards and c not in self.running_cycles]

    @cached_property
    def cycles(self) -> list[Cycle]:
        """The strides that count: walked forwards."""
        walked = [c for c in self.all_cycles if not (c.walk.backwards or c in self.running_cycles)]
        kept_s = set(strides_of(walked).without_outliers().start_s)
        return [cycle for cycle in walked if cycle.start_s in kept_s]

    @property
    def strides(self) -> Strides:
        return strides_of(self.cycles)

    @cached_property
    def step_s(self) -> Floats:
        """The time of each steady step forwards, which a view from the front gives too."""
        forwards = [entry for entry in self.events_by_pass if not entry[0].backwards]
        bouts = [bout for walk, events in forwards for bout in steady_bouts(walk, events)]
        return np.concatenate([[], *(np.diff([e.time_s for e in bout]) for bout in bouts)])

    @property
    def from_front(self) -> bool:
        return bool(self.events_by_pass) and not any(p.from_side for p, _ in self.events_by_pass)
