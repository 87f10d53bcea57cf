"""The landmarks of MediaPipe's body network, and one person's track of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.types import Bools, Floats

LANDMARKS = 33
NOSE = 0
# Each pair is left, then right.
EARS = [7, 8]
SHOULDERS = [11, 12]
ELBOWS = [13, 14]
WRISTS = [15, 16]
HIPS = [23, 24]
KNEES = [25, 26]
ANKLES = [27, 28]
HEELS = [29, 30]
TOES = [31, 32]
FEET = np.array([ANKLES, HEELS, TOES])
LEGS = np.array([KNEES, ANKLES, HEELS, TOES])


@dataclass(frozen=True)
class BodyTrack:
    """The frames in which one person was seen. `points` is frames by landmarks by x and y, in the
    pixels of the upright picture, and `visibility` is the network's belief that each is in view."""

    time_s: Floats
    points: Floats
    visibility: Floats

    def __post_init__(self) -> None:
        shape = (len(self.time_s), LANDMARKS)
        if self.points.shape != (*shape, 2) or self.visibility.shape != shape:
            raise ValueError("the landmarks do not match the frames")
        if (np.diff(self.time_s) <= 0).any():
            raise ValueError("the frames are out of order")

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, frames: slice | Bools) -> Self:
        return type(self)(self.time_s[frames], self.points[frames], self.visibility[frames])


def distance(points: Floats, one: list[int], other: list[int]) -> Floats:
    """The length of a segment in each frame, on the left and on the right."""
    lengths: Floats = np.linalg.norm(points[..., one, :] - points[..., other, :], axis=-1)
    return lengths


def leg_length(points: Floats) -> Floats:
    """Thigh plus shank, in each frame."""
    length: Floats = (distance(points, HIPS, KNEES) + distance(points, KNEES, ANKLES)).mean(axis=-1)
    return length
