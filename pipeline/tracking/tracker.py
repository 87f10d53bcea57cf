"""Lock on to one person, stay with them, and find them again after a loss."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.media.frames import Frame
from pipeline.tracking.regions import Region
from pipeline.tracking.roster import Person, Roster
from pipeline.tracking.sampling import Changes, thinned
from pipeline.tracking.search import Search
from pipeline.tracking.target import Sighting, Target
from pipeline.tracking.track import Track
from pipeline.types import Floats

SURVEY_EVERY_S = 1.0
SEARCH_EVERY_S = 0.2
PATIENCE = 0.25
LOOKS_KEPT = 30
LIKENESS_MARGIN = 0.1
PIECE_FRAMES = 256
INTRODUCTION_S = 10


class Step(NamedTuple):
    """What the tracker made of one frame: a row of a `Track`."""

    time_s: float
    sighting: Sighting | None
    continuous: bool
    change: float
    others: int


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


class Tracker:
    """Follows whoever it was introduced to, or else the largest person at the first sight of any.

    Give it the frames in order. People are told apart by their look in this recording, which is no
    face recognition: it is enough to tell the participant from someone beside them, and is never
    stored.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self._last: Region | None = None
        self._following = False
        self._looks: deque[Floats] = deque(maxlen=LOOKS_KEPT)
        self._first_looks: list[Floats] = []
        self._others_looks: deque[Floats] = deque(maxlen=LOOKS_KEPT)
        self._looked_s, self._seen_s = -np.inf, np.inf
        self._search = Search(target)
        self._changes = Changes()
        self._seat: Region | None = None
        self.roster = Roster(target.min_likeness)

    def introduce(self, person: Person, frames: Iterable[Frame]) -> None:
        """Learn a person's look from their first seconds in the frames, before any step."""
        scout = Tracker(self._target)
        scout._last, scout._following = person.region, True
        since = dropwhile(lambda frame: frame.time_s < person.first_s, frames)
        until_s = min(person.last_s, person.first_s + INTRODUCTION_S)
        for frame in thinned(takewhile(lambda frame: frame.time_s <= until_s, since)):
            scout.step(frame)
            if not scout._following and not scout._first_looks:
                break
        if not scout._first_looks:
            raise InputError("not_found", "That person could not be found again in the recording.")
        self._first_looks, self._others_looks = scout._first_looks, scout._others_looks
        self._seat = person.region

    def follow(self, frames: Iterable[Frame]) -> Iterator[list[Step]]:
        """The steps in pieces of a few seconds, so that memory stays flat."""
        steps = map(self.step, thinned(frames))
        while piece := list(islice(steps, PIECE_FRAMES)):
            yield piece

    def step(self, frame: Frame) -> Step:
        change, sudden = self._changes.compare(frame)
        followed = None
        if self._last and self._following:
            followed = self._target.locate(frame, self._last)

        sighting, others = followed, 0
        interval_s = SURVEY_EVERY_S if followed else self._search_interval_s(frame)
        if sudden or frame.time_s - self._looked_s >= interval_s:
            self._looked_s = frame.time_s
            people = self._search.people(frame, [followed] if followed else [], self._last)
            sighting, others = self._choose(frame, people, trusted=bool(followed) and not sudden)

        self._following = sighting is not None
        if sighting:
            self._last, self._seen_s = sighting.region, frame.time_s
        continuous = sighting is not None and sighting is followed
        return Step(frame.time_s, sighting, continuous, change, others)

    def _search_interval_s(self, frame: Frame) -> float:
        """The longer someone has been gone, the less often they are looked for."""
        patient_s = min(PATIENCE * (frame.time_s - self._seen_s), SURVEY_EVERY_S)
        return 0 if self._following else max(SEARCH_EVERY_S, patient_s)

    def _choose(
        self, frame: Frame, people: list[Sighting], *, trusted: bool
    ) -> tuple[Sighting | None, int]:
        """Who the participant is, if they are there at all, and how many others there are."""
        if not people:
            return None, 0
        looks = [self._target.look(frame, person) for person in people]
        if self._last is None:
            chosen = self._first_choice(people, looks)
        else:
            chosen = self._recognise(looks, trusted=trusted)
        for number, (person, look) in enumerate(zip(people, looks, strict=True)):
            if number == chosen:
                self.roster.saw_followed(frame.time_s, person.region)
            else:
                self.roster.saw_other(frame.time_s, person.region, look)
        if chosen is None:
            return None, len(people)

        kept = self._first_looks if len(self._first_looks) < LOOKS_KEPT else self._looks
        kept.append(looks.pop(chosen))
        self._others_looks.extend(looks)
        return people[chosen], len(looks)

    def _first_choice(self, people: list[Sighting], looks: list[Floats]) -> int | None:
        if self._seat is None:
            return int(np.argmax([person.region.side for person in people]))
        # Nobody gets the benefit of the doubt, since a first choice is then trusted.
        own = _likeness(looks, self._first_looks)
        lead = own - _likeness(looks, self._others_looks)
        seated = np.array([self._seat.coincides(person.region) for person in people])
        lead += np.where(seated, LIKENESS_MARGIN, -LIKENESS_MARGIN)
        lead[own < self._target.min_likeness] = 0
        return int(np.argmax(lead)) if lead.max() > 0 else None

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
