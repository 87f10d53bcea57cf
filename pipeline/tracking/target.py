"""What a tracker needs of the networks that find a face or a body."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pipeline.media.frames import Frame
from pipeline.tracking.detection import Detection
from pipeline.tracking.regions import Region
from pipeline.types import Floats, Pixels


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


class Target(Protocol):
    """The networks for one kind of thing to track."""

    shape: tuple[int, int]
    """That of a sighting's points."""
    min_likeness: float

    def detect(self, frame: Frame, view: Region) -> list[Detection]: ...

    def locate(self, frame: Frame, region: Region) -> Sighting | None: ...

    def look(self, frame: Frame, sighting: Sighting) -> Floats:
        """A unit vector. The product of two is their likeness."""
