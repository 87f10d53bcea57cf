"""A few seconds of the face's outlines, for drawing over the playback copy."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pipeline import archive
from pipeline.media.orientation import Orientation
from pipeline.tracking.regions import Region
from pipeline.tracking.track import read_landmarks
from pipeline.types import Floats

WINDOW_S = 5
UPRIGHT_SEARCH_S = 10
# A view that followed the face frame by frame would hide the head's own tics.
STEADYING_S = 1.5
VIEW_MARGIN = 1.5

# Paths through Face Mesh's landmarks.
OUTLINES = [
    [33, 161, 159, 157, 133, 154, 145, 163, 33],
    [263, 388, 386, 384, 362, 381, 374, 390, 263],
    [70, 63, 105, 66, 107],
    [300, 293, 334, 296, 336],
    [168, 197, 5, 4],
    [64, 98, 97, 2, 326, 327, 294],
    [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 61],
    [78, 80, 82, 13, 312, 310, 308, 318, 317, 14, 87, 88, 78],
    [10, 297, 284, 389, 454, 361, 397, 379, 400, 152, 176, 150, 172, 132, 234, 162, 54, 67, 10],
]
DRAWN = list(chain(*OUTLINES))


def overlay_of(measurement: archive.File, at_s: float) -> dict[str, Any]:
    """The window of frames that holds `at_s`. An untracked frame has no points and no view."""
    start_s = at_s // WINDOW_S * WINDOW_S
    time_s, points = _between(measurement, start_s - STEADYING_S, start_s + WINDOW_S + STEADYING_S)
    stored_size, people = (archive.peek(measurement, field) for field in ("size_px", "people"))
    upright = Orientation(_turns(people))
    size = upright.shown_size(*stored_size)

    def as_played(stored: ArrayLike) -> Floats:
        centred = np.subtract(stored, np.divide(stored_size, 2))
        played: Floats = centred @ upright.matrix.T + np.divide(size, 2)
        return played

    def box(region: dict[str, float]) -> list[int]:
        return [*map(round, as_played([region["x"], region["y"]])), round(region["side"])]

    points = as_played(points)
    tracked = np.isfinite(points[:, 0, 0])
    low, high = points[tracked].min(axis=1), points[tracked].max(axis=1)
    boxes = np.column_stack([(low + high) / 2, VIEW_MARGIN * (high - low).max(axis=1)])

    def frame(n: int) -> dict[str, Any] | None:
        if not tracked[n]:
            return None
        weights = np.maximum(STEADYING_S - np.abs(time_s[tracked] - time_s[n]), 0)
        view = np.average(boxes, axis=0, weights=weights)
        return {"points": points[n].round(1).ravel().tolist(), "view": view.round(1).tolist()}

    first, stop = np.searchsorted(time_s, [start_s, start_s + WINDOW_S])
    shown = range(max(first - 1, 0), stop)
    return {
        "start_s": start_s,
        "end_s": start_s + WINDOW_S,
        "size": size,
        "outlines": [len(outline) for outline in OUTLINES],
        "time_s": time_s[shown].round(4).tolist(),
        "frames": [frame(n) for n in shown],
        "people": [{"time_s": each["first_s"], "box": box(each["region"])} for each in people],
    }


def _between(measurement: archive.File, start_s: float, end_s: float) -> tuple[Floats, Floats]:
    pieces = list(read_landmarks(measurement, start_s, end_s))
    time_s = np.concatenate([[], *(piece.time_s for piece in pieces)])
    points = [np.empty((0, len(DRAWN), 2)), *(piece.points[:, DRAWN, :2] for piece in pieces)]
    return time_s, np.concatenate(points)


def _turns(people: list[dict[str, Any]]) -> int:
    """As the playback copy was turned: by the first face that was seen."""
    seen_early = people and people[0]["first_s"] < UPRIGHT_SEARCH_S
    return Region(**people[0]["region"]).turns if seen_early else 0
