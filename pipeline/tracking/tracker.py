"""Lock on to one person, stay with them, and find them again after a loss."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple, Protocol

import numpy as np

from pipeline.media.frames import Frame
from pipeline.tracking.detection import Detection, strongest
from pipeline.tracking.regions import Region, tiles
from pipeline.tracking.track import Track
from pipeline.types import Floats, Pixels

SURVEY_EVERY_S = 1.0
SEARCH_EVERY_S = 0.2
EXTRA_VIEWS_PER_SEARCH = 2
MAX_CANDIDATES = 5
NEARBY_SCALE = 3
# A landmark network settles only once it has chosen its own crop a few times.
SETTLING_PASSES = 3
LOOKS_KEPT = 30
LIKENESS_MARGIN = 0.1
# After this sudden a change in the picture, the person in the same place may be someone else.
SUDDEN_CHANGE, SUDDEN_SURGE = 0.04, 4
# Leaves every frame of 25 and 30 fps video, and every other one of 50 and 60 fps.
MIN_FRAME_STEP_S = 0.024
PIECE_FRAMES = 256


class Glimpse(NamedTuple):
    """A small grey copy of what a network saw, and the affine map from it to the picture."""

    pixels: Pixels
    to_picture: Floats


@dataclass(frozen=True, slots=True)
class Sighting:
    """Landmarks in pixels, one per row, and the region in which to look for them next."""

    points: Floats
    region: Region
    glimpse: Glimpse | None = None


class Step(NamedTuple):
    """What the tracker made of one frame: a row of a `Track`."""

    time_s: float
    sighting: Sighting | None
    continuous: bool
    change: float
    others: int


class Target(Protocol):
    """The networks for one kind of thing to track."""

    shape: tuple[int, int]
    """That of a sighting's points."""
    min_likeness: float

    def detect(self, frame: Frame, view: Region) -> list[Detection]: ...

    def locate(self, frame: Frame, region: Region) -> Sighting | None: ...

    def look(self, frame: Frame, sighting: Sighting) -> Floats:
        """A unit vector. The product of two is their likeness."""


def follow(frames: Iterable[Frame], target: Target) -> Iterator[list[Step]]:
    """Track one person through the frames, in pieces of a few seconds so that memory stays flat."""
    steps = map(Tracker(target).step, _thinned(frames))
    while piece := list(islice(steps, PIECE_FRAMES)):
        yield piece


def track_of(steps: Sequence[Step], target: Target) -> Track:
    time_s, sightings, continuous, change, others = zip(*steps, strict=True)
    missing = np.full(target.shape, np.nan)
    return Track(
        np.array(time_s),
        np.array([seen.points if seen else missing for seen in sightings], np.float32),
        np.array(continuous),
        np.array(change, np.float32),
        np.array(others, np.uint8),
    )


def _thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    due_s = -np.inf
    for frame in frames:
        if frame.time_s >= due_s:
            due_s = frame.time_s + MIN_FRAME_STEP_S
            yield frame


class Tracker:
    """Follows whoever is largest when someone is first seen. Give it the frames in order.

    People are told apart by their look in this recording, which is no face recognition: it is
    enough to tell the participant from someone beside them, and is never stored.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self._last: Region | None = None
        self._following = False
        self._looks: deque[Floats] = deque(maxlen=LOOKS_KEPT)
        self._first_looks: list[Floats] = []
        self._others_looks: deque[Floats] = deque(maxlen=LOOKS_KEPT)
        self._looked_s = -np.inf
        self._views: Iterator[Region] | None = None
        self._thumbnail: Floats | None = None
        self._changes: deque[float] = deque([0], maxlen=3)

    def step(self, frame: Frame) -> Step:
        change, sudden = self._compare(frame)
        followed = None
        if self._last and self._following:
            followed = self._target.locate(frame, self._last)

        sighting, others = followed, 0
        interval_s = SURVEY_EVERY_S if followed else 0 if self._following else SEARCH_EVERY_S
        if sudden or frame.time_s - self._looked_s >= interval_s:
            self._looked_s = frame.time_s
            people = self._people(frame, followed)
            sighting, others = self._choose(frame, people, trusted=bool(followed) and not sudden)

        self._following = sighting is not None
        self._last = sighting.region if sighting else self._last
        continuous = sighting is not None and sighting is followed
        return Step(frame.time_s, sighting, continuous, change, others)

    def _compare(self, frame: Frame) -> tuple[float, bool]:
        before, self._thumbnail = self._thumbnail, frame.thumbnail()
        change = 0.0 if before is None else float(np.abs(self._thumbnail - before).mean())
        sudden = change > max(SUDDEN_CHANGE, SUDDEN_SURGE * max(self._changes))
        self._changes.append(change)
        return change, sudden

    def _people(self, frame: Frame, followed: Sighting | None) -> list[Sighting]:
        """Everyone in view, starting with the one who is being followed."""
        if self._last is None:
            regions = self._first_search(frame)
        else:
            views = [Region.whole(frame.size, self._last.turns)]
            if not followed:
                views += [self._last.around(NEARBY_SCALE, self._last.turns)]
                views += self._next_views(frame)
            regions = self._detect(frame, views)

        seen = [followed] if followed else []
        for region in regions[:MAX_CANDIDATES]:
            if not any(region.coincides(other.region) for other in seen):
                sighting = self._settle(frame, region)
                if sighting and not any(sighting.region.coincides(o.region) for o in seen):
                    seen.append(sighting)
        return seen

    def _first_search(self, frame: Frame) -> list[Region]:
        """Look for anyone, any way up: everywhere at first, and then a few views at a time."""
        if self._views is None:
            stages = _search_stages(frame.size)
            self._views = cycle([view for stage in stages for view in stage][1:])
        else:
            stages = [[Region.whole(frame.size), *self._next_views(frame)]]
        found = next(filter(None, (self._detect(frame, stage) for stage in stages)), [])
        # A detector also fires, more weakly, on a person who is the wrong way up.
        return [self._detect_upright(frame, region) or region for region in found[:MAX_CANDIDATES]]

    def _detect_upright(self, frame: Frame, region: Region) -> Region | None:
        views = [region.around(NEARBY_SCALE / 2, turns) for turns in range(4)]
        return next(filter(region.coincides, self._detect(frame, views)), None)

    def _next_views(self, frame: Frame) -> list[Region]:
        return list(islice(self._views or (), EXTRA_VIEWS_PER_SEARCH))

    def _detect(self, frame: Frame, views: Iterable[Region]) -> list[Region]:
        detections = [found for view in views for found in self._target.detect(frame, view)]
        return [detection.region for detection in strongest(detections)]

    def _settle(self, frame: Frame, region: Region) -> Sighting | None:
        sighting = None
        for _ in range(SETTLING_PASSES):
            if not (sighting := self._target.locate(frame, region)):
                break
            region = sighting.region
        return sighting

    def _choose(
        self, frame: Frame, people: list[Sighting], *, trusted: bool
    ) -> tuple[Sighting | None, int]:
        """Who the participant is, if they are there at all, and how many others there are."""
        if not people:
            return None, 0
        looks = [self._target.look(frame, person) for person in people]
        if self._last is None:
            chosen: int | None = int(np.argmax([person.region.side for person in people]))
        else:
            chosen = self._recognise(looks, trusted=trusted)
        if chosen is None:
            return None, len(people)

        kept = self._first_looks if len(self._first_looks) < LOOKS_KEPT else self._looks
        kept.append(looks.pop(chosen))
        self._others_looks.extend(looks)
        return people[chosen], len(looks)

    def _recognise(self, looks: list[Floats], *, trusted: bool) -> int | None:
        own = _likeness(looks, [*self._first_looks, *self._looks])
        others = _likeness(looks, self._others_looks)
        plausible = (own >= self._target.min_likeness) & (own > others - LIKENESS_MARGIN)
        if trusted:  # Unbroken tracking counts for more than looks, which a grimace changes.
            plausible[0] = own[0] > others[0] - LIKENESS_MARGIN
            own[0] += 2 * LIKENESS_MARGIN
        return int(np.argmax(np.where(plausible, own, -1))) if plausible.any() else None


def _likeness(looks: list[Floats], known: Iterable[Floats]) -> Floats:
    """Each look's likeness to the nearest of the known ones."""
    return np.array([max((look @ other for other in known), default=0.0) for look in looks])


def _search_stages(size: tuple[int, int]) -> list[list[Region]]:
    return [
        [Region.whole(size, turns) for turns in range(4)],
        list(tiles(size, 2.5, 0)),
        [view for turns in (1, 3, 2) for view in tiles(size, 2.5, turns)],
        list(tiles(size, 6, 0)),
    ]
