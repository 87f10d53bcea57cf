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
# A frame repeats the one before if it changes by less than this share of what its neighbours do.
REPEATED, LEAST_CHANGE = 0.15, 1e-4


def thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    due_s = -np.inf
    for frame in frames:
        if frame.time_s >= due_s:
            due_s = frame.time_s + MIN_FRAME_STEP_S
            yield frame


def picture_rate(time_s: Floats, change: Floats) -> float:
    """New pictures a second. A slow camera's are often saved several times each."""
    if len(time_s) < 2:
        return np.inf
    rate = float(1 / np.median(np.diff(time_s)))
    frames = max(round(rate), 3)
    seconds = change[: len(change) // frames * frames].reshape(-1, frames)
    usual = np.sort(seconds, axis=1)[:, -3:-2]  # Not the largest, which may be a key frame's.
    new = np.sum(seconds > REPEATED * usual, axis=1)[usual[:, 0] > LEAST_CHANGE]
    mostly_repeats = len(new) > len(seconds) / 2 and np.median(new) < rate / 2
    return float(np.median(new)) if mostly_repeats else rate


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
