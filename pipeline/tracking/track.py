"""A tracker's output as arrays, and as it is stored."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import takewhile
from typing import Self
from zipfile import ZipFile

import numpy as np

from pipeline import archive
from pipeline.types import Bools, Floats, Ints

INT16_MAX = 2**15 - 1


@dataclass(frozen=True)
class Track:
    """One row per analysed frame."""

    time_s: Floats
    points: Floats
    """Frames by points by (x, y, depth), in pixels. NaN where the person was not tracked."""
    continuous: Bools
    """Whether the points follow on from the frame before, with no loss or search between."""
    change: Floats
    """The picture's mean change in brightness since the frame before, from 0 to 1."""
    others: Ints
    """How many other people were seen. They are only looked for now and then."""

    @property
    def tracked(self) -> Bools:
        return np.isfinite(self.points[:, 0, 0])

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        columns = ([getattr(piece, field.name) for piece in pieces] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class PackedLandmarks:
    """A stretch of landmarks in half the space, exact to 1 part in 30,000 of their spread."""

    time_s: Floats
    centre: Floats
    unit: Floats
    offsets: Ints

    @classmethod
    def pack(cls, track: Track) -> Self:
        centre = track.points[:, :1]
        offsets = track.points - centre
        unit = np.abs(offsets).max(axis=(1, 2), keepdims=True) / INT16_MAX
        offsets[~track.tracked] = 0
        offsets *= np.nan_to_num(1 / unit)
        return cls(track.time_s, centre, unit, np.rint(offsets).astype(np.int16))

    @property
    def points(self) -> Floats:
        return self.centre + self.unit * self.offsets


def add_landmarks(measurement: ZipFile, piece: Track, number: int) -> None:
    archive.add(measurement, PackedLandmarks.pack(piece), f"landmarks/{number:05}")


def read_landmarks(
    measurement: archive.File, start_s: float = 0, end_s: float = math.inf
) -> Iterator[PackedLandmarks]:
    """A measurement file's landmarks, in the pieces of a few seconds that cover a span."""
    with ZipFile(measurement) as file:
        members = [name for name in file.namelist() if name.startswith("landmarks/")]
        names = [name.removesuffix(".json") for name in members if name.endswith(".json")]
        read = partial(archive.read, file, PackedLandmarks)
        first = bisect_left(names, start_s, key=lambda name: read(name).time_s[-1])
        yield from takewhile(lambda piece: piece.time_s[0] <= end_s, map(read, names[first:]))
