"""Type aliases that the layers share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

Progress = Callable[[float], object]
"""Is told the share of the work that is done, from 0 to 1, many times a second."""


def ignore_progress(share: float) -> None:
    """The `Progress` of work that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a stage that takes the whole from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))
