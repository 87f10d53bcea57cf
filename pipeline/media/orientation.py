"""Which way up a stored picture is shown."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from av import VideoFrame

from pipeline.types import Floats


@dataclass(frozen=True)
class Orientation:
    """Turn the stored picture anticlockwise by quarter turns, then mirror it left to right."""

    turns: int = 0
    mirrored: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        tag = frame.side_data.get("DISPLAYMATRIX")
        if tag is None:
            return cls()
        tagged = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].T
        choices = [cls(turns, mirrored) for mirrored in (False, True) for turns in range(4)]
        return max(choices, key=lambda choice: np.sum(choice.matrix * tagged))

    @property
    def matrix(self) -> Floats:
        """From stored to shown coordinates, both measured from the centre with y downwards."""
        turned = np.linalg.matrix_power(np.array([[0.0, 1], [-1, 0]]), self.turns)
        matrix: Floats = np.diag([-1 if self.mirrored else 1, 1]) @ turned
        return matrix

    def turned(self, turns: int) -> Self:
        """With the shown picture turned further anticlockwise."""
        return type(self)((self.turns + (-turns if self.mirrored else turns)) % 4, self.mirrored)

    def shown_size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.turns % 2 else (width, height)
