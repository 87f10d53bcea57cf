"""Find the people in a frame: near or far, and any way up."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice

from pipeline.media.frames import Frame
from pipeline.tracking.detection import strongest
from pipeline.tracking.regions import Region, tiles
from pipeline.tracking.target import Sighting, Target

EXTRA_VIEWS_PER_SEARCH = 2
MAX_CANDIDATES = 5
NEARBY_SCALE = 3
# A landmark network settles only once it has chosen its own crop a few times.
SETTLING_PASSES = 3


class Search:
    """Remembers which views of the picture are next, so that each search costs little."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._views: Iterator[Region] | None = None

    def people(
        self, frame: Frame, followed: list[Sighting], last: Region | None, *, widely: bool = False
    ) -> list[Sighting]:
        """Everyone in view, starting with those who are being followed.

        `last` is where someone was last seen. While anyone is followed, people who are far away
        are looked for only `widely`.
        """
        if last is None:
            regions = self._first_search(frame)
        else:
            views = [Region.whole(frame.size, last.turns)]
            if not followed:
                views += [last.around(NEARBY_SCALE, last.turns)]
            if widely or not followed:
                views += self._next_views(frame)
            regions = self._detect(frame, views)

        seen = list(followed)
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


def _search_stages(size: tuple[int, int]) -> list[list[Region]]:
    return [
        [Region.whole(size, turns) for turns in range(4)],
        list(tiles(size, 2.5, 0)),
        [view for turns in (1, 3, 2) for view in tiles(size, 2.5, turns)],
        list(tiles(size, 6, 0)),
    ]
