"""Turned squares in the picture: where a network looks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipeline.types import Floats

QUARTER_TURN = math.pi / 2
TILE_OVERLAP = 0.25


@dataclass(frozen=True, slots=True)
class Region:
    """Its centre and side in pixels, and how far it leans clockwise, in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def whole(cls, size: tuple[int, int], turns: int = 0) -> Self:
        return cls(size[0] / 2, size[1] / 2, max(size), turns * QUARTER_TURN)

    @property
    def turns(self) -> int:
        """The quarter turns anticlockwise that bring it nearest to upright."""
        return round(self.angle / QUARTER_TURN) % 4

    def to_picture(self, pixels: int) -> Floats:
        """The affine map from a crop of this region, `pixels` a side, to the picture."""
        cos = math.cos(self.angle) * self.side / pixels
        sin = math.sin(self.angle) * self.side / pixels
        half = pixels / 2
        return np.array(
            [
                [cos, -sin, self.x - half * (cos - sin)],
                [sin, cos, self.y - half * (sin + cos)],
                [0, 0, 1],
            ]
        )

    def around(self, scale: float, turns: int) -> Self:
        return replace(self, side=self.side * scale, angle=turns * QUARTER_TURN)

    def coincides(self, other: Region) -> bool:
        """Whether the two are so close that they must hold the same person."""
        return math.hypot(self.x - other.x, self.y - other.y) < 0.3 * max(self.side, other.side)


def tiles(size: tuple[int, int], zoom: float, turns: int) -> Iterator[Region]:
    """Overlapping squares that cover the picture, for finding people who are far away."""
    side = max(size) / zoom

    def centres(length: int) -> Floats:
        count = math.ceil(max(0, length - side) / (side * (1 - TILE_OVERLAP))) + 1
        return np.linspace(side / 2, length - side / 2, count)

    for y in centres(size[1]):
        for x in centres(size[0]):
            yield Region(float(x), float(y), side, turns * QUARTER_TURN)
