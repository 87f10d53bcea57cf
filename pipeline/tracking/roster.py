"""Everyone whom a tracker has come across, so that an expert can say who the participant is."""

from dataclasses import dataclass, replace

from pipeline.tracking.regions import Region
from pipeline.types import Floats

MOST_PEOPLE = 9
MOST_CANDIDATES = 50
MIN_SIGHTINGS = 2
# Someone who is still where they last were need not look so much like themselves.
SAME_PLACE_LIKENESS, SAME_PLACE_WITHIN_S = 0.3, 2.5


@dataclass(frozen=True)
class Person:
    first_s: float
    last_s: float
    region: Region
    """Where they were at `first_s`."""


@dataclass
class _Candidate:
    person: Person
    looks: tuple[Floats, Floats]
    """The first and the latest."""
    last: Region
    sightings: int = 1

    def likeness(self, time_s: float, region: Region, look: Floats) -> float:
        stayed = time_s - self.person.last_s < SAME_PLACE_WITHIN_S and region.coincides(self.last)
        return max(float(look @ known) for known in self.looks) + SAME_PLACE_LIKENESS * stayed


class Roster:
    """Runs no network: it sorts the looks that the tracker has taken anyway."""

    def __init__(self, min_likeness: float) -> None:
        self._min_likeness = min_likeness
        self._followed: Person | None = None
        self._others: list[_Candidate] = []

    @property
    def people(self) -> tuple[Person, ...]:
        """The one who was followed, then the others as they appeared."""
        others = (each.person for each in self._others if each.sightings >= MIN_SIGHTINGS)
        return (self._followed, *others)[:MOST_PEOPLE] if self._followed else ()

    def saw_followed(self, time_s: float, region: Region) -> None:
        self._followed = replace(self._followed or Person(time_s, time_s, region), last_s=time_s)

    def saw_other(self, time_s: float, region: Region, look: Floats) -> None:
        elsewhere = (each for each in self._others if each.person.last_s < time_s)
        known = max(elsewhere, key=lambda each: each.likeness(time_s, region, look), default=None)
        if known and known.likeness(time_s, region, look) >= self._min_likeness:
            known.person = replace(known.person, last_s=time_s)
            known.looks, known.last = (known.looks[0], look), region
            known.sightings += 1
        elif len(self._others) < MOST_CANDIDATES:
            self._others.append(_Candidate(Person(time_s, time_s, region), (look, look), region))
