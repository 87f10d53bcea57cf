"""What is stored of a walk, and how an expert's corrections make a new measurement from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from pipeline.errors import InputError
from pipeline.gait.cycles import strides_of
from pipeline.gait.events import Event
from pipeline.gait.strides import Strides
from pipeline.gait.walk import Walk
from pipeline.quality import Finding
from pipeline.tracking.skeleton import BodyTrack


@dataclass(frozen=True)
class GaitMeasurement:
    """Of a video, everyone's landmarks and the walker's events. Of a stride table, its strides."""

    duration_s: float
    quality: tuple[Finding, ...] = ()
    """What is wrong with the file, whoever the walker is."""
    table: Strides | None = None
    size_px: tuple[int, ...] = ()
    people: tuple[BodyTrack, ...] = ()
    walker: int | None = None
    walker_in_doubt: bool = False
    events: tuple[Event, ...] = ()

    def __post_init__(self) -> None:
        if self.walker is not None and not 0 <= self.walker < len(self.people):
            raise ValueError("the walker is not one of the people")

    @classmethod
    def of(
        cls,
        people: Sequence[BodyTrack],
        size_px: tuple[int, ...],
        duration_s: float,
        quality: Sequence[Finding] = (),
    ) -> Self:
        """The walker is whoever takes the most steady steps, or else is seen the longest."""
        nobody = cls(round(duration_s, 2), tuple(quality), size_px=size_px, people=tuple(people))
        if not people:
            return nobody
        walks = [Walk(track, size_px) for track in people]
        best = max(walks, key=lambda walk: (len(walk.cycles), len(walk.step_s), len(walk.track)))
        in_doubt = sum(bool(walk.cycles) for walk in walks) > 1
        measured = replace(
            nobody, walker=walks.index(best), walker_in_doubt=in_doubt, events=best.events
        )
        vars(measured)["walk"] = best  # Or a live recording would find each pass twice.
        return measured

    @cached_property
    def walk(self) -> Walk | None:
        return (
            None
            if self.walker is None
            else Walk(self.people[self.walker], self.size_px, self.events)
        )

    @property
    def strides(self) -> Strides:
        if self.table is not None:
            return self.table
        return strides_of(self.walk.cycles if self.walk else [])

    def corrected(self, correction: Any) -> Self:
        """As a JSON object mends it: with the number of the `walker`, or with all the `events`."""
        match correction:
            case {"walker": int(walker), **rest} if not rest:
                return self.with_walker(walker)
            case {"events": list(events), **rest} if not rest:
                try:
                    return self.with_events([Event(**event) for event in events])
                except TypeError, ValueError:
                    pass
        raise InputError("bad_correction", "A correction gives a walker or a list of events.")

    def with_walker(self, walker: int) -> Self:
        if not 0 <= walker < len(self.people):
            raise InputError("bad_correction", "That person is not in this recording.")
        same = walker == self.walker
        events = self.events if same else Walk(self.people[walker], self.size_px).events
        return replace(self, walker=walker, walker_in_doubt=False, events=events)

    def with_events(self, events: Sequence[Event]) -> Self:
        if self.walker is None:
            raise InputError(
                "bad_correction", "Nobody was tracked, so there are no events to mend."
            )
        if not all(0 <= event.time_s <= self.duration_s for event in events):
            raise InputError("bad_correction", "An event lies outside the recording.")
        return replace(self, events=tuple(sorted(set(events))))
