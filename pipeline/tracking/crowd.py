"""Follow everyone in view, so that who the participant is can be settled afterwards.

A body's network is slow, so several frames are in work at once, each looked at where the frames
before them say that the person will be. Which frames those are depends only on their times, so the
result does not depend on the number of cores.
"""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pipeline.media.frames import Frame
from pipeline.tracking.regions import Region
from pipeline.tracking.sampling import Changes, thinned
from pipeline.tracking.search import Search
from pipeline.tracking.target import Sighting, Target
from pipeline.types import Floats

MOST_FOLLOWED = 4
LOOK_AHEAD_S = 0.11
SURVEY_EVERY_S = 1.0
SEARCH_EVERY_S = 0.25
MISSED_FOR_S = 2.0  # Someone who has passed behind another is back within this.
WANTED_FRAMES = 30
LOOK_EVERY = 4
STEADYING_S = 0.3
SAME_PERSON = 0.04  # Of a region's side: the median distance between two sightings' landmarks.
SAME_CLOTHES = 0.93  # The likeness of two whole trails, which is surer than that of two frames.
SHORTEST_TRAIL_S = 0.4
AFTER_CUT_S = 0.25

Wanted = Callable[[Floats], bool]
"""Whether someone's last few sightings look like the person who is being looked for."""


@dataclass(eq=False)
class Trail:
    """One person, for as long as they were followed without a break."""

    time_s: list[float] = field(default_factory=list)
    points: list[Floats] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    looks: Floats = field(default_factory=lambda: np.zeros(1))
    """The sum of their looks."""
    recent_look: Floats = field(default_factory=lambda: np.zeros(1))
    wanted: bool = False

    def add(self, time_s: float, sighting: Sighting, look: Floats | None) -> None:
        self.time_s.append(time_s)
        self.points.append(sighting.points)
        self.regions.append(sighting.region)
        if look is not None:
            self.looks = self.looks + look
            self.recent_look = 0.7 * self.recent_look + look

    def expected(self, time_s: float) -> Region:
        """Where a steady movement through the last few regions leads."""
        first = bisect_left(self.time_s, self.time_s[-1] - STEADYING_S)
        times, regions = self.time_s[first:], self.regions[first:]
        middle_s, angle = fmean(times), regions[-1].angle
        # A straight line's weights. The added term holds the speed down while few frames tell it.
        lever = (time_s - middle_s) / (sum((t - middle_s) ** 2 for t in times) + 0.002)
        weights = [1 / len(times) + lever * (t - middle_s) for t in times]
        return Region(
            fmean([region.x for region in regions], weights),
            fmean([region.y for region in regions], weights),
            fmean([region.side for region in regions]),
            angle + fmean([math.remainder(region.angle - angle, math.tau) for region in regions]),
        )


class _Seen(NamedTuple):
    sighting: Sighting
    look: Floats | None


class _Work(NamedTuple):
    time_s: float
    located: dict[Trail, Future[_Seen | None]]
    survey: Future[list[_Seen]] | None


def follow_everyone(
    frames: Iterable[Frame], target: Target, wanted: Wanted, lanes: int
) -> list[list[Trail]]:
    """Each person's trails, in the order in which the people first appear."""
    with ThreadPoolExecutor(lanes) as pool:
        crowd = Crowd(target, wanted, pool)
        for frame in thinned(frames):
            crowd.step(frame)
        crowd.catch_up(math.inf)
    return crowd.people()


class Crowd:
    """Give it the frames in order."""

    def __init__(self, target: Target, wanted: Wanted, pool: Executor) -> None:
        self.trails: list[Trail] = []
        self._target, self._wanted, self._pool = target, wanted, pool
        self._search, self._changes = Search(target), Changes()
        self._followed: list[Trail] = []
        self._working: deque[_Work] = deque()
        self._frames = 0
        self._survey_s, self._lost_s = 0.0, -math.inf

    def step(self, frame: Frame) -> None:
        self._frames += 1
        _, cut = self._changes.compare(frame)
        self.catch_up(math.inf if cut else frame.time_s - LOOK_AHEAD_S + 0.02)
        if cut:  # The pause leaves a gap, which no stride is taken across.
            self._followed, self._survey_s = [], frame.time_s + AFTER_CUT_S

        regions = {trail: trail.expected(frame.time_s) for trail in self._followed}
        looking = self._frames % LOOK_EVERY == 0
        located = {
            t: self._pool.submit(self._locate, frame, r, looking) for t, r in regions.items()
        }
        due = frame.time_s >= self._survey_s and not any(work.survey for work in self._working)
        survey = self._start_survey(frame, regions) if due else None
        self._working.append(_Work(frame.time_s, located, survey))

    def _start_survey(self, frame: Frame, regions: dict[Trail, Region]) -> Future[list[_Seen]]:
        """Search often and widely until the wanted person is in view, and seldom after."""
        for trail in regions:  # A walker who pauses is still the walker.
            trail.wanted = trail.wanted or self._wanted(np.array(trail.points[-WANTED_FRAMES:]))
        found = any(trail.wanted for trail in regions)
        settled = found and frame.time_s - self._lost_s > MISSED_FOR_S
        self._survey_s = frame.time_s + (SURVEY_EVERY_S if settled else SEARCH_EVERY_S)
        known = [Sighting(trail.points[-1], region) for trail, region in regions.items()]
        main = max(self.trails, key=lambda t: len(t.regions) * _weight(t.regions[-1]), default=None)
        return self._pool.submit(
            self._survey, frame, known, main.regions[-1] if main else None, not settled
        )

    def catch_up(self, until_s: float) -> None:
        while self._working and self._working[0].time_s <= until_s:
            self._take(self._working.popleft())

    def people(self) -> list[list[Trail]]:
        return _linked(self.trails)

    def forget(self, before_s: float) -> None:
        """Keep a trailing window, so that a camera can be watched for any length of time."""
        self.trails = [t for t in self.trails if t.time_s[-1] >= before_s or t in self._followed]
        for trail in self.trails:
            old = slice(bisect_left(trail.time_s, min(before_s, trail.time_s[-1])))
            del trail.time_s[old], trail.points[old], trail.regions[old]

    def _locate(self, frame: Frame, region: Region, looking: bool) -> _Seen | None:
        sighting = self._target.locate(frame, region)
        if sighting is None:
            return None
        return _Seen(sighting, self._target.look(frame, sighting) if looking else None)

    def _survey(
        self, frame: Frame, known: list[Sighting], last: Region | None, widely: bool
    ) -> list[_Seen]:
        newcomers = self._search.people(frame, known, last, widely=widely)[len(known) :]
        return [_Seen(sighting, self._target.look(frame, sighting)) for sighting in newcomers]

    def _take(self, work: _Work) -> None:
        taken: list[Sighting] = []
        for trail, seen in self._results(work):
            fresh = seen and not any(_same_person(seen.sighting, other) for other in taken)
            if trail and not (
                seen and fresh and self._likeness(trail, seen) > self._target.min_likeness
            ):
                self._followed.remove(trail)
                self._survey_s, self._lost_s = min(self._survey_s, work.time_s), work.time_s
                trail = None
            if not (seen and fresh):
                continue
            if not trail:
                if len(self._followed) >= MOST_FOLLOWED:
                    continue
                self.trails.append(trail := Trail())
                self._followed.append(trail)
            trail.add(work.time_s, *seen)
            taken.append(seen.sighting)

    def _results(self, work: _Work) -> Iterator[tuple[Trail | None, _Seen | None]]:
        """The likest first, since of two trails that run onto one person the first is kept."""
        located = [
            (t, future.result()) for t, future in work.located.items() if t in self._followed
        ]
        yield from sorted(located, key=lambda pair: -self._likeness(*pair))
        for newcomer in work.survey.result() if work.survey else ():
            yield None, newcomer

    @staticmethod
    def _likeness(trail: Trail, seen: _Seen | None) -> float:
        return 1.0 if seen is None or seen.look is None else _cosine(trail.recent_look, seen.look)


def upright_turns(regions: Iterable[Region]) -> int:
    """The quarter turns anticlockwise that stand up the people in these regions."""
    votes = np.zeros(4)
    for region in regions:
        votes[region.turns] += _weight(region)
    return int(votes.argmax())


def _weight(region: Region) -> int:
    """Someone lying in the background is likelier than a camera on its side."""
    return 1 if region.turns else 4


def _same_person(one: Sighting, other: Sighting) -> bool:
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1)
    return bool(np.median(apart) < SAME_PERSON * one.region.side)


def _cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))


def _linked(trails: list[Trail]) -> list[list[Trail]]:
    """Join the trails that look alike and never share a moment, starting with the longest."""
    people: list[list[Trail]] = []
    for trail in sorted(trails, key=lambda trail: -len(trail.time_s)):
        if trail.time_s[-1] - trail.time_s[0] < SHORTEST_TRAIL_S:
            continue
        likeness = [
            _cosine(np.sum([other.looks for other in person], axis=0), trail.looks)
            * all(o.time_s[0] > trail.time_s[-1] or o.time_s[-1] < trail.time_s[0] for o in person)
            for person in people
        ]
        if max(likeness, default=0) >= SAME_CLOTHES:
            people[int(np.argmax(likeness))].append(trail)
        else:
            people.append([trail])
    in_order = (sorted(person, key=lambda trail: trail.time_s[0]) for person in people)
    return sorted(in_order, key=lambda person: person[0].time_s[0])
