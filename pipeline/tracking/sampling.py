"""Which frames are tracked, and where the picture jumps."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from pipeline.media.frames import Frame
from pipeline.types import Floats

# After this sudden a change in the picture, the person in the same place may be someone else.
SUDDEN_CHANGE, SUDDEN_SURGE = 0.04, 4
# Leaves every frame of 25 and 30 fps video, and every other one of 50 and 60 fps.
MIN_FRAME_STEP_S = 0.024


def thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    due_s = -np.inf
    for frame in frames:
        if frame.time_s >= due_s:
            due_s = frame.time_s + MIN_FRAME_STEP_S
            yield frame


class Changes:
    def __init__(self) -> None:
        self._thumbnail: Floats | None = None
        self._changes: deque[float] = deque([0], maxlen=3)

    def compare(self, frame: Frame) -> tuple[float, bool]:
        """The mean change in brightness since the frame before, and whether it is sudden."""
        before, self._thumbnail = self._thumbnail, frame.thumbnail
        change = 0.0 if before is None else float(np.abs(self._thumbnail - before).mean())
        sudden = change > max(SUDDEN_CHANGE, SUDDEN_SURGE * max(self._changes))
        self._changes.append(change)
        return change, sudden
